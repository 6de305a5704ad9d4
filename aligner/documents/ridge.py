"""Ridge regression from one language's subword features to the points of its training documents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, sample_rows, scale_columns, slices, unit_sparse_rows
from aligner.parallel import sparse_dot
from pseudoalign_types import TermCounts

from .features import damped, subwords
from .graph import dot_products

RIDGE = 2.0
_IDF_POWER = 0.9
_MOST_FEATURES = 1 << 17
_SAMPLE = 16_384


class Language:
    """A language's documents as tf-idf vectors over subwords, made on demand: all of them would be too large."""

    def __init__(self, counts: TermCounts) -> None:
        features = subwords(counts.terms)
        vocabulary = np.unique(features.hashes)
        of_terms = features.matrix(vocabulary)
        sample = counts.matrix[sample_rows(counts.matrix.shape[0], _SAMPLE)].astype(np.float32) @ of_terms
        frequencies = column_counts(sample)
        kept = np.sort(np.argsort(-frequencies, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(frequencies))])
        self.vocabulary = vocabulary[kept]
        self.idf = (np.log((sample.shape[0] + 1) / (frequencies[kept] + 0.5)) ** _IDF_POWER).astype(np.float32)
        self._counts, self._of_terms = counts.matrix, of_terms[:, kept]
        mean = self._weighted(sample[:, kept]).sum(axis=0)
        self.mean = (mean / (np.linalg.norm(mean) + 1e-9)).astype(np.float32)

    def features(self, rows: Ints) -> csr_array:
        return self._weighted(self._counts[rows].astype(np.float32) @ self._of_terms)

    def _weighted(self, counts: csr_array) -> csr_array:
        return unit_sparse_rows(scale_columns(damped(counts), self.idf))


@dataclass(frozen=True)
class Ridge:
    """The regression in its dual form. What all documents have in common, their mean direction, is projected out."""

    postings: csr_array
    """Features × training documents."""
    mean: Floats
    inverse: Floats
    """Of the kernel plus the ridge."""

    @classmethod
    def of(cls, language: Language, rows: Ints) -> "Ridge":
        features = language.features(rows)
        postings, along_mean = features.T.tocsr(), features @ language.mean
        kernel = dot_products(features, postings)
        kernel -= np.outer(along_mean, along_mean)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        return cls(postings, language.mean, inv(kernel, overwrite_a=True, check_finite=False, assume_a="pos"))

    def coefficients(self, features: csr_array) -> Floats:
        """Each text as a weighted sum of the training documents."""
        kernel = dot_products(features, self.postings)
        kernel -= np.outer(features @ self.mean, self.mean @ self.postings)
        return kernel @ self.inverse

    @cached_property
    def usual_square(self) -> float:
        """The mean squared length of a training document's coefficients on the others."""
        squares = np.vecdot(self.inverse, self.inverse) - np.square(np.diag(self.inverse))
        return RIDGE**2 * float(squares.mean())

    def fitted(self, targets: Floats) -> Floats:
        """What the regression predicts for its own training documents."""
        return targets - RIDGE * (self.inverse @ targets)

    def feature_vectors(self, targets: Floats) -> Floats:
        vectors = sparse_dot(self.postings, self.inverse @ targets)
        along_mean = self.mean @ vectors
        for rows in slices(len(vectors), 4096):
            vectors[rows] -= np.outer(self.mean[rows], along_mean)
        return vectors
