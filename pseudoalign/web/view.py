"""One state of the workspace, as a call sees it. A *number* counts the rows of all its shelves, end to end."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from starlette.exceptions import HTTPException
from xxhash import xxh3_64_hexdigest

from aligner.arrays import Bools, Ints
from aligner.translation.word_for_word import WordForWord
from pseudoalign.embedding import Embedder
from pseudoalign.search.filters import Selection, passing_rows
from pseudoalign.store.folder import Store
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Document, Filter, Key

from .placing import Placing

type Json = dict[str, Any]

_MOST_KEPT = 64


class Views:
    """Each call reads the last commit, so what other commands write shows at once."""

    def __init__(self, store: Store) -> None:
        self._last = View(store, store.snapshot())

    def current(self) -> "View":
        view = self._last
        if (snapshot := view.store.snapshot()) is not view.snapshot:
            self._last = view = View(view.store, snapshot, view)
        return view


class View:
    def __init__(self, store: Store, snapshot: Snapshot, earlier: "View | None" = None) -> None:
        self.store, self.snapshot, commit = store, snapshot.verified(), snapshot.commit
        self.version: str = _digest(commit.model, commit.tables, commit.segments)
        """Changes with the documents and the model, but not with a mark or a move."""
        same = earlier if earlier and earlier.version == self.version else None
        self.placing: Placing = same.placing if same else Placing(snapshot, earlier.placing if earlier else None)
        self._kept: dict[Hashable, object] = same._kept if same else {}
        same_model = earlier if earlier and earlier.snapshot.commit.model == commit.model else None
        self._glossers: dict[tuple[str, str], WordForWord] = same_model._glossers if same_model else {}
        self._starts = np.cumsum([0, *map(len, snapshot.shelves.values())])
        self.starts = dict(zip(snapshot.shelves, self._starts.tolist(), strict=False))
        """The number of each language's first row."""

    @cached_property
    def versions(self) -> Json:
        marks, moves = self.snapshot.marks, self.snapshot.moves
        return {"version": self.version, "marks": _digest(marks), "moves": _digest(moves), "marked": len(marks)}

    def kept[T](self, compute: Callable[..., T], *given: Hashable) -> T:
        """`compute(view, *given)`, worked out once for each version."""
        kept = self._kept.get((compute, given), ...)
        if kept is ...:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            kept = self._kept[compute, given] = compute(self, *given)
        return cast(T, kept)

    def glosser(self, reader: str | None, lang: str) -> WordForWord | None:
        """None for the reader's own language, and where nothing has been learnt."""
        if reader is None or self.snapshot.model is None:
            return None
        model = Embedder(self.snapshot.model).model
        if (reader, lang) in model.tables and (reader, lang) not in self._glossers:
            self._glossers[reader, lang] = WordForWord(*model.between(reader, lang))
        return self._glossers.get((reader, lang))

    def passing(self, wanted: Selection, topic: int | None) -> dict[str, Bools]:
        """For every language, which rows are in one that is wanted, and have the dates, the fields and the topic."""
        only = Filter(wanted.to, wanted.since, wanted.until, wanted.fields)
        masks = {lang: np.zeros(len(shelf), bool) for lang, shelf in self.snapshot.shelves.items()}
        for lang in wanted.to or self.snapshot.shelves:
            masks[lang] = mask = passing_rows(self.snapshot.shelf(lang), only)
            if topic is not None:
                mask[mask.copy()] = self.placing.topics(lang, mask) == topic
        return masks

    def numbers(self, keys: Sequence[Key]) -> Ints:
        numbers = np.zeros(len(keys), np.int64)
        for lang in dict.fromkeys(key.lang for key in keys):
            own = [at for at, key in enumerate(keys) if key.lang == lang]
            rows = self.snapshot.shelf(lang).find(keys[at].id for at in own)
            for missing in np.flatnonzero(rows < 0):
                raise HTTPException(404, f"No document in {lang} has the id {keys[own[missing]].id[:200]!r}.")
            numbers[own] = self.starts[lang] + rows
        return numbers

    def locate(self, numbers: Ints) -> Iterator[tuple[Shelf, Ints, list[int]]]:
        """For each shelf that holds some of `numbers`: their rows there, and their places in `numbers`."""
        owners = np.searchsorted(self._starts, numbers, side="right") - 1
        for owner, shelf in enumerate(self.snapshot.shelves.values()):
            if len(own := np.flatnonzero(owners == owner)):
                yield shelf, numbers[own] - self._starts[owner], own.tolist()

    def document(self, key: Key) -> Document:
        return self.snapshot.shelf(key.lang).documents(self.numbers([key]) - self.starts[key.lang])[0]


def _digest(*parts: object) -> str:
    return xxh3_64_hexdigest(repr(parts).encode())
