"""Short queries, matched word for word against a document's counterpart in the query's own language.

A few words place a query only roughly in the space. Where the candidates have counterparts, BM25 on those is exact.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from aligner.arrays import Floats, Ints, column_counts, row_numbers, with_values
from aligner.documents.space import Collection, Pairings, counts_of
from aligner.neighbours.top_k import strongest
from pseudoalign_types import TermCounts

from .features import idf, stems
from .vocabulary import Hashes, bag_hashes, hash_terms, look_up

_MOST_PAIRS = 32_768
_STEMS = 64
_WEIGHT = 2.0
"""Tuned on the titles of debian-descriptions."""
_K1, _B = 1.2, 0.75


def digests(counts: TermCounts) -> Hashes:
    """What tells a document again, wherever it is embedded."""
    return bag_hashes(hash_terms(counts.terms), counts.matrix)


@dataclass(frozen=True)
class CounterpartWords:
    """For the paired documents of one language, the stems of their counterparts in the query's language."""

    digests: Hashes
    vocabulary: Hashes
    idf: Floats
    columns: Ints
    weights: Floats
    """These two are digests × `_STEMS`: places in the vocabulary, and their BM25 weights."""

    @classmethod
    def fit(cls, counterparts: TermCounts, documents: TermCounts) -> Self:
        vocabulary, of_terms = stems(counterparts.terms).own_matrix()
        counts = counterparts.matrix.astype(np.float32) @ of_terms
        rarity = idf(column_counts(counts), counts.shape[0]).astype(np.float32)
        lengths = counts.sum(axis=1)[row_numbers(counts)] / (counts.sum() / counts.shape[0] + 1e-9)
        saturated = counts.data / (counts.data + _K1 * (1 - _B + _B * lengths))
        columns, weights = strongest(with_values(counts, saturated * rarity[counts.indices]), _STEMS)
        known, rows = np.unique(digests(documents), return_index=True)
        return cls(known, vocabulary, rarity, columns[rows].astype(np.int32), weights[rows].astype(np.float16))

    def reorder(self, queries: TermCounts, candidates: Hashes, scores: Floats) -> None:
        """Share out anew the scores of the candidates that have a counterpart. The others keep theirs."""
        asked = queries.matrix @ stems(queries.terms).matrix(self.vocabulary)
        places = np.where(np.isfinite(scores), look_up(self.digests, candidates), -1)
        for row, (own, place) in enumerate(zip(scores, places, strict=True)):
            words, having = asked.indices[asked.indptr[row] : asked.indptr[row + 1]], np.flatnonzero(place >= 0)
            held = np.isin(self.columns[place[having]], words) * self.weights[place[having]]
            bm25 = held.sum(axis=1, dtype=np.float32)
            order = np.argsort(-own[having] - _WEIGHT * bm25 / (self.idf[words].sum() + 1e-9), kind="stable")
            own[having[order]] = np.sort(own[having])[::-1]


def fit_counterparts(collections: Mapping[str, Collection], links: Pairings) -> dict[tuple[str, str], CounterpartWords]:
    """By the language of the query and that of the documents."""
    fitted: dict[tuple[str, str], CounterpartWords] = {}
    for (a, b), pairs in links.items():
        if len(pairs):
            of_a, of_b = (
                counts_of(collections[x].counts, rows) for x, rows in zip((a, b), pairs[:_MOST_PAIRS].T, strict=True)
            )
            fitted |= {(a, b): CounterpartWords.fit(of_a, of_b), (b, a): CounterpartWords.fit(of_b, of_a)}
    return fitted
