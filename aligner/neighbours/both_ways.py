"""The exact nearest neighbours of two sets of vectors in each other, from one product."""

import numpy as np

from aligner.arrays import Floats, slices
from aligner.parallel import in_parallel

from .top_k import Nearest, best_columns, merge, stacked

_STRIP = 16_000_000
"""How many products are held at once."""
_BLOCK = 256


def nearest_both_ways(a: Floats, b: Floats, k: int) -> tuple[Nearest, Nearest]:
    """For each of `a` its nearest in `b`, and the reverse. Neither may be empty."""
    forward, backward = [], list[Nearest]()
    for strip in slices(len(a), max(_STRIP // len(b), 2 * _BLOCK)):
        of_a, of_b = _in_each_other(a[strip], b, k)
        forward.append(of_a)
        backward = [merge([*backward, Nearest(of_b.rows + strip.start, of_b.scores)], k)]
    return stacked(forward), backward[0]


def _in_each_other(a: Floats, b: Floats, k: int) -> tuple[Nearest, Nearest]:
    products = np.empty((len(a), len(b)), np.float32)

    def across(rows: slice) -> Nearest:
        return best_columns(np.matmul(a[rows], b.T, out=products[rows]), k)

    def down(columns: slice) -> Nearest:
        return best_columns(np.ascontiguousarray(np.ascontiguousarray(products[:, columns]).T), k)

    return stacked(in_parallel(across, slices(len(a), _BLOCK))), stacked(in_parallel(down, slices(len(b), _BLOCK)))
