"""Nearest neighbours by dot product, a block at a time."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows, slices, unit_rows
from aligner.parallel import in_parallel

_QUERY_BLOCK = 512
_BASE_BLOCK = 32_768
_CELL_SIZE = 512
_PROBED_CELLS = 16


class Nearest(NamedTuple):
    """For each query, rows and their scores, best first. A score of -inf fills a list that is short."""

    rows: Ints
    scores: Floats


def best_columns(scores: Floats, k: int) -> Nearest:
    """The k largest of each row."""
    count, width = scores.shape
    k = min(k, width)
    stride = int((width / max(k, 1)) ** 0.5)
    if stride < 4:
        return _sorted_best(np.broadcast_to(np.arange(width), scores.shape), scores, k)
    # The k largest lie in the k groups with the largest maxima, and a maximum costs far less than a selection.
    groups = width // stride
    maxima = scores[:, : groups * stride].reshape(count, stride, groups).max(axis=1)
    chosen = np.argpartition(maxima, -k, axis=1)[:, None, -k:] + groups * np.arange(stride)[:, None]
    rest = np.broadcast_to(np.arange(groups * stride, width), (count, width - groups * stride))
    columns = np.hstack([chosen.reshape(count, stride * k), rest])
    return _sorted_best(columns, scores.take(columns + width * np.arange(count)[:, None]), k)


def merge(found: list[Nearest], k: int) -> Nearest:
    if len(found) == 1:
        return found[0]
    rows, scores = map(np.hstack, zip(*found, strict=True))
    return _sorted_best(rows, scores, min(k, rows.shape[1]))


def nearest(queries: Floats, base: Floats, k: int) -> Nearest:
    """Exact search."""

    def search(block: slice) -> Nearest:
        found = []
        for part in slices(len(base), _BASE_BLOCK) or [slice(0, 0)]:
            rows, scores = best_columns(queries[block] @ base[part].T, k)
            found.append(Nearest(rows + part.start, scores))
        return merge(found, k)

    blocks = in_parallel(search, slices(len(queries), _QUERY_BLOCK) or [slice(0, 0)])
    return Nearest(*map(np.vstack, zip(*blocks, strict=True)))


def nearest_in_cells(queries: Floats, base: Floats, k: int) -> Nearest:
    """Approximate search when both sides are large: a query meets only the documents of its nearest k-means cells."""
    if min(len(queries), len(base)) <= 2 * _PROBED_CELLS * _CELL_SIZE:
        return nearest(queries, base, k)
    centres = _centres(base, min(len(base) // _CELL_SIZE, int(2 * len(base) ** 0.5)))
    members = _by_cell(nearest(base, centres, 1).rows, len(centres))
    cells = [(rows, base[rows]) for rows in members]

    def search(block: slice) -> Nearest:
        own = queries[block]
        found = Nearest(np.zeros((len(own), k), np.int64), np.full((len(own), k), -np.inf, np.float32))
        visitors = _by_cell(best_columns(own @ centres.T, _PROBED_CELLS).rows, len(centres))
        for (rows, vectors), asking in zip(cells, visitors, strict=True):
            columns, scores = best_columns(own[asking] @ vectors.T, k)
            so_far = Nearest(found.rows[asking], found.scores[asking])
            found.rows[asking], found.scores[asking] = merge([so_far, Nearest(rows[columns], scores)], k)
        return found

    blocks = in_parallel(search, slices(len(queries), 16 * len(centres) + 4096))
    return Nearest(*map(np.vstack, zip(*blocks, strict=True)))


def _centres(vectors: Floats, count: int) -> Floats:
    import faiss

    means = faiss.Kmeans(vectors.shape[1], count, niter=6, spherical=True, seed=0, min_points_per_centroid=1)
    means.train(vectors[sample_rows(len(vectors), 48 * count)])
    return unit_rows(means.centroids)


def _by_cell(cells: Ints, count: int) -> list[Ints]:
    """For each cell, the rows that list it."""
    order = np.argsort(cells, axis=None, kind="stable")
    return np.split(order // cells.shape[1], np.cumsum(np.bincount(cells.ravel(), minlength=count))[:-1])


def _sorted_best(columns: Ints, scores: Floats, k: int) -> Nearest:
    """Of equal scores, the lower column comes first."""
    # Floats order as these integers do, so one fast sort of packed keys does all the work.
    bits = np.ascontiguousarray(scores, np.float32).view(np.int32)
    keys = (~(bits ^ (bits >> 31 & 0x7FFFFFFF))).astype(np.int64) << 32 | columns
    if 0 < 2 * k < keys.shape[1]:
        keys = np.partition(keys, k, axis=1)[:, :k]
    keys = np.sort(keys, axis=1)[:, :k]
    bits = ~(keys >> 32).astype(np.int32)
    return Nearest(keys & 0xFFFFFFFF, (bits ^ (bits >> 31 & 0x7FFFFFFF)).view(np.float32))
