"""One state of a workspace, which later commits do not change."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from indexer.reading.languages import fold_language
from pseudoalign_types import Key, PseudoalignError

from .commit import Commit
from .damage import DamageError, describe, is_intact
from .origins import NOWHERE, origins_of
from .packs import Arrays, Contents
from .review import NO_MARKS, KeyPair, MarkedRows, Review, Reviewed
from .segments import Segment
from .shelves import Shelf


@dataclass(frozen=True, eq=False)
class SavedModel:
    fingerprint: str
    """A hash of the arrays."""
    meta: dict[str, Any]
    arrays: Arrays


class Snapshot:
    """Opens every file of a commit at once. From then on a writer may delete them: what is open stays readable."""

    def __init__(self, data: Path, commit: Commit, said: Review, earlier: "Snapshot | None" = None) -> None:
        self.commit, self._data = commit, data
        self.said = said
        """The review as it is saved, which may speak of texts that are gone. `marks` and `moves` do not."""
        self._derived: dict[object, object] = {}
        opened = earlier._files if earlier else {}  # A file's name is never used twice.
        self._files: dict[str, Contents] = {name: opened.get(name) or Contents(data / name) for name in commit.packs()}
        self._check(self._files, thorough=False)
        try:
            self._open({name: file.arrays for name, file in self._files.items()})
        except (ValueError, KeyError):
            self.verified()
            raise
        self._reviewed = Reviewed(said, self.shelves)

    def _open(self, packs: Mapping[str, Arrays]) -> None:
        commit, data = self.commit, self._data
        self.shelves: Mapping[str, Shelf] = {
            lang: Shelf(lang, [Segment(lang, files, packs) for files in commit.segments[lang]])
            for lang in sorted(commit.segments)
        }
        """For each language that has documents, in sorted order."""
        self.models = {key: SavedModel(key, entry.meta, packs[entry.file]) for key, entry in commit.models.items()}
        """By fingerprint: the current model, and each one that is still published."""
        self.model = self.models[commit.model] if commit.model else None
        self.tables = {name: packs[file] for name, file in commit.tables.items()}
        self.lucene = data / commit.lucene if commit.lucene else None
        """The folder of the Lucene index."""

    def verified(self, names: Iterable[str | None] | None = None) -> Self:
        """Once these packs, or all, have matched their checksums. That reads them whole, the first time."""
        self._check(self._files if names is None else filter(None, names), thorough=True)
        return self

    def release(self) -> None:
        """Call after reading what will not be read again. One row may bring megabytes of its file into the process."""
        for file in self._files.values():
            file.release()

    def verified_table(self, name: str) -> Arrays:
        return self.verified([self.commit.tables[name]]).tables[name]

    def verified_model(self) -> SavedModel:
        model = self.require_model()
        self.verified([self.commit.models[model.fingerprint].file])
        return model

    def _check(self, names: Iterable[str], *, thorough: bool) -> None:
        if damaged := [n for n in names if not is_intact(self._files[n], self.commit, n, thorough=thorough)]:
            raise DamageError(*(describe(self._data, self.commit, name) for name in damaged))

    def require_model(self) -> SavedModel:
        if self.model is None:
            raise PseudoalignError("The workspace has no model yet. Run `pseudoalign align` first.")
        return self.model

    def derived[T](self, compute: Callable[["Snapshot"], T]) -> T:
        """What follows from the commit alone, worked out once for all the snapshots that share it."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])

    def with_review(self, said: Review) -> Self:
        """The same commit, shelves and open files."""
        other = copy(self)
        other.said, other._reviewed = said, Reviewed(said, self.shelves)
        return other

    @property
    def marks(self) -> Mapping[KeyPair, bool]:
        """Whether each pair that the user marked is right, the oldest first. The two keys are in sorted order."""
        return self._reviewed.marks

    @property
    def moves(self) -> Mapping[Key, int]:
        """The story that the user moved each document into, by the id that it had then."""
        return self._reviewed.moves

    def marked_rows(self, a: str, b: str) -> MarkedRows:
        """Of two languages in sorted order."""
        return self._reviewed.marked_rows.get((a, b), NO_MARKS)

    def origin(self, key: Key) -> int:
        """Of a document that the user named."""
        [origin] = origins_of({key.lang: self.shelf(key.lang)}, [key]).tolist()
        if origin == NOWHERE:
            raise PseudoalignError(f"No document in {key.lang} has the id {key.id!r}.")
        return int(origin)

    def shelves_of(self, lang: str | None) -> list[Shelf]:
        """That of a language as the user spelt it, or all of them."""
        return list(self.shelves.values()) if lang is None else [self.shelf(fold_language(lang))]

    def shelf(self, lang: str) -> Shelf:
        """The shelf of a language that the user named."""
        if lang not in self.shelves:
            raise PseudoalignError(
                f"The workspace has no documents in {lang!r}. Its languages: {', '.join(self.shelves) or 'none'}."
            )
        return self.shelves[lang]
