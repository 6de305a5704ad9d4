"""Approximate nearest neighbours for many queries at once: an inverted file whose cells are scanned with BLAS."""

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows, slices
from aligner.parallel import in_parallel

from .dense import closest, nearest
from .k_means import refined
from .top_k import Nearest, best_columns, falling_keys, stacked

_FEWEST_QUERIES, _FEWEST_DOCUMENTS = 8192, 16_384
_ALWAYS_PROBED = 16


def worth_ivf(queries: int, documents: int) -> bool:
    return queries >= _FEWEST_QUERIES and documents >= _FEWEST_DOCUMENTS


def nearest_approximately(queries: Floats, base: Floats, k: int, *, most_probed: int = 64) -> Nearest:
    """Exact unless both sides are large."""
    if not worth_ivf(len(queries), len(base)):
        return nearest(queries, base, k)
    return IvfIndex(base).nearest(queries, k, most_probed)


class IvfIndex:
    """An inverted file: the documents in √n k-means cells, of which a query probes the nearest few."""

    def __init__(self, base: Floats) -> None:
        count = int(len(base) ** 0.5)
        sample = base[sample_rows(len(base), 48 * count)]
        self._base, self._centres = base, refined(sample, sample[sample_rows(len(sample), count)], 5)
        self._members = _by_cell(closest(base, self._centres), count)

    def nearest(self, queries: Floats, k: int, most_probed: int | None = None) -> Nearest:
        """A query visits its nearest cells, twice as many each time, until they bring it next to nothing new."""
        blocks = slices(len(queries), min(16 * len(self._centres), len(queries) // 2 + 1))
        return stacked(in_parallel(lambda block: self._search(queries[block], k, most_probed), blocks))

    def _search(self, queries: Floats, k: int, most_probed: int | None) -> Nearest:
        order = best_columns(queries @ self._centres.T, most_probed or len(self._centres)).rows
        best = Nearest(np.zeros((len(queries), k), np.int64), np.full((len(queries), k), -np.inf, np.float32))
        active, done = np.arange(len(queries)), 0
        while len(active) and done < order.shape[1]:
            cells, done = order[active, done : 2 * done or 1], 2 * done or 1
            gains = self._visit(queries, active, cells, best)
            active = active[(gains > 1 + k // 100) | (done < _ALWAYS_PROBED) | np.isinf(best.scores[active, -1])]
        return best

    def _visit(self, queries: Floats, active: Ints, cells: Ints, best: Nearest) -> Ints:
        """Bring `best` up to date with each query's `cells`. Returns how many of its k are new."""
        k, floors = best.rows.shape[1], best.scores[active, -1]
        found = [(np.repeat(np.arange(len(active)), k), best.rows[active].ravel(), best.scores[active].ravel())]
        for rows, places in zip(self._members, _by_cell(cells, len(self._centres)), strict=True):
            if len(places) and len(rows):
                visitors = places // cells.shape[1]
                products = queries[active[visitors]] @ self._base[rows].T
                better = np.flatnonzero(products > floors[visitors, None])
                found.append((visitors[better // len(rows)], rows[better % len(rows)], products.take(better)))
        owners, rows, scores = map(np.concatenate, zip(*found, strict=True))
        # One sort puts each query's candidates together, best first. Each query has its k old ones at least.
        order, counts = np.argsort((owners << 32) + falling_keys(scores)), np.bincount(owners)
        kept = order[(np.cumsum(counts) - counts)[:, None] + np.arange(k)]
        best.rows[active], best.scores[active] = rows[kept], scores[kept]
        gains: Ints = (kept >= len(active) * k).sum(axis=1)
        return gains


def _by_cell(cells: Ints, count: int) -> list[Ints]:
    """For each cell, the flat places that list it."""
    order = np.argsort(cells, axis=None, kind="stable")
    return np.split(order, np.cumsum(np.bincount(cells.ravel(), minlength=count))[:-1])
