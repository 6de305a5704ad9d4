"""The pairs of two languages, from what `align` and `index` saved. Nothing is matched here."""

from collections.abc import Iterator, Mapping

import numpy as np

from aligner.arrays import Bools, Ints, first_of_both
from aligner.documents.matching.matches import CONFIDENT
from aligner.documents.space import pairs_among, pairs_between
from aligner.documents.terms.vocabulary import originals
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.shelves import Shelf
from pseudoalign.stories.table import saved_stories

from .known import marked, resolve
from .saved import FOUND, KNOWN, NONE, Scored, apart, best_first, load


class PairTable:
    """Of two languages in sorted order. The user's marks count at once."""

    def __init__(self, source: EmbeddedSource, a: str, b: str) -> None:
        self._snapshot, self._langs = source.snapshot, (a, b)
        self._given, self._found = load(source.snapshot, KNOWN), load(source.snapshot, FOUND)
        self.shelves = source.shelf(a), source.shelf(b)
        right, self.refused = (
            pairs_between(resolve(source.snapshot, marked(source.snapshot, right=mark)).links, a, b)
            for mark in (True, False)
        )
        given = self._rows(self._given, *self.shelves).pairs
        self.known = np.unique(np.vstack([given[self._allowed(given)], right]), axis=0)

    def listed(self, least: float = CONFIDENT) -> Scored:
        """The known pairs, then the found ones of at least this confidence, then those of exact copies."""
        found = self._rows(self._found, *self.shelves) if self._langs in self._found else self._implied()
        found = found.where((found.confidence >= least) & self._is_free(found.pairs))
        rows, confidence = np.vstack([self.known, found.pairs]), np.append(np.ones(len(self.known)), found.confidence)
        for side in range(2):
            copies, places = self._copies(side, rows)
            rows, confidence = np.vstack([rows, copies]), np.append(confidence, confidence[places])
        return Scored(rows, confidence)

    def _copies(self, side: int, rows: Ints) -> tuple[Ints, Ints]:
        """The pairs that give each unpaired copy on one side the partner of its twin, and the place of that twin."""
        first = originals(self.shelves[side].profile_field("digest"))
        places = np.full(len(first), -1)
        places[first[rows[::-1, side]]] = np.arange(len(rows))[::-1]
        copies = np.setdiff1d(np.flatnonzero(places[first] >= 0), rows[:, side])
        places = places[first[copies]]
        pairs = rows[places]
        pairs[:, side] = copies
        return pairs[self._allowed(pairs)], places[self._allowed(pairs)]

    def _implied(self) -> Scored:
        """For languages that are no route: two documents that have the same partner in a third, or share a story."""
        left, taken = best_first(*self._through_others(), self._in_stories()), []
        left = left.where(self._is_free(left.pairs))
        while len(left.pairs):
            taken.append(left.where(first_of_both(left.pairs)))
            left = left.where(apart(left.pairs, taken[-1].pairs))
        return best_first(*taken)

    def _through_others(self) -> Iterator[Scored]:
        met = [{x for langs in (*self._given, *self._found) if lang in langs for x in langs} for lang in self._langs]
        for lang in sorted((met[0] & met[1] & self._snapshot.shelves.keys()).difference(self._langs)):
            a, b = (
                best_first(
                    *(self._rows(saved, own, self._snapshot.shelves[lang]) for saved in (self._given, self._found))
                )
                for own in self.shelves
            )
            _, of_a, of_b = np.intersect1d(a.pairs[:, 1], b.pairs[:, 1], return_indices=True)
            yield Scored(np.column_stack([a.pairs[of_a, 0], b.pairs[of_b, 0]]), a.confidence[of_a] * b.confidence[of_b])

    def _in_stories(self) -> Scored:
        """Of each story, the two documents that are surest to belong."""
        a, b = map(saved_stories(self._snapshot).of, self.shelves)
        orders = [np.argsort(-each.confidence, kind="stable") for each in (a, b)]
        _, of_a, of_b = np.intersect1d(a.stories[orders[0]], b.stories[orders[1]], return_indices=True)
        rows_a, rows_b = orders[0][of_a], orders[1][of_b]
        return Scored(np.column_stack([rows_a, rows_b]), a.confidence[rows_a] * b.confidence[rows_b])

    def _rows(self, saved: Mapping[tuple[str, str], Scored], a: Shelf, b: Shelf) -> Scored:
        pairs, confidence = saved.get((min(a.lang, b.lang), max(a.lang, b.lang)), NONE)
        return Scored(pairs[:, :: 1 if a.lang < b.lang else -1], confidence).as_rows([a, b])

    def _is_free(self, rows: Ints) -> Bools:
        return self._allowed(rows) & apart(rows, self.known)

    def _allowed(self, rows: Ints) -> Bools:
        return ~pairs_among(rows, self.refused)
