"""Nearest neighbours of sparse rows, through posting lists."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints

from .top_k import best_columns

# SciPy does this many steps of a search in the time that it takes to load Numba.
_FEW_STEPS = 20_000_000


def nearest_sparse(queries: csr_array, postings: csr_array, k: int, *, skip: Ints | None = None) -> csr_array:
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
    from .compiled import keep_largest, scan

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
        from .compiled import scan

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
    """The k largest positive values in each row of a dense block, ordered as in `nearest_sparse`."""
    return from_lists(*best_columns(scores, k), scores.shape[1])
