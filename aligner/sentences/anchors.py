"""Anchors: 1-1 beads, found anywhere in a document, that agree on one order. They tell the aligner where to look."""

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.compiling import kernel

from .beads import Alignment


def ascending(found: Alignment) -> Ints:
    """The likeliest of these beads' subsets that ascends in both texts."""
    beads, weights = found.where(np.lexsort((-found.beads[:, 2], found.beads[:, 0])))
    if not len(beads):
        return beads
    totals, previous = np.zeros(len(beads) + 1), np.full(len(beads), -1)
    _chain(beads[:, 2].copy(), weights, np.full(beads[:, 2].max() + 3, -1), totals, previous)
    chain, before = [int(totals[:-1].argmax())], previous.tolist()
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return beads[chain[::-1]]


@kernel
def _chain(columns: Ints, weights: Floats, tree: Ints, totals: Floats, previous: Ints) -> None:
    """The weight of the heaviest chain that ends in each bead, and its bead before that.

    The beads come sorted by their start in a, and then against their start in b, which is their column. A Fenwick
    tree over the columns holds the last bead of the best chain so far.
    """
    for n in range(len(columns)):
        at = columns[n]
        while at > 0:
            if totals[tree[at]] > totals[previous[n]]:
                previous[n] = tree[at]
            at -= at & -at
        totals[n] = totals[previous[n]] + weights[n]
        at = columns[n] + 1
        while at < len(tree):
            if totals[n] > totals[tree[at]]:
                tree[at] = n
            at += at & -at
