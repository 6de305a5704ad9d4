"""Average linkage in linear time: only linked groups are compared, and a large group by a few of its members."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aligner.arrays import Floats, Ints, distinct
from aligner.hashes import scrambled
from aligner.neighbours.top_k import places

type Score = Callable[[Ints], Floats]
"""The log odds that each of (m, 2) items belong together."""

_MEMBERS = 8
_PATIENCE = 12
"""After so many rounds a group joins its best match even if that one has a better, so that few rounds are needed."""


def joined(count: int, pairs: Ints) -> Ints:
    """The group of each of `count` items, when each of the (m, 2) pairs is in one."""
    labels: Ints = connected_components(coo_array((np.ones(len(pairs), bool), pairs.T), (count, count)), False)[1]
    return labels


def link(labels: Ints, links: Ints, score: Score) -> Ints:
    """Merge the groups that (m, 2) items link, the best first, while their members' mean log odds are positive.

    `labels` gives each item's group to begin with, below the number of items.
    """
    ends, means = np.zeros((0, 2), labels.dtype), np.zeros(0, np.float32)
    fresh = distinct_pairs(labels[links])
    for turn in range(len(labels)):
        ends, means = np.vstack([ends, fresh]), np.concatenate([means, _Members(labels).between(fresh, score)])
        if not len(good := np.flatnonzero(means > 0)):
            break
        good = good[np.lexsort((_scrambled(pair_keys(ends[good])), -means[good]))]
        wanted_by = np.bincount(np.unique(ends[good], return_index=True)[1] // 2, minlength=len(good))
        merging = ends[good[wanted_by >= (2 if turn < _PATIENCE else 1)]]
        moved, changed = joined(len(labels), merging), np.isin(ends, merging).any(axis=1)
        labels, fresh = moved[labels], distinct_pairs(moved[ends[changed]])
        ends, means = moved[ends[~changed]], means[~changed]
    return labels


def belonging(labels: Ints, items: Ints, score: Score) -> Floats:
    """Each item's mean log odds with the others of its group, or NaN if there are none."""
    owners, others = _Members(labels).of(labels[items])
    kept = others != items[owners]
    return _means(owners[kept], score(np.column_stack([items[owners], others])[kept]), len(items))


def distinct_pairs(pairs: Ints) -> Ints:
    """Each pair of two different items once, the lower first."""
    keys = distinct(pair_keys(pairs[pairs[:, 0] != pairs[:, 1]]))
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def pair_keys(pairs: Ints) -> Ints:
    """One number for each pair, whichever item comes first."""
    keys: Ints = pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1)
    return keys


class _Members:
    """Up to `_MEMBERS` items of each group, chosen at random."""

    def __init__(self, labels: Ints) -> None:
        chosen = np.flatnonzero(places(labels, _scrambled(np.arange(len(labels)))) < _MEMBERS)
        self._items = chosen[np.argsort(labels[chosen], kind="stable")]
        self._sizes = np.bincount(labels[chosen], minlength=len(labels))
        self._starts = np.cumsum(self._sizes) - self._sizes

    def of(self, groups: Ints) -> tuple[Ints, Ints]:
        """For each member: the place of its group in `groups`, and the item."""
        sizes = self._sizes[groups]
        owners = np.repeat(np.arange(len(groups)), sizes)
        return owners, self._items[np.arange(len(owners)) + (self._starts[groups] - np.cumsum(sizes) + sizes)[owners]]

    def between(self, ends: Ints, score: Score) -> Floats:
        owners, left = self.of(ends[:, 0])
        lefts, right = self.of(ends[owners, 1])
        return _means(owners[lefts], score(np.column_stack([left[lefts], right])), len(ends))


def _means(owners: Ints, values: Floats, count: int) -> Floats:
    sizes = np.bincount(owners, minlength=count)
    return (np.bincount(owners, values, count) / np.where(sizes, sizes, np.nan)).astype(np.float32)


def _scrambled(numbers: Ints) -> Ints:
    """A repeatable random order. Among equals, such as copies, many pairs then choose each other at once."""
    return (scrambled(numbers) >> np.uint64(33)).astype(np.int64)
