"""Ridge regression from one language's subword features to the points of its training documents."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, sample_rows, scale_columns, slices, unit_sparse_rows
from aligner.documents.terms.features import damped, idf, subwords, text_vectors
from aligner.neighbours.sparse import dot_products
from aligner.parallel import sparse_dot
from pseudoalign_types import TermCounts

# Tuned on lanka-hiru, libreoffice-help and kyoto.
RIDGE = 2.0
_IDF_POWER = 0.9
_MOST_FEATURES = 1 << 17
_SAMPLE = 16_384


class TfidfFeatures:
    """A language's documents as tf-idf vectors over subwords, made on demand: all of them would be too large."""

    def __init__(self, counts: TermCounts) -> None:
        vocabulary, of_terms = subwords(counts.terms).own_matrix()
        self._counts = counts.matrix
        sample = damped(self._counts[sample_rows(self._counts.shape[0], _SAMPLE)]) @ of_terms
        frequencies = column_counts(sample)
        kept = np.sort(np.argsort(-frequencies, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(frequencies))])
        weights = np.zeros(len(vocabulary), np.float32)
        weights[kept] = idf(frequencies[kept], sample.shape[0]) ** _IDF_POWER
        self.vocabulary, self.idf = vocabulary[kept], weights[kept]
        self._of_terms = scale_columns(of_terms, weights)[:, kept]
        mean = unit_sparse_rows(scale_columns(sample, weights)).sum(axis=0)[kept]
        self.mean = (mean / (np.linalg.norm(mean) + 1e-9)).astype(np.float32)

    def features(self, rows: Ints) -> csr_array:
        return unit_sparse_rows(damped(self._counts[rows]) @ self._of_terms)

    def project(self, rows: Ints, feature_vectors: Floats) -> Floats:
        """`features(rows) @ feature_vectors` up to scale."""
        return text_vectors(self._counts[rows], self._of_terms, feature_vectors)


@dataclass(frozen=True)
class Ridge:
    """The regression in its dual form. What all documents have in common, their mean direction, is projected out."""

    postings: csr_array
    """Features × training documents."""
    mean: Floats
    ridge: float
    inverse: Floats
    """Of the kernel plus the ridge."""

    @classmethod
    def of(cls, language: TfidfFeatures, rows: Ints, ridge: float = RIDGE) -> "Ridge":
        features = language.features(rows)
        postings, along_mean = features.T.tocsr(), features @ language.mean
        kernel = dot_products(features, postings)
        kernel -= np.outer(along_mean, along_mean)
        kernel[np.diag_indices_from(kernel)] += ridge
        return cls(postings, language.mean, ridge, inv(kernel, overwrite_a=True, check_finite=False, assume_a="pos"))

    def coefficients(self, features: csr_array) -> Floats:
        """Each text as a weighted sum of the training documents."""
        kernel = dot_products(features, self.postings)
        kernel -= np.outer(features @ self.mean, self.mean @ self.postings)
        return kernel @ self.inverse

    def fitted(self, targets: Floats) -> Floats:
        """What the regression predicts for its own training documents."""
        return targets - self.ridge * (self.inverse @ targets)

    def feature_vectors(self, targets: Floats) -> Floats:
        vectors = sparse_dot(self.postings, self.inverse @ targets)
        along_mean = self.mean @ vectors
        for rows in slices(len(vectors), 4096):
            vectors[rows] -= np.outer(self.mean[rows], along_mean)
        return vectors
