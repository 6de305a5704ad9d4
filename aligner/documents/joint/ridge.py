"""Ridge regression from one language's subword features to the points of its training documents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, sample_rows, scale_columns, slices, unit_sparse_rows
from aligner.documents.terms.features import idf, subwords, term_weights, text_vectors
from aligner.neighbours.sparse import dot_products
from aligner.parallel import sparse_dot
from pseudoalign_types import TermCounts

# Tuned on wiki-concepts and lanka-hiru.
RIDGE = 1.5
_IDF_POWER = 0.75
_MOST_FEATURES = 1 << 17
_SAMPLE = 16_384
_SKETCH = 256


class TfidfFeatures:
    """A language's documents as tf-idf vectors over subwords, made on demand: all of them would be too large."""

    def __init__(self, counts: TermCounts) -> None:
        vocabulary, of_terms = subwords(counts.terms).own_matrix()
        self._prominence = counts.prominence
        sample = term_weights(self._prominence[sample_rows(self._prominence.shape[0], _SAMPLE)]) @ of_terms
        frequencies = column_counts(sample)
        kept = np.sort(np.argsort(-frequencies, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(frequencies))])
        weights = np.zeros(len(vocabulary), np.float32)
        weights[kept] = idf(frequencies[kept], sample.shape[0]) ** _IDF_POWER
        self.vocabulary, self.idf = vocabulary[kept], weights[kept]
        self._of_terms = scale_columns(of_terms, weights)[:, kept]
        mean = unit_sparse_rows(scale_columns(sample, weights)).sum(axis=0)[kept]
        self.mean = (mean / (np.linalg.norm(mean) + 1e-9)).astype(np.float32)

    def __len__(self) -> int:
        return int(self._prominence.shape[0])

    def features(self, rows: Ints) -> csr_array:
        return unit_sparse_rows(term_weights(self._prominence[rows]) @ self._of_terms)

    def kernel(self, features: csr_array, postings: csr_array) -> Floats:
        """Some texts × the documents of `postings`, with what all documents have in common projected out."""
        kernel, along_mean = dot_products(features, postings), self.mean @ postings
        for row, own in zip(kernel, features @ self.mean, strict=True):
            row -= own * along_mean
        return kernel

    def sketches(self) -> NDArray[np.int8]:
        """Documents × `_SKETCH`: a random projection of their features, less the mean direction."""
        signs = np.where(self.vocabulary & np.uint64(_SKETCH), -1, 1).astype(np.float32)
        hashed = csr_array(
            (signs, (self.vocabulary % np.uint64(_SKETCH)).astype(np.int32), np.arange(len(signs) + 1)),
            (len(signs), _SKETCH),
        )
        of_terms, mean = self._of_terms @ hashed, self.mean @ hashed

        def sketch(rows: slice) -> NDArray[np.int8]:
            sums = (term_weights(self._prominence[rows]) @ of_terms).toarray()
            sums -= np.outer(sums @ mean / (mean @ mean + 1e-9), mean)
            sums *= 127 / np.abs(sums).max(axis=1, keepdims=True, initial=1e-9)
            return np.asarray(np.rint(sums), np.int8)

        return np.vstack([sketch(rows) for rows in slices(self._prominence.shape[0], 8192)])

    def project(self, rows: Ints, feature_vectors: Floats) -> Floats:
        """`features(rows) @ feature_vectors` up to scale."""
        return text_vectors(self._prominence[rows], self._of_terms, feature_vectors)


def ridge_inverse(kernel: Floats, ridge: float | Floats = RIDGE) -> Floats:
    """Uses up the square `kernel`."""
    kernel[np.diag_indices_from(kernel)] += ridge
    inverse: Floats = inv(kernel, overwrite_a=True, check_finite=False, assume_a="pos")
    return inverse


@dataclass(frozen=True)
class Ridge:
    """The regression in its dual form."""

    postings: csr_array
    """Features × training documents."""
    mean: Floats
    ridge: Floats
    """For each training document, as a column."""
    inverse: Floats
    """Of the kernel plus the ridge."""

    @classmethod
    def of(cls, language: TfidfFeatures, rows: Ints, ridge: float | Floats = RIDGE) -> "Ridge":
        features = language.features(rows)
        postings = features.T.tocsr()
        inverse = ridge_inverse(language.kernel(features, postings), ridge)
        return cls(postings, language.mean, np.full(len(rows), ridge, np.float32)[:, None], inverse)

    def fitted(self, targets: Floats) -> Floats:
        """What the regression predicts for its own training documents."""
        return targets - self.ridge * (self.inverse @ targets)

    def held_out(self) -> Floats:
        """Each training document as a weighted sum of the others, up to scale."""
        weights = -self.inverse
        np.fill_diagonal(weights, 0)
        return weights

    def feature_vectors(self, targets: Floats) -> Floats:
        vectors = sparse_dot(self.postings, self.inverse @ targets)
        along_mean = self.mean @ vectors
        for rows in slices(len(vectors), 4096):
            vectors[rows] -= np.outer(self.mean[rows], along_mean)
        return vectors
