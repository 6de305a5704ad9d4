"""Exact sparse nearest neighbours for many queries: BLAS for the common terms, posting lists for the rest."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from aligner.arrays import Floats, Ints

# A step along a posting list costs about as much as 50 multiplications in BLAS, so a term that more than one in
# seven of the queries and of the documents hold is cheaper as a dense column.
_COMMON = 1 / 50
_BLOCK_SCORES = 2_000_000
_STRIDE = 64


def search(queries: csr_array, postings: csr_array, k: int, skip: Ints) -> tuple[Ints, Floats]:
    """The k best documents of each query, best first, and their scores. A score of zero marks an empty place."""
    count, documents = queries.shape[0], postings.shape[1]
    steps = np.bincount(queries.indices, minlength=queries.shape[1]) * np.diff(postings.indptr)
    is_common = steps > _COMMON * count * documents
    common = np.flatnonzero(is_common)
    common_queries, common_postings = queries[:, common].astype(np.float32), postings[common].astype(np.float32)
    dense = common_postings.toarray()
    query_parts, posting_parts = _parts(queries), _parts(postings)
    skip = skip.astype(np.int64)
    columns, values = np.zeros((count, k), np.int32), np.zeros((count, k), np.float32)
    height = max(32, _BLOCK_SCORES // documents)

    def search_block(start: int) -> None:
        scores = common_queries[start : start + height].toarray() @ dense
        _finish(scores, start, *query_parts, *posting_parts, is_common, skip, columns, values)

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        list(pool.map(search_block, range(0, count, height)))
    return columns, values


def _parts(matrix: csr_array) -> tuple[Floats, Ints, Ints]:
    """Copies of one type, so that Numba compiles once; unsigned, so that it checks for no negative index."""
    return matrix.data.astype(np.float32), matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint64)


@numba.njit(cache=True, nogil=True)
def _finish(
    scores: Floats,
    start: int,
    weights: Floats,
    terms: Ints,
    query_starts: Ints,
    posting_weights: Floats,
    documents: Ints,
    posting_starts: Ints,
    is_common: Ints,
    skip: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    for query in range(start, start + len(scores)):
        row = scores[query - start]
        for place in range(query_starts[query], query_starts[query + 1]):
            term, weight = terms[place], weights[place]
            if not is_common[term]:
                for posting in range(posting_starts[term], posting_starts[term + 1]):
                    row[documents[posting]] += weight * posting_weights[posting]
        if skip[query] >= 0:
            row[skip[query]] = 0
        _keep_largest(row, columns[query], values[query])


@numba.njit(cache=True, nogil=True)
def _keep_largest(row: Floats, columns: Ints, values: Floats) -> None:
    last = len(values) - 1
    for start in range(0, len(row), _STRIDE):
        stretch, floor = row[start : start + _STRIDE], values[last]
        # This loop has no branch and is vectorised; nearly every stretch ends with it.
        above = False
        for offset in range(len(stretch)):
            above |= stretch[offset] > floor
        if not above:
            continue
        for offset in range(len(stretch)):
            value = stretch[offset]
            if value > values[last]:
                place = last
                while place and values[place - 1] < value:
                    values[place], columns[place] = values[place - 1], columns[place - 1]
                    place -= 1
                values[place], columns[place] = value, start + offset
