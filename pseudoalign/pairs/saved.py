"""Pairs as they are saved: by serials, so that a document that is replaced or removed drops out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.matching.matches import Matches
from aligner.documents.matching.routes import Route
from aligner.documents.space import NO_PAIRS, Pairings, pairs_between
from aligner.saving import as_arrays, from_arrays
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction

KNOWN, FOUND = "known", "pairs"
"""The names of the tables."""


class Scored(NamedTuple):
    pairs: Ints
    """(m, 2) rows, or serials."""
    confidence: Floats

    def where(self, kept: Bools | Ints) -> Self:
        return type(self)(self.pairs[kept], self.confidence[kept])

    def as_rows(self, shelves: Sequence[Shelf]) -> Self:
        """Of serials: the pairs whose documents are both still there."""
        rows = np.column_stack([shelf.find_serials(side) for shelf, side in zip(shelves, self.pairs.T, strict=True)])
        return self._replace(pairs=rows).where((rows >= 0).all(axis=1))

    def as_serials(self, shelves: Sequence[Shelf]) -> Self:
        serials = [shelf.serials[side] for shelf, side in zip(shelves, self.pairs.T, strict=True)]
        return self._replace(pairs=np.column_stack(serials))


NONE = Scored(NO_PAIRS, np.zeros(0, np.float32))


def best_first(*parts: Scored) -> Scored:
    joined = Scored(*map(np.concatenate, zip(NONE, *parts, strict=True)))
    return joined.where(np.argsort(-joined.confidence, kind="stable"))


def apart(rows: Ints, others: Ints) -> Bools:
    """Which pairs share no document with any of `others`."""
    return ~np.isin(rows[:, 0], others[:, 0]) & ~np.isin(rows[:, 1], others[:, 1])


@dataclass(frozen=True)
class _Saved:
    by_languages: Mapping[tuple[str, str], Scored]


def save_known(transaction: Transaction, known: Pairings) -> None:
    scored = {langs: Scored(rows, np.ones(len(rows), np.float32)) for langs, rows in known.items()}
    _save_rows(transaction, KNOWN, scored)


def save_found(transaction: Transaction, found: Mapping[Route, Matches]) -> None:
    scored = {}
    for route, matches in found.items():
        (a, b), kept = sorted(route), slice(None if matches.reliable else 0)
        scored[a, b] = Scored(pairs_between({route: matches.pairs[kept]}, a, b), matches.confidence[kept])
    _save_rows(transaction, FOUND, scored)


def _save_rows(transaction: Transaction, name: str, scored: Mapping[tuple[str, str], Scored]) -> None:
    shelves = transaction.snapshot.shelves
    save(transaction, name, {(a, b): each.as_serials([shelves[a], shelves[b]]) for (a, b), each in scored.items()})


def save(transaction: Transaction, name: str, scored: Mapping[tuple[str, str], Scored]) -> None:
    transaction.set_table(name, as_arrays(_Saved(scored)))


def load(snapshot: Snapshot, name: str) -> Mapping[tuple[str, str], Scored]:
    """By two languages in sorted order."""
    return from_arrays(_Saved, snapshot.tables[name]).by_languages if name in snapshot.tables else {}
