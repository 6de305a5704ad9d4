"""Ids that last: when things are grouped again, each group takes over the id of the old one that it continues."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, first_of_both

NO_ID = -1


class Renamed(NamedTuple):
    ids: Ints
    """By group."""
    merged: Ints
    """(m, 2): each old id that no group took, and the id of the group that holds most of its items."""


def lasting_ids(groups: Ints, old: Ints, next_id: int, weights: Floats | None = None) -> Renamed:
    """For each item: its group, counted from 0, its old id or `NO_ID`, and its say. New ids start at `next_id`.

    The largest overlap goes first, and of equals the older id.
    """
    had = np.flatnonzero(old != NO_ID)
    keys, which = np.unique(old[had].astype(np.int64) << 32 | groups[had], return_inverse=True)
    keys = keys[np.argsort(-np.bincount(which, None if weights is None else weights[had]), kind="stable")]
    left = overlaps = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    ids = np.full(groups.max(initial=-1) + 1, NO_ID)
    while len(left):
        taken = left[first_of_both(left)]
        ids[taken[:, 1]] = taken[:, 0]
        left = left[~np.isin(left[:, 0], taken[:, 0]) & (ids[left[:, 1]] == NO_ID)]
    ids[ids == NO_ID] = next_id + np.arange(np.count_nonzero(ids == NO_ID))
    largest = overlaps[np.unique(overlaps[:, 0], return_index=True)[1]]
    lost = largest[~np.isin(largest[:, 0], ids)]
    return Renamed(ids, np.column_stack([lost[:, 0], ids[lost[:, 1]]]))
