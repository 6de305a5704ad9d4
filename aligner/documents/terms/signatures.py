"""Signatures: the pieces of spelling that a text has in common with other languages, such as names and numbers.

Each text keeps its strongest such features. A short *sketch* of them goes into the vector, so that plain kNN sees
them, and reranking replaces the sketches' noisy product with the exact one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, column_counts, sample_rows, scale_columns, slices
from aligner.hashes import Hashes, look_up
from aligner.neighbours.top_k import strongest
from aligner.parallel import in_parallel, numba_pays
from pseudoalign_types import TermCounts

from .features import spellings

SKETCH_DIMENSIONS = 256
SLOTS = 128
SIGNATURE = np.dtype([("ids", np.uint16, SLOTS), ("weights", np.float16, SLOTS)])
_IDS = 1 << 16
_SAMPLE = 16_384
_BATCH = 16
"""Fewer queries come from someone who is waiting, and never load Numba."""
_SAVED_SECONDS = 8e-7
"""By the compiled form, for each candidate."""
# Tuned on wiki-concepts, mlqa and lanka-hiru.
_BALANCE_POWER = 0.25
_FLOOR = 0.5
"""Times the usual squared length, added to each text's. One shared term would otherwise make a perfect match."""

type Signatures = NDArray[Any]
"""Records with the fields of SIGNATURE."""


class Spelling:
    """The features in one language's documents, and the share of the documents that hold each."""

    def __init__(self, counts: TermCounts) -> None:
        self.vocabulary, self.of_terms = spellings(counts.terms).own_matrix()
        self.prominence = counts.prominence
        self._of_numbers = column_counts(self.of_terms[np.flatnonzero([term[0] <= "9" for term in counts.terms])]) > 0
        sample = counts.prominence[sample_rows(counts.matrix.shape[0], _SAMPLE)] @ self.of_terms
        self.shares = (column_counts(sample) / (sample.shape[0] + 1)).astype(np.float32)
        self.sample = sample[sample_rows(sample.shape[0], _SAMPLE // 16)]

    def weights(self, other: "Spelling", number_weight: float) -> Floats:
        """High for a feature that is rare in both languages, and about equally so."""
        places = look_up(other.vocabulary, self.vocabulary)
        low, high = np.sort([self.shares, np.where(places >= 0, other.shares[places], 0)], axis=0)
        weights: Floats = -np.log(high + 1e-9) * (low / (high + 1e-9)) ** _BALANCE_POWER
        weights[self._of_numbers] *= number_weight
        return weights


@dataclass(frozen=True)
class Signer:
    """For the texts of one language."""

    vocabulary: Hashes
    weights: Floats
    floor: float

    @classmethod
    def fit(cls, own: Spelling, others: Sequence[tuple[Spelling, float]]) -> Self:
        """Each other language comes with the weight of numbers. A feature weighs what it does where it says most."""
        weights = np.max([own.weights(*other) for other in others], axis=0).astype(np.float32)
        squares = strongest(scale_columns(own.sample, np.square(weights)), SLOTS)[1].sum(axis=1)
        return cls(own.vocabulary[weights > 0], weights[weights > 0], _FLOOR * float(squares.mean()))

    def sign(self, counts: TermCounts) -> Signatures:
        return self._sign(counts.prominence, spellings(counts.terms).matrix(self.vocabulary))

    def sign_all(self, own: Spelling) -> Signatures:
        """The documents that it was fitted on, whose features are at hand."""
        return self._sign(own.prominence, own.of_terms[:, look_up(own.vocabulary, self.vocabulary)])

    def _sign(self, prominence: csr_array, of_terms: csr_array) -> Signatures:
        signatures, of_terms = (
            np.zeros(prominence.shape[0], SIGNATURE),
            scale_columns(of_terms, np.square(self.weights)),
        )

        def fill(rows: slice) -> None:
            columns, squares = strongest(prominence[rows] @ of_terms, SLOTS)
            values = np.sqrt(squares / (squares.sum(axis=1, keepdims=True) + self.floor + 1e-9))
            codes = np.where(values > 0, self.vocabulary[columns], 0)
            signatures["ids"][rows] = codes % np.uint64(_IDS)
            # A sign from the hash makes chance collisions cancel instead of adding up.
            signatures["weights"][rows] = np.where(codes & np.uint64(_IDS), -values, values)

        in_parallel(fill, slices(len(signatures) if len(self.vocabulary) else 0, 1024))
        return signatures


def sketches(signatures: Signatures) -> Floats:
    cells = np.arange(len(signatures))[:, None] * SKETCH_DIMENSIONS + signatures["ids"] % SKETCH_DIMENSIONS
    sums = np.bincount(cells.ravel(), signatures["weights"].ravel(), len(signatures) * SKETCH_DIMENSIONS)
    return sums.astype(np.float32).reshape(-1, SKETCH_DIMENSIONS)


def sketch_errors(queries: Signatures, candidates: Signatures) -> Floats:
    """The exact product of each query with each of its candidates, less that of their sketches."""
    errors = np.empty(candidates.shape, np.float32)
    if len(queries) >= _BATCH and numba_pays(_SAVED_SECONDS * candidates.size):
        from aligner.products import fill_sketch_errors, half_values

        own, others = (np.concatenate([x["ids"], x["weights"].view(np.uint16)], axis=-1) for x in (queries, candidates))
        fill_sketch_errors(sketches(queries), own, others, half_values(), errors)
        return errors
    exact, ids, weights = np.zeros(_IDS, np.float32), candidates["ids"], candidates["weights"].astype(np.float64)
    for row, (own, sketch) in enumerate(zip(queries, sketches(queries), strict=True)):
        np.add.at(exact, own["ids"], own["weights"].astype(np.float32))
        errors[row] = np.vecdot(exact.take(ids[row]) - sketch.take(ids[row] & SKETCH_DIMENSIONS - 1), weights[row])
        exact[own["ids"]] = 0
    return errors
