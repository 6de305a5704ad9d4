"""What every alignment method takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array, vstack

from aligner.arrays import Bools, Floats, Ints, column_counts
from aligner.hashes import look_up
from pseudoalign_types import TermCounts

from .terms.vocabulary import move_columns

type Pairings = Mapping[tuple[str, str], Ints]
"""For two languages in sorted order, their pairs of documents as an (m, 2) array of rows."""

NO_PAIRS: Ints = np.zeros((0, 2), np.int64)


def pairs_between(links: Pairings, a: str, b: str) -> Ints:
    """Rows of `a` and rows of `b`, whichever way round `links` has them."""
    return links[a, b] if (a, b) in links else links.get((b, a), NO_PAIRS)[:, ::-1]


def pairs_among(pairs: Ints, others: Ints) -> Bools:
    keys = [each[:, 0].astype(np.int64) << 32 | each[:, 1] for each in (pairs, others)]
    return look_up(np.sort(keys[1]), keys[0]) >= 0


@dataclass(frozen=True)
class Collection:
    """The documents of one language."""

    counts: TermCounts
    days: Ints
    """Each document's date as an ordinal, or `NO_DAY`."""
    encoded: Floats | None = None
    """Documents × d: vectors from a neural encoder, if one is in use."""

    def __len__(self) -> int:
        return len(self.days)


class Space(Protocol):
    """One vector space for several languages: a dataclass that `aligner.saving` can store."""

    @property
    def languages(self) -> tuple[str, ...]: ...

    def embed(self, lang: str, collection: Collection) -> Floats:
        """Texts × d: float32 unit rows, or zeros for a text with no known term. No text affects another's."""


@dataclass(frozen=True)
class Training:
    """All that a method may learn from."""

    collections: Mapping[str, Collection]
    known: Pairings
    refused: Pairings = field(default_factory=dict)
    """Pairs that must not be made or learnt from."""
    encoder: str | None = None
    """The name of the encoder that gave each collection its `encoded`."""


def counts_of(counts: TermCounts, rows: Ints) -> TermCounts:
    """Some rows, with only the terms that they use."""
    matrix, terms, prominence = counts.rows(rows)
    used = np.flatnonzero(column_counts(matrix))
    return TermCounts(matrix[:, used], [terms[column] for column in used.tolist()], prominence[:, used])


def part_of(collection: Collection, rows: Ints) -> Collection:
    encoded = None if collection.encoded is None else collection.encoded[rows]
    return Collection(counts_of(collection.counts, rows), collection.days[rows], encoded)


def stack_counts(first: TermCounts, second: TermCounts) -> TermCounts:
    columns = {term: column for column, term in enumerate(dict.fromkeys([*first.terms, *second.terms]))}
    places = [np.array([columns[term] for term in each.terms]) for each in (first, second)]

    def stacked(*matrices: csr_array) -> csr_array:
        return vstack([move_columns(*each, len(columns)) for each in zip(matrices, places, strict=True)], format="csr")

    return TermCounts(stacked(first.matrix, second.matrix), list(columns), stacked(first.prominence, second.prominence))
