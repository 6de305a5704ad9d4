"""One state of the workspace as the API shows it: documents with their topics and places."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import regex
from starlette.exceptions import HTTPException
from xxhash import xxh3_64_hexdigest

from aligner.arrays import Bools
from pseudoalign.search.filters import Selection, passing_rows
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.topic_map import NO_TOPIC, Placed, saved_topic_map
from pseudoalign_types import Document, Filter, Key

type Json = dict[str, Any]

_SNIPPET = 240
_LETTER = regex.compile(r"\p{L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]", regex.V1)


def direction(text: str) -> str:
    """That of most letters. A browser goes by the first, which in Arabic news is often part of a Latin name."""
    start = text[:2000]
    return "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(start)) > len(_LETTER.findall(start)) else "ltr"


class View:
    def __init__(self, snapshot: Snapshot, earlier: "View | None" = None) -> None:
        self.snapshot = snapshot
        self.topic_map = saved_topic_map(snapshot)
        commit = snapshot.commit
        self.version: str = xxh3_64_hexdigest(repr((commit.model, commit.tables, commit.segments)).encode())
        """Changes with the documents and the model, but not with a mark."""
        self._placed: dict[str, Placed] = earlier._placed if earlier and earlier.version == self.version else {}

    def placed(self, lang: str) -> Placed:
        if lang not in self._placed:
            shelf = self.snapshot.shelf(lang)
            vectors = shelf.vectors if shelf.aligned else np.zeros((len(shelf), 0))
            self._placed[lang] = self.topic_map.place(lang, vectors)
        return self._placed[lang]

    @cached_property
    def columns(self) -> Json:
        """Every document, as a few arrays for each language."""
        columns = {}
        for lang, shelf in self.snapshot.shelves.items():
            topics, positions = self.placed(lang)
            x, y = positions.T.round(4)
            arrays = {"serials": shelf.serials, "days": shelf.days, "topics": topics, "x": x, "y": y}
            columns[lang] = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        return columns

    def passing(self, wanted: Selection, topic: int | None) -> dict[str, Bools]:
        """For each language wanted, which rows have the dates, the fields and the topic."""
        only, masks = Filter(wanted.to, wanted.since, wanted.until, wanted.fields), {}
        for lang in wanted.to or self.snapshot.shelves:
            masks[lang] = passing_rows(self.snapshot.shelf(lang), only)
            if topic is not None:
                masks[lang] &= self.placed(lang).topics == topic
        return masks

    def row(self, key: Key) -> int:
        if (row := int(self.snapshot.shelf(key.lang).find([key.id])[0])) < 0:
            raise HTTPException(404, f"No document in {key.lang} has the id {key.id[:200]!r}.")
        return row

    def document(self, key: Key) -> Document:
        return self.snapshot.shelf(key.lang).documents([self.row(key)])[0]

    def cards(self, keys: Sequence[Key]) -> list[Json]:
        return [self.card(key.lang, self.row(key)) for key in keys]

    def card(self, lang: str, row: int, *, whole: bool = False) -> Json:
        shelf, (topics, positions) = self.snapshot.shelves[lang], self.placed(lang)
        [document] = shelf.documents([row])
        words = " ".join(document.text[: 8 * _SNIPPET].split())
        return {
            "lang": lang,
            "id": document.id,
            "serial": shelf.serials[row],
            "date": document.date,
            "title": document.title,
            "snippet": words if len(words) <= _SNIPPET else words[:_SNIPPET] + "…",
            "direction": direction(document.content),
            "topic": topics[row],
            "position": None if topics[row] == NO_TOPIC else positions[row].round(4),
        } | ({"text": document.text, "fields": dict(document.fields)} if whole else {})
