"""Anchors: 1-1 beads, found anywhere in a document, that agree on one order. They tell the aligner where to look."""

import numpy as np
from numba import njit

from aligner.arrays import Floats, Ints

from .beads import Alignment


def ascending(found: Alignment) -> Ints:
    """The likeliest of these beads' subsets that ascends in both texts."""
    beads, weights = found.where(np.lexsort((-found.beads[:, 2], found.beads[:, 0])))
    return beads[_heaviest_chain(beads, weights, int(beads[:, 2].max()) + 1)] if len(beads) else beads


@njit(cache=True)
def _heaviest_chain(beads: Ints, weights: Floats, columns: int) -> Ints:
    """The beads come sorted by their start in a, and then against their start in b."""
    # A Fenwick tree over the columns holds the last bead of the best chain so far.
    tree, total, previous = np.full(columns + 2, -1), np.zeros(len(beads) + 1), np.full(len(beads), -1)
    for n in range(len(beads)):
        at = beads[n, 2]
        while at > 0:
            if total[tree[at]] > total[previous[n]]:
                previous[n] = tree[at]
            at -= at & -at
        total[n] = total[previous[n]] + weights[n]
        at = beads[n, 2] + 1
        while at < len(tree):
            if total[n] > total[tree[at]]:
                tree[at] = n
            at += at & -at
    chain, n = [], int(total[:-1].argmax())
    while n >= 0:
        chain.append(n)
        n = previous[n]
    return np.array(chain[::-1], np.int64)
