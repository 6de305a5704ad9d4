"""Nearest neighbours by dot product, a block at a time."""

import numpy as np

from aligner.arrays import Bools, Floats, Ints, slices
from aligner.parallel import in_parallel

from .top_k import Nearest, best_columns, merge, stacked

_QUERY_BLOCK = 256
_BASE_BLOCK = 65_536
# Copying a row out takes as long as this many products with it.
_COPYING = 8


def nearest(queries: Floats, base: Floats, k: int, allowed: Bools | None = None) -> Nearest:
    """Exact search of queries × d in documents × d, among the rows of `base` that are `allowed`."""
    if allowed is not None and np.count_nonzero(allowed) * (1 + _COPYING / max(len(queries), 1)) < len(base):
        rows = np.flatnonzero(allowed)
        columns, scores = nearest(queries, base[rows], k)
        return Nearest(rows[columns], scores)
    barred = np.zeros(0, np.intp) if allowed is None else np.flatnonzero(~allowed)

    def search(block: slice) -> Nearest:
        found = []
        for part in slices(len(base), _BASE_BLOCK) or [slice(0, 0)]:
            products = queries[block] @ base[part].T
            products[:, barred[(barred >= part.start) & (barred < part.stop)] - part.start] = -np.inf
            rows, scores = best_columns(products, k)
            found.append(Nearest(rows + part.start, scores))
        return merge(found, k)

    return stacked(in_parallel(search, slices(len(queries), _QUERY_BLOCK) or [slice(0, 0)]))


def closest(queries: Floats, base: Floats) -> Ints:
    return nearest(queries, base, 1).rows[:, 0]
