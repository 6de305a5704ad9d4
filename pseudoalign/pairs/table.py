"""The pairs of a workspace: those that `align` saved, and those of documents and languages that it did not match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints, sample_rows
from aligner.documents.matching.candidates import Pool
from aligner.documents.matching.matches import CONFIDENT, Matches, match
from aligner.documents.matching.routes import MOST_QUERIES, Route
from aligner.documents.space import NO_PAIRS, Pairings, pairs_among, pairs_between
from aligner.documents.terms.vocabulary import originals
from aligner.neighbours.ivf import nearest_approximately
from aligner.saving import as_arrays, from_arrays
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction

from .known import marked, resolve

_NEARBY = 4


class Scored(NamedTuple):
    pairs: Ints
    """(m, 2) rows or, where they are saved, serials: so a document that is replaced or removed drops out."""
    confidence: Floats


@dataclass(frozen=True)
class _Saved:
    by_languages: Mapping[tuple[str, str], Scored]


def save_known(transaction: Transaction, known: Pairings) -> None:
    _save(transaction, "known", {langs: Scored(rows, np.ones(len(rows), np.float32)) for langs, rows in known.items()})


def save_found(transaction: Transaction, found: Mapping[Route, Matches]) -> None:
    scored = {}
    for route, matches in found.items():
        (a, b), kept = sorted(route), slice(None if matches.reliable else 0)
        scored[a, b] = Scored(pairs_between({route: matches.pairs[kept]}, a, b), matches.confidence[kept])
    _save(transaction, "pairs", scored)


def _save(transaction: Transaction, name: str, scored: Mapping[tuple[str, str], Scored]) -> None:
    shelves = transaction.snapshot.shelves
    saved = {
        (a, b): Scored(np.column_stack([shelves[a].serials[rows[:, 0]], shelves[b].serials[rows[:, 1]]]), confidence)
        for (a, b), (rows, confidence) in scored.items()
    }
    transaction.set_table(name, as_arrays(_Saved(saved)))


def _load(snapshot: Snapshot, name: str) -> Mapping[tuple[str, str], Scored]:
    return from_arrays(_Saved, snapshot.tables[name]).by_languages if name in snapshot.tables else {}


class PairTable:
    """Of two languages in sorted order. The user's marks count at once."""

    def __init__(self, source: EmbeddedSource, a: str, b: str) -> None:
        self._source = source
        self._given, self._found = _load(source.snapshot, "known"), _load(source.snapshot, "pairs")
        self.shelves = source.shelf(a), source.shelf(b)
        self._saved = self._found.get((a, b))
        right, self._refused = (
            pairs_between(resolve(source.snapshot, marked(source.snapshot, right=mark)).links, a, b)
            for mark in (True, False)
        )
        given = self._rows(self._given[a, b].pairs if (a, b) in self._given else NO_PAIRS)
        self.known = np.unique(np.vstack([given[self._allowed(given)], right]), axis=0)

    def listed(self, least: float = CONFIDENT) -> Scored:
        """The known pairs, then the found ones of at least this confidence, then those of exact copies."""
        rows, confidence = self._unknown()
        kept = confidence >= least
        rows, confidence = np.vstack([self.known, rows[kept]]), np.append(np.ones(len(self.known)), confidence[kept])
        for side in range(2):
            copies, places = self._copies(side, rows)
            rows, confidence = np.vstack([rows, copies]), np.append(confidence, confidence[places])
        return Scored(rows, confidence)

    @cached_property
    def _originals(self) -> list[Ints]:
        return [originals(shelf.profile_field("digest")) for shelf in self.shelves]

    def _copies(self, side: int, rows: Ints) -> tuple[Ints, Ints]:
        """The pairs that give each unpaired copy on one side the partner of its twin, and the place of that twin."""
        first = self._originals[side]
        places = np.full(len(first), -1)
        places[first[rows[::-1, side]]] = np.arange(len(rows))[::-1]
        copies = np.setdiff1d(np.flatnonzero(places[first] >= 0), rows[:, side])
        places = places[first[copies]]
        pairs = rows[places]
        pairs[:, side] = copies
        return pairs[self._allowed(pairs)], places[self._allowed(pairs)]

    def _unknown(self) -> Scored:
        """One-to-one pairs of the documents that are in no known pair, the most confident first."""
        if self._saved is None:
            # Two documents that were paired with the same third one now look alike, rightly or not.
            rows, confidence = self._match(None)
            trust = self._trust(self.shelves[0])[rows[:, 0]] * self._trust(self.shelves[1])[rows[:, 1]]
            return _best_first(rows, np.minimum(confidence, trust))
        rows, confidence = self._rows(self._saved.pairs), self._saved.confidence
        kept = self._allowed(rows) & _apart(rows, self.known)
        rows, confidence = rows[kept], confidence[kept]
        late = [np.flatnonzero(shelf.serials >= self._source.snapshot.commit.fitted_serial) for shelf in self.shelves]
        if not any(map(len, late)):
            return Scored(rows, confidence)
        more, more_confidence = self._match(late)
        new = (np.isin(more[:, 0], late[0]) | np.isin(more[:, 1], late[1])) & _apart(
            more, rows[confidence >= CONFIDENT]
        )
        kept = _apart(rows, more[new])
        return _best_first(np.vstack([rows[kept], more[new]]), np.concatenate([confidence[kept], more_confidence[new]]))

    def _match(self, late: Sequence[Ints] | None) -> Scored:
        """Match everything, or the late documents together with enough others to calibrate by."""
        prior = self._source.embedder.model.dates.between(*(shelf.lang for shelf in self.shelves))
        kept = [np.flatnonzero(first == np.arange(len(first))) for first in self._originals]
        a, b = map(self._pool, self.shelves, kept)
        queries = None
        if late and len(a.days) > MOST_QUERIES:
            new_a, new_b = (np.flatnonzero(np.isin(rows, some)) for rows, some in zip(kept, late, strict=True))
            nearby = nearest_approximately(b.vectors[new_b], a.vectors, _NEARBY).rows
            queries = np.unique(np.concatenate([new_a, nearby.ravel(), sample_rows(len(a.days), MOST_QUERIES)]))
        known, refused = (
            np.column_stack([np.searchsorted(kept[n], self._originals[n][pairs[:, n]]) for n in range(2)])
            for pairs in (self.known, self._refused)
        )
        matches = match(a, b, prior, known, refused, queries)
        pairs = np.column_stack([rows[side] for rows, side in zip(kept, matches.pairs.T, strict=True)])
        # Languages that `align` tied need not prove it again.
        tied = self._saved is not None and len(self._saved.pairs) > 0
        listed = slice(None if tied or matches.reliable else 0)
        return Scored(pairs[listed], matches.confidence[listed])

    def _pool(self, shelf: Shelf, rows: Ints) -> Pool:
        vectors, profiles = shelf.embedded(rows if len(rows) < len(shelf) else None)
        return Pool(vectors[:, self._source.embedder.model.embedding.topic_dimensions :], profiles, shelf.days[rows])

    def _trust(self, shelf: Shelf) -> Floats:
        """For each document, the confidence of the best pair that the model learnt it from, or 1 if there is none."""
        trust = np.zeros(len(shelf), np.float32)
        for langs, (serials, confidence) in [*self._given.items(), *self._found.items()]:
            if shelf.lang in langs:
                rows = shelf.find_serials(serials[:, langs.index(shelf.lang)])
                np.maximum.at(trust, rows[rows >= 0], confidence[rows >= 0])
        return np.where(trust < CONFIDENT, 1, trust)

    def _rows(self, serials: Ints) -> Ints:
        return np.column_stack([shelf.find_serials(side) for shelf, side in zip(self.shelves, serials.T, strict=True)])

    def _allowed(self, rows: Ints) -> Bools:
        allowed: Bools = (rows >= 0).all(axis=1) & ~pairs_among(rows, self._refused)
        return allowed


def _best_first(rows: Ints, confidence: Floats) -> Scored:
    order = np.argsort(-confidence, kind="stable")
    return Scored(rows[order], confidence[order])


def _apart(rows: Ints, others: Ints) -> Bools:
    """Which pairs share no document with any of `others`."""
    return ~np.isin(rows[:, 0], others[:, 0]) & ~np.isin(rows[:, 1], others[:, 1])
