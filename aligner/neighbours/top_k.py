"""The k largest values of each row, dense or sparse. `compiled.py` has the form for Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, row_numbers


class Nearest(NamedTuple):
    """Two arrays of queries × k: rows and their scores, best first. A score of -inf fills a list that is short."""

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


def stacked(blocks: list[Nearest]) -> Nearest:
    return Nearest(*map(np.vstack, zip(*blocks, strict=True)))


def _falling_keys(scores: Floats) -> Ints:
    """Integers in the range of int32 that rise as the scores fall. Packed with an index, they sort very fast."""
    bits = np.ascontiguousarray(scores, np.float32).view(np.int32)
    return (~(bits ^ (bits >> 31 & 0x7FFFFFFF))).astype(np.int64)


def _sorted_best(columns: Ints, scores: Floats, k: int) -> Nearest:
    keys = _falling_keys(scores) << 32 | columns
    if 0 < 2 * k < keys.shape[1]:
        keys = np.partition(keys, k, axis=1)[:, :k]
    keys = np.sort(keys, axis=1)[:, :k]
    bits = ~(keys >> 32).astype(np.int32)
    return Nearest(keys & 0xFFFFFFFF, (bits ^ (bits >> 31 & 0x7FFFFFFF)).view(np.float32))


def strongest(matrix: csr_array, slots: int) -> tuple[NDArray[np.int64], Floats]:
    """Rows × `slots`: the columns and values of each row's largest entries, padded with zeros.

    Values are rounded to float16, and none may be negative. There may be 2**24 columns and 2**23 rows.
    """
    # One sort of packed keys: the row, then the value in falling order, then the column.
    rows = row_numbers(matrix).astype(np.int64)
    values = np.minimum(matrix.data, 60_000).astype(np.float16).view(np.uint16)
    keys = np.sort(rows << 40 | (~values).astype(np.int64) << 24 | matrix.indices)
    ranks = np.arange(len(keys)) - matrix.indptr[rows]
    kept = ranks < slots
    columns, weights = np.zeros((matrix.shape[0], slots), np.int64), np.zeros((matrix.shape[0], slots), np.float32)
    columns[rows[kept], ranks[kept]] = keys[kept] & (1 << 24) - 1
    weights[rows[kept], ranks[kept]] = (~(keys[kept] >> 24).astype(np.uint16)).view(np.float16)
    return columns, weights


def places(groups: Ints, *keys: Floats | Ints) -> Ints:
    """Each item's place within its group, from 0, by the first key, highest first. Later keys break ties."""
    order = np.lexsort((*(-key for key in reversed(keys)), groups))
    found = np.empty(len(groups), np.int64)
    found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return found
