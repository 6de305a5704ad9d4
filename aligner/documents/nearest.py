"""Nearest neighbours by dot product, a block at a time."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints, slices
from aligner.parallel import in_parallel

_QUERY_BLOCK = 256
_BASE_BLOCK = 65_536
# Copying a row out takes as long as this many products with it.
_COPYING = 8


class Nearest(NamedTuple):
    """For each query, rows and their scores, best first. A score of -inf fills a list that is short."""

    rows: Ints
    scores: Floats


def best_columns(scores: Floats, k: int) -> Nearest:
    """The k largest of each row. Of equal scores, the lower column comes first."""
    count, width = scores.shape
    k = min(k, width)
    stride = int((width / max(k, 1)) ** 0.5)
    if stride < 4 or not k:
        return _sorted_best(np.arange(width), scores, k)
    # The k largest lie in the k groups with the largest maxima, and a maximum costs far less than a selection.
    groups = width // stride
    maxima = scores[:, : groups * stride].reshape(count, stride, groups).max(axis=1)
    chosen = np.argpartition(maxima, -k, axis=1)[:, None, -k:] + groups * np.arange(stride)[:, None]
    rest = np.broadcast_to(np.arange(groups * stride, width), (count, width - groups * stride))
    columns = np.hstack([chosen.reshape(count, stride * k), rest])
    best = _sorted_best(columns, scores.take(columns + width * np.arange(count)[:, None]), k)
    # A group that was passed over may hold an equal of the last score, in a lower column.
    if len(tied := np.flatnonzero(np.count_nonzero(maxima >= best.scores[:, -1:], axis=1) > k)):
        best.rows[tied], best.scores[tied] = _sorted_best(np.arange(width), scores[tied], k)
    return best


def merge(found: list[Nearest], k: int) -> Nearest:
    if len(found) == 1:
        return found[0]
    rows, scores = map(np.hstack, zip(*found, strict=True))
    return _sorted_best(rows, scores, min(k, rows.shape[1]))


def nearest(queries: Floats, base: Floats, k: int, allowed: Bools | None = None) -> Nearest:
    """Exact search, among the rows of `base` that are `allowed`."""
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


def stacked(blocks: list[Nearest]) -> Nearest:
    return Nearest(*map(np.vstack, zip(*blocks, strict=True)))


def falling_keys(scores: Floats) -> Ints:
    """Integers in the range of int32 that rise as the scores fall. Packed with an index, they sort very fast."""
    bits = np.ascontiguousarray(scores, np.float32).view(np.int32)
    return (~(bits ^ (bits >> 31 & 0x7FFFFFFF))).astype(np.int64)


def _sorted_best(columns: Ints, scores: Floats, k: int) -> Nearest:
    keys = falling_keys(scores) << 32 | columns
    if 0 < 2 * k < keys.shape[1]:
        keys = np.partition(keys, k, axis=1)[:, :k]
    keys = np.sort(keys, axis=1)[:, :k]
    bits = ~(keys >> 32).astype(np.int32)
    return Nearest(keys & 0xFFFFFFFF, (bits ^ (bits >> 31 & 0x7FFFFFFF)).view(np.float32))
