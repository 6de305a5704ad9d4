"""Documents as language models, and each one's nearest neighbours under the multinomial diffusion kernel."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, row_numbers, with_values
from pseudoalign_types import PAIR_MARK, TermCounts

from .nearest import best_columns
from .space import Arrays
from .vocabulary import Hashes, hash_terms, look_up, move_columns

# SciPy does this many steps of a search in the time that it takes to load Numba.
_FEW_STEPS = 20_000_000


def word_counts(counts: TermCounts) -> tuple[Hashes, csr_array]:
    """The sorted hashes of the words in use, and their counts. Character pairs are left out, as in the paper."""
    is_word = np.fromiter((PAIR_MARK not in term for term in counts.terms), np.bool_, len(counts.terms))
    used = is_word & (column_counts(counts.matrix) > 0)
    hashes = hash_terms(counts.terms)
    vocabulary = np.unique(hashes[used])
    return vocabulary, move_columns(counts.matrix, look_up(vocabulary, hashes), len(vocabulary))


def root_models(counts: csr_array) -> csr_array:
    """The square root of each row's maximum-likelihood language model, which is a unit vector."""
    rows = row_numbers(counts)
    return with_values(counts, np.sqrt(counts.data / np.bincount(rows, counts.data, counts.shape[0])[rows]))


def diffusion_kernel(cosines: Floats, time: float = 0.5) -> Floats:
    """Equation 1 of Diaz and Metzler, from the dot products of root language models."""
    affinities: Floats = np.exp(np.square(np.arccos(np.minimum(cosines, 1))) / -time)
    return affinities


def nearest(queries: csr_array, postings: csr_array, k: int, *, skip: Ints | None = None) -> csr_array:
    """Each query's k largest positive dot products, exactly, as a queries × documents matrix.

    `queries` is queries × terms and `postings` is terms × documents. Query i never finds document `skip[i]`.
    A row lists its best first, and of equals the earlier document.
    """
    shape = queries.shape[0], postings.shape[1]
    k = min(k, shape[1])
    if not k or not queries.nnz:
        return csr_array(shape, dtype=np.float32)
    skipped = np.full(shape[0], -1) if skip is None else skip

    def without_skipped(rows: slice, scores: Floats) -> Floats:
        skipping = np.flatnonzero(skipped[rows] >= 0)
        scores[skipping, skipped[rows][skipping]] = 0
        return scores

    if _is_little_work(queries, postings):
        return largest(without_skipped(slice(None), (queries @ postings).toarray()), k)
    from .graph_search import keep_largest, scan

    columns, values = np.zeros((shape[0], k), np.int32), np.zeros((shape[0], k), np.float32)
    scan(
        queries,
        postings,
        lambda rows, block: keep_largest(without_skipped(rows, block), 0, columns[rows], values[rows]),
    )
    return from_lists(columns, values, shape[1])


def dot_products(queries: csr_array, postings: csr_array) -> Floats:
    """`queries @ postings`, dense, for a bounded number of documents."""
    products = np.empty((queries.shape[0], postings.shape[1]), np.float32)
    if _is_little_work(queries, postings):
        products[:] = (queries @ postings).toarray()
    else:
        from .graph_search import scan

        scan(queries, postings, products.__setitem__)
    return products


def _is_little_work(queries: csr_array, postings: csr_array) -> bool:
    steps = (postings.indptr[queries.indices + 1] - postings.indptr[queries.indices]).sum()
    return bool(steps + 2 * queries.shape[0] * postings.shape[1] <= _FEW_STEPS)


def from_lists(columns: Ints, values: Floats, width: int) -> csr_array:
    """A matrix from each row's columns and values, less those that are not positive."""
    found = values > 0
    starts = np.concatenate([[0], np.cumsum(found.sum(axis=1))]).astype(np.int32)
    return csr_array((values[found].astype(np.float32), columns[found].astype(np.int32), starts), (len(values), width))


def largest(scores: Floats, k: int) -> csr_array:
    """The k largest positive values in each row of a dense block, ordered as in `nearest`."""
    return from_lists(*best_columns(scores, k), scores.shape[1])


@dataclass(frozen=True)
class Landmarks:
    """Documents of one language that any text can be compared with."""

    vocabulary: Hashes
    postings: csr_array
    """Root language models as terms × documents, so that a query reads only its own terms from a memory map."""

    @classmethod
    def of(cls, counts: TermCounts) -> Self:
        vocabulary, words = word_counts(counts)
        return cls(vocabulary, root_models(words).T.tocsr())

    def __len__(self) -> int:
        return int(self.postings.shape[1])

    def models(self, counts: TermCounts) -> csr_array:
        """Root language models over the landmarks' vocabulary. Other words still count towards a text's length."""
        hashes, words = word_counts(counts)
        return move_columns(root_models(words), look_up(self.vocabulary, hashes), len(self.vocabulary))

    def affinities(self, models: csr_array, k: int = 25, *, time: float = 0.5, skip: Ints | None = None) -> csr_array:
        """The kernel between each text and its k nearest landmarks, of those that share a word with it."""
        cosines = nearest(models, self.postings, k, skip=skip)
        return with_values(cosines, diffusion_kernel(cosines.data, time))

    def graph(self, k: int = 25, *, time: float = 0.5) -> csr_array:
        """The paper's W: an undirected edge between each landmark and its k nearest others."""
        directed = self.affinities(self.postings.T.tocsr(), k, time=time, skip=np.arange(len(self)))
        return directed.maximum(directed.T)

    def arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {f"{prefix}.vocabulary": self.vocabulary} | sparse_arrays(self.postings, f"{prefix}.postings")

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> Self:
        return cls(arrays[f"{prefix}.vocabulary"], sparse_from_arrays(arrays, f"{prefix}.postings"))


def sparse_arrays(matrix: csr_array, prefix: str) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{part}": np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")}


def sparse_from_arrays(arrays: Arrays, prefix: str) -> csr_array:
    parts = tuple(arrays[f"{prefix}.{part}"] for part in ("data", "indices", "indptr"))
    return csr_array(parts, shape=tuple(arrays[f"{prefix}.shape"].tolist()))
