"""The documents of some stories, across all shelves."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from aligner.arrays import Bools, Ints
from aligner.stories.archive import Table
from pseudoalign.store.clocks import instants
from pseudoalign.store.packs import Array
from pseudoalign.store.shelves import Column, Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY

from .table import Memberships

_OPENING = 100


class Members:
    """Arrays with a value for each document, language by language. `which` is the place of its story in `ids`."""

    def __init__(self, snapshot: Snapshot, memberships: Mapping[str, Memberships], ids: Ints | None = None) -> None:
        """`ids` rise. None is all stories."""
        self.shelves = [snapshot.shelves[lang] for lang in memberships]
        self._rows = rows = [
            np.arange(len(each.stories)) if ids is None else np.flatnonzero(np.isin(each.stories, ids))
            for each in memberships.values()
        ]
        self.langs, self.rows = np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows)
        stories = self.column(lambda shelf: memberships[shelf.lang].stories)
        found = np.unique(stories, return_inverse=True) if ids is None else (ids, np.searchsorted(ids, stories))
        self.ids: Ints = found[0]
        self.which: Ints = found[1]
        self.confidence = self.column(lambda shelf: memberships[shelf.lang].confidence)

    def column(self, of_shelf: Callable[[Shelf], Table]) -> Array:
        return np.concatenate([of_shelf(shelf)[rows] for shelf, rows in zip(self.shelves, self._rows, strict=True)])

    @cached_property
    def days(self) -> Ints:
        return self.column(lambda shelf: shelf.days)

    @cached_property
    def clocks(self) -> Ints:
        return self.column(lambda shelf: Column(shelf, "clocks"))

    @cached_property
    def instants(self) -> Ints:
        """They put the members in order of time, and the undated last."""
        return np.where(self.days == NO_DAY, np.iinfo(np.int64).max, instants(self.days, self.clocks))

    def gather[T](self, members: Ints, read: Callable[[Shelf, Ints], list[T]]) -> list[T]:
        values: dict[int, T] = {}
        for lang, shelf in enumerate(self.shelves):
            own = members[self.langs[members] == lang]
            values.update(zip(own.tolist(), read(shelf, self.rows[own]), strict=True))
        return [values[member] for member in members.tolist()]

    def in_language(self, lang: str) -> Bools:
        return np.array([shelf.lang == lang for shelf in self.shelves])[self.langs]

    def present(self, counted: Bools) -> Bools:
        """Stories × languages: which have a member that is `counted`."""
        present = np.zeros((len(self.ids), len(self.shelves)), bool)
        present[self.which[counted], self.langs[counted]] = True
        return present

    def languages(self, present: Bools) -> list[tuple[str, ...]]:
        """For some rows of `present`."""
        kinds, kind = np.unique(present.view(f"V{len(self.shelves)}").ravel(), return_inverse=True)
        named = [tuple(s.lang for s, has in zip(self.shelves, bytes(each), strict=True) if has) for each in kinds]
        return [named[each] for each in kind.tolist()]

    def central(self, lang: str) -> Ints:
        """For each story, the member that is surest to belong: one in `lang` if there is any. Of equals, the first."""
        sure, last = self.confidence.astype(np.float32).view(np.int32).astype(np.int64), len(self.which) - 1
        best = np.zeros(len(self.ids), np.int64)
        np.maximum.at(best, self.which, (self.in_language(lang) << 30 | sure) << 32 | np.arange(last, -1, -1))
        return last - (best & 0xFFFFFFFF)

    def headlines(self, members: Ints) -> list[str]:
        return self.gather(members, _headlines)


def _headlines(shelf: Shelf, rows: Ints) -> list[str]:
    """The start of the text stands in for a missing title."""
    titles = shelf.titles(rows)
    texts = (document.text for document in shelf.documents(rows[[title is None for title in titles]]))
    return [title or _opening(next(texts)) for title in titles]


def _opening(text: str) -> str:
    words = " ".join(text[: 2 * _OPENING].split())
    return words if len(words) <= _OPENING else f"{words[:_OPENING].rsplit(' ', 1)[0]}…"


def usual_language(snapshot: Snapshot) -> str:
    """The one to name stories in if the reader names none: English if there is any, or else the largest."""
    return min(snapshot.shelves, key=lambda lang: (lang != "en", -len(snapshot.shelves[lang]), lang), default="en")
