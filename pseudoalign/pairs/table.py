"""The pairs of a snapshot, from what `align` and `index` saved and the user marked. Nothing is matched here."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from aligner.arrays import Bools, Ints, first_of_both
from aligner.documents.matching.matches import CONFIDENT
from aligner.documents.space import pairs_among
from aligner.documents.terms.vocabulary import originals
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.stories.table import saved_stories

from .known import known_and_refused
from .saved import Scored, apart, best_first, found_pairs, given_pairs, joined


class PairTables:
    """Each method takes two aligned languages in sorted order. What several such share is worked out once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._found = snapshot, found_pairs(snapshot)
        self._said = cache(lambda a, b: known_and_refused(snapshot, a, b, given_pairs(snapshot, a, b)))
        self._originals = cache(lambda lang: originals(snapshot.shelves[lang].profile_field("digest")))
        self._direct = cache(self._known_and_found)
        self._surest = cache(self._surest_of_stories)

    def known(self, a: str, b: str) -> Ints:
        return self._said(a, b)[0]

    def refused(self, a: str, b: str) -> Ints:
        return self._said(a, b)[1]

    def listed(self, a: str, b: str, least: float = CONFIDENT) -> Scored:
        """The known pairs, then the found ones of at least this confidence, then those of exact copies."""
        listed = self._direct(a, b)
        if (a, b) not in self._found:
            listed = joined(listed, self._one_to_one(a, b, *self._through_others(a, b), self._in_stories(a, b)))
        listed = listed.where(listed.confidence >= least)
        for side, lang in enumerate((a, b)):
            copies = _copies(self._originals(lang), side, listed)
            listed = joined(listed, copies.where(self._allowed(a, b, copies.pairs)))
        return listed

    def _known_and_found(self, a: str, b: str) -> Scored:
        known, shelves = self.known(a, b), [self._snapshot.shelves[lang] for lang in (a, b)]
        found = [self._one_to_one(a, b, self._found[a, b].as_rows(shelves))] if (a, b) in self._found else []
        return joined(Scored(known, np.ones(len(known), np.float32)), *found)

    def _one_to_one(self, a: str, b: str, *offered: Scored) -> Scored:
        """The most confident first: those that the user's word allows, and whose documents no better one takes."""
        found = best_first(*offered)
        found = found.where(self._allowed(a, b, found.pairs) & apart(found.pairs, self.known(a, b)))
        taken = np.logical_and(*(np.bincount(side)[side] == 1 for side in found.pairs.T))
        left = np.flatnonzero(~taken)
        while len(left):
            taken[best := left[first_of_both(found.pairs[left])]] = True
            left = left[apart(found.pairs[left], found.pairs[best])]
        return found.where(taken)

    @cached_property
    def _met(self) -> dict[str, set[str]]:
        """For each language, those that it has a route to."""
        shelves = self._snapshot.shelves
        return {x: {y for y in shelves if (min(x, y), max(x, y)) in self._found} for x in shelves}

    def _through_others(self, a: str, b: str) -> Iterator[Scored]:
        """For languages that are no route: two documents that have the same partner in a third."""
        for third in sorted(self._met[a] & self._met[b]):
            x, y = self._towards(a, third), self._towards(b, third)
            _, of_x, of_y = np.intersect1d(x.pairs[:, 1], y.pairs[:, 1], return_indices=True)
            yield Scored(np.column_stack([x.pairs[of_x, 0], y.pairs[of_y, 0]]), x.confidence[of_x] * y.confidence[of_y])

    def _towards(self, own: str, other: str) -> Scored:
        pairs, confidence = self._direct(*sorted((own, other)))
        return Scored(pairs[:, :: 1 if own < other else -1], confidence)

    def _in_stories(self, a: str, b: str) -> Scored:
        """Of each story, the two documents that are surest to belong."""
        x, y = self._surest(a), self._surest(b)
        _, of_x, of_y = np.intersect1d(x.pairs[:, 1], y.pairs[:, 1], assume_unique=True, return_indices=True)
        return Scored(np.column_stack([x.pairs[of_x, 0], y.pairs[of_y, 0]]), x.confidence[of_x] * y.confidence[of_y])

    def _surest_of_stories(self, lang: str) -> Scored:
        """Pairs of a row and its story."""
        own = saved_stories(self._snapshot).of(self._snapshot.shelves[lang])
        order = np.argsort(-own.confidence, kind="stable")
        stories, first = np.unique(own.stories[order], return_index=True)
        return Scored(np.column_stack([order[first], stories]), own.confidence[order[first]])

    def _allowed(self, a: str, b: str, rows: Ints) -> Bools:
        refused = self.refused(a, b)
        return ~pairs_among(rows, refused) if len(refused) else np.ones(len(rows), bool)


def _copies(first: Ints, side: int, listed: Scored) -> Scored:
    """The pairs that give each unpaired copy on one side the partner of its twin. `first` is each row's original."""
    rows, places = listed.pairs[:, side], np.full(len(first), -1)
    places[first[rows[::-1]]] = np.arange(len(rows))[::-1]
    unpaired = places[first] >= 0
    unpaired[rows] = False
    copies = listed.where(places[first[unpaired]])
    copies.pairs[:, side] = np.flatnonzero(unpaired)
    return copies
