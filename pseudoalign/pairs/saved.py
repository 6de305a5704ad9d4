"""Pairs as they are saved, with no regard to marks, so that taking one back leaves no trace.

Found pairs are saved by serials, and drop out when a document is replaced. Given pairs are saved by origins, and
outlast an edit.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.space import NO_PAIRS, Pairings, pairs_among, pairs_between
from aligner.saving import as_arrays, from_arrays
from pseudoalign.store.shelves import Column, Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction

if TYPE_CHECKING:
    from aligner.documents.matching.matches import Matches

_KNOWN, _FOUND, _RECENT = "known", "pairs", "pairs-recent"
"""The tables: what `align` was given, what it found, and what `index` has found since."""

type Langs = tuple[str, str]
"""In sorted order."""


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


def joined(*parts: Scored) -> Scored:
    return Scored(*map(np.concatenate, zip(NONE, *parts, strict=True)))


def best_first(*parts: Scored) -> Scored:
    whole = joined(*parts)
    return whole.where(np.argsort(-whole.confidence, kind="stable"))


def apart(rows: Ints, others: Ints) -> Bools:
    """Which pairs share no document with any of `others`."""
    return ~np.isin(rows[:, 0], others[:, 0]) & ~np.isin(rows[:, 1], others[:, 1])


@dataclass(frozen=True)
class _Saved:
    by_languages: Mapping[Langs, Scored]


def save_given(transaction: Transaction, given: Pairings) -> None:
    shelves, scored = transaction.snapshot.shelves, {}
    for langs, rows in given.items():
        origins = [Column(shelves[lang], "origins")[side] for lang, side in zip(langs, rows.T, strict=True)]
        scored[langs] = Scored(np.column_stack(origins), np.ones(len(rows), np.float32))
    _save(transaction, _KNOWN, scored)


def given_pairs(snapshot: Snapshot, a: str, b: str) -> Ints:
    """The rows of those that the last `align` was given, for two languages in sorted order."""
    origins = snapshot.derived(_given).get((a, b), NONE).pairs
    rows = np.column_stack([snapshot.shelves[x].find_origins(side) for x, side in zip((a, b), origins.T, strict=True)])
    return rows[(rows >= 0).all(axis=1)]


def save_found(transaction: Transaction, found: Mapping[tuple[str, str], "Matches"]) -> None:
    """A fit does not judge a marked pair. It keeps its last confidence, for the day that the mark is taken back."""
    snapshot, scored = transaction.snapshot, {}
    for route, matches in found.items():
        (a, b), kept = sorted(route), slice(None if matches.reliable else 0)
        shelves = snapshot.shelves[a], snapshot.shelves[b]
        new = Scored(pairs_between({route: matches.pairs[kept]}, a, b), matches.confidence[kept])
        old = found_pairs(snapshot).get((a, b), NONE).as_rows(shelves)
        marked = old.where(pairs_among(old.pairs, snapshot.marked_rows(a, b).rows))
        scored[a, b] = joined(new, marked).as_serials(shelves)
    _save(transaction, _FOUND, scored)
    transaction.drop_table(_RECENT)


def add_found(transaction: Transaction, after: Snapshot, found: Mapping[Langs, Scored]) -> None:
    """As rows of `after`."""
    recent, scored = _load(after, _RECENT), {}
    for langs in sorted({*recent, *found}):
        if set(langs) <= after.shelves.keys():
            shelves = [after.shelves[lang] for lang in langs]
            scored[langs] = joined(recent.get(langs, NONE).as_rows(shelves), found.get(langs, NONE)).as_serials(shelves)
    _save(transaction, _RECENT, scored)


def routes(snapshot: Snapshot) -> list[Langs]:
    """Those that `align` matched."""
    return list(_load(snapshot, _FOUND))


def found_pairs(snapshot: Snapshot) -> Mapping[Langs, Scored]:
    """For each route, as serials. A document may stand in several pairs."""
    return snapshot.derived(_found)


def _save(transaction: Transaction, name: str, scored: Mapping[Langs, Scored]) -> None:
    transaction.set_table(name, as_arrays(_Saved(scored)))


def _given(snapshot: Snapshot) -> Mapping[Langs, Scored]:
    return _load(snapshot, _KNOWN)


def _found(snapshot: Snapshot) -> Mapping[Langs, Scored]:
    fitted, recent = _load(snapshot, _FOUND), _load(snapshot, _RECENT)
    return {**fitted, **{langs: joined(fitted.get(langs, NONE), more) for langs, more in recent.items()}}


def _load(snapshot: Snapshot, name: str) -> Mapping[Langs, Scored]:
    return from_arrays(_Saved, snapshot.verified_table(name)).by_languages if name in snapshot.tables else {}
