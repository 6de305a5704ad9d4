"""Exact nearest neighbours for many queries: BLAS for the common terms, posting lists for the rest."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, column_counts, slices
from aligner.compiling import kernel, subroutine
from aligner.parallel import in_parallel

# A step along a posting list costs about as much as 50 multiplications in BLAS, so a term that more than one in
# seven of the queries and of the documents hold is cheaper as a dense column.
_COMMON = 1 / 50
_BLOCK_SCORES = 2_000_000
_STRIDE = 64


def compiled_parts(matrix: csr_array) -> tuple[Floats, Ints, Ints]:
    """Copies of one type, so that Numba compiles once; unsigned, so that it checks for no negative index."""
    return matrix.data.astype(np.float32), matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint64)


def scan(queries: csr_array, postings: csr_array, consume: Callable[[slice, Floats], None]) -> None:
    """Hand `consume` each block of rows of `queries @ postings`, dense, from several threads."""
    count, documents = queries.shape[0], postings.shape[1]
    steps = column_counts(queries) * np.diff(postings.indptr)
    is_common = steps > _COMMON * count * documents
    common = np.flatnonzero(is_common)
    common_queries = queries[:, common].astype(np.float32)
    common_postings = postings[common].astype(np.float32).toarray()
    parts = *compiled_parts(queries), *compiled_parts(postings)
    height = max(32, _BLOCK_SCORES // documents)

    def score(rows: slice) -> None:
        scores = common_queries[rows].toarray() @ common_postings
        _add_rare_terms(scores, rows.start, is_common, *parts)
        consume(rows, scores)

    in_parallel(score, slices(count, height))


@kernel
def _add_rare_terms(
    scores: Floats,
    start: int,
    is_common: Bools,
    weights: Floats,
    terms: Ints,
    query_starts: Ints,
    posting_weights: Floats,
    documents: Ints,
    posting_starts: Ints,
) -> None:
    for query in range(start, start + len(scores)):
        row = scores[query - start]
        for place in range(query_starts[query], query_starts[query + 1]):
            term, weight = terms[place], weights[place]
            if not is_common[term]:
                for posting in range(posting_starts[term], posting_starts[term + 1]):
                    row[documents[posting]] += weight * posting_weights[posting]


@kernel
def keep_largest(scores: Floats, first_column: int, columns: Ints, values: Floats) -> None:
    """Merge each row of `scores` into that row of `values`, which is in falling order, and of `columns`."""
    last = values.shape[1] - 1
    for row in range(len(scores)):
        best, where = values[row], columns[row]
        for start in range(0, scores.shape[1], _STRIDE):
            stretch, floor = scores[row, start : start + _STRIDE], best[last]
            # This loop has no branch and is vectorised; nearly every stretch ends with it.
            above = False
            for offset in range(len(stretch)):
                above |= stretch[offset] > floor
            if not above:
                continue
            for offset in range(len(stretch)):
                keep_if_large(stretch[offset], first_column + start + offset, best, where)


@subroutine
def keep_if_large(value: float, column: int, values: Floats, columns: Ints) -> None:
    """Put a value into `values`, which are in falling order, if it beats the last. Of equals, the first stays ahead."""
    place = len(values) - 1
    if value > values[place]:
        while place and values[place - 1] < value:
            values[place], columns[place] = values[place - 1], columns[place - 1]
            place -= 1
        values[place], columns[place] = value, column
