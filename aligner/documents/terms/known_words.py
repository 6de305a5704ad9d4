"""The words that a language's documents use, and in how many of them each stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from aligner.arrays import Bools, Floats, column_counts
from aligner.hashes import Hashes, hash_terms, look_up
from pseudoalign_types import TermCounts

from .vocabulary import known_counts

_MOST_WORDS = 1 << 20


@dataclass(frozen=True)
class KnownWords:
    vocabulary: Hashes
    shares: Floats
    """The share of the documents that hold each word."""
    documents: int

    @classmethod
    def fit(cls, counts: TermCounts) -> Self:
        frequencies, hashes, documents = column_counts(counts.matrix), hash_terms(counts.terms), counts.matrix.shape[0]
        kept = np.argsort(-frequencies, kind="stable")[:_MOST_WORDS]
        kept = kept[np.argsort(hashes[kept])]
        return cls(hashes[kept], (frequencies[kept] / documents).astype(np.float32), documents)

    def any_in(self, counts: TermCounts) -> Bools:
        known: Bools = np.diff(known_counts(self.vocabulary, counts).indptr) > 0
        return known

    def shares_of(self, terms: Sequence[str]) -> Floats:
        places = look_up(self.vocabulary, hash_terms(terms))
        return np.where(places >= 0, self.shares[places], np.float32(0))
