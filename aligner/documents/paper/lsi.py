"""Cross-language latent semantic indexing: the SVD of the known pairs, each read as one bilingual document."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from aligner.arrays import Floats, column_counts, scale_columns, unit_rows, unit_sparse_rows
from aligner.documents.graph import word_counts
from aligner.documents.space import Collection, Pairings
from aligner.documents.terms.features import damped, idf
from aligner.documents.terms.vocabulary import known_counts, move_columns
from aligner.hashes import Hashes, look_up
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .known_groups import Halves, group_documents, known_halves
from .options import DIMENSIONS, MOST_DOCUMENTS, LsiOptions

_MOST_TERMS = 200_000
_DENSE_PAIRS = 2000


@dataclass(frozen=True)
class LsiSpace:
    languages: tuple[str, ...]
    vocabulary: Hashes
    """One for all languages: a name or number that two of them share is one term."""
    term_vectors: Floats
    """The singular vectors, times each term's idf."""

    def embed(self, lang: str, collection: Collection) -> Floats:
        return unit_rows(damped(known_counts(self.vocabulary, collection.counts)) @ self.term_vectors)


def fit_lsi(
    collections: Mapping[str, Collection], links: Pairings, options: LsiOptions, progress: Progress = no_progress
) -> LsiSpace:
    progress("Decomposing the known pairs", 0, 1)
    groups = group_documents(collections, links, "lsi")
    fit = partial(_decompose, dimensions=options.dimensions or DIMENSIONS)
    space = fit(known_halves(collections, groups, groups.known, MOST_DOCUMENTS, fit))
    progress("Decomposing the known pairs", 1, 1)
    return space


def _decompose(halves: Halves, dimensions: int) -> LsiSpace:
    sides = [word_counts(counts) for counts in halves.values()]
    vocabulary = np.unique(np.concatenate([hashes for hashes, _ in sides]))
    if not len(vocabulary):
        raise PseudoalignError("The known pairs hold no words, so the lsi method has nothing to learn from.")
    pairs: csr_array = sum(move_columns(words, look_up(vocabulary, hashes), len(vocabulary)) for hashes, words in sides)
    frequencies = column_counts(pairs)
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:_MOST_TERMS])
    weights = idf(frequencies[kept], pairs.shape[0], smoothing=0).astype(np.float32)
    weighted = unit_sparse_rows(scale_columns(damped(pairs[:, kept]), weights))
    term_vectors = _right_singular_vectors(weighted, min(dimensions, *weighted.shape))
    return LsiSpace(tuple(halves), vocabulary[kept], np.ascontiguousarray(term_vectors * weights[:, None]))


def _right_singular_vectors(matrix: csr_array, count: int) -> Floats:
    """As columns, less any whose singular value is only rounding error."""
    rows = matrix.shape[0]
    if rows <= _DENSE_PAIRS or count >= min(matrix.shape):
        squares, left = eigh((matrix @ matrix.T).toarray().astype(float), subset_by_index=(rows - count, rows - 1))
    else:
        left, values, _ = svds(matrix, count, return_singular_vectors="u", rng=0)
        squares = values**2
    real = squares > 1e-6 * squares.max()
    right: Floats = matrix.T @ (left[:, real] / np.sqrt(squares[real])).astype(np.float32)
    return right
