"""Ridge regression from one language's subword features to the points of its training documents."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, sample_rows, scale_columns, slices, unit_sparse_rows
from aligner.parallel import sparse_dot
from pseudoalign_types import TermCounts

from .features import damped, subwords
from .graph import dot_products
from .joint_space import project

RIDGE = 1.5
_MOST_FEATURES = 1 << 17
_SAMPLE = 32_768


class Language:
    """A language's documents as tf-idf vectors over subwords: `counts @ of_terms`, a product too large to keep."""

    def __init__(self, counts: TermCounts) -> None:
        self.counts = damped(counts.matrix)
        features = subwords(counts.terms)
        vocabulary = np.unique(features.hashes)
        of_terms = features.matrix(vocabulary)
        sample = self.counts[sample_rows(self.counts.shape[0], _SAMPLE)] @ of_terms
        frequencies = column_counts(sample)
        kept = np.sort(np.argsort(-frequencies, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(frequencies))])
        weights = np.zeros(len(vocabulary), np.float32)
        weights[kept] = np.log((sample.shape[0] + 1) / (frequencies[kept] + 0.5))
        self.vocabulary, self.idf = vocabulary[kept], weights[kept]
        self.of_terms = scale_columns(of_terms, weights)[:, kept]
        mean = unit_sparse_rows(scale_columns(sample, weights)).sum(axis=0)[kept]
        self.mean = (mean / (np.linalg.norm(mean) + 1e-9)).astype(np.float32)

    def features(self, rows: Ints) -> csr_array:
        return unit_sparse_rows(self.counts[rows] @ self.of_terms)

    def project(self, feature_vectors: Floats) -> Floats:
        return project(self.counts, self.of_terms, feature_vectors)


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

    def fitted(self, targets: Floats) -> Floats:
        """What the regression predicts for its own training documents."""
        return targets - RIDGE * (self.inverse @ targets)

    def held_out(self, targets: Floats) -> Floats:
        """What it would predict for each, up to scale, had that one been left out. No refit is needed for that."""
        return self.fitted(targets) - (1 - RIDGE * np.diag(self.inverse))[:, None] * targets

    def feature_vectors(self, targets: Floats) -> Floats:
        vectors = sparse_dot(self.postings, self.inverse @ targets)
        along_mean = self.mean @ vectors
        for rows in slices(len(vectors), 4096):
            vectors[rows] -= np.outer(self.mean[rows], along_mean)
        return vectors
