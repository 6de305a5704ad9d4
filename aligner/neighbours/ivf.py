"""Approximate nearest neighbours for many queries at once: an inverted file whose cells are scanned with BLAS."""

import math

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows, slices
from aligner.parallel import CORES, in_parallel

from .dense import closest, nearest
from .k_means import refined
from .top_k import Nearest

_FEWEST_QUERIES, _FEWEST_DOCUMENTS = 8192, 16_384
_FIRST_PROBED = 8
_VISITS_AT_ONCE, _VISITORS_AT_ONCE = 1 << 22, 1024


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
        self._rows, self._starts = _by_cell(closest(base, self._centres), count)

    def nearest(self, queries: Floats, k: int, most_probed: int | None = None) -> Nearest:
        """A query visits its nearest cells, twice as many each time, until they bring it next to nothing new."""
        best = Nearest(np.zeros((len(queries), k), np.int32), np.full((len(queries), k), -np.inf, np.float32))
        probed = min(most_probed or len(self._centres), len(self._centres))

        def search(block: slice) -> None:
            self._search(queries[block], probed, Nearest(best.rows[block], best.scores[block]))

        # A block reads every cell once in each round, so the larger the better.
        count = CORES * math.ceil(len(queries) * probed / _VISITS_AT_ONCE / CORES)
        in_parallel(search, slices(len(queries), len(queries) // max(count, 1) + 1))
        return Nearest(self._rows[best.rows], best.scores)

    def _search(self, queries: Floats, probed: int, best: Nearest) -> None:
        """Fill `best` with places in `_rows`."""
        order, k = nearest(queries, self._centres, probed).rows, best.rows.shape[1]
        active, done = np.arange(len(queries)), 0
        while len(active) and done < probed:
            until = 2 * done or _FIRST_PROBED
            # The last score passes this one once more than 1 + k // 100 of the list are new.
            bar = best.scores[active, max(k - 2 - k // 100, 0)]
            self._visit(queries, active, order[active, done:until], best)
            active, done = active[(best.scores[active, -1] > bar) | np.isinf(bar)], until

    def _visit(self, queries: Floats, active: Ints, cells: Ints, best: Nearest) -> None:
        """Bring `best` up to date with each active query's `cells`."""
        from .compiled import keep_largest

        places, starts = _by_cell(cells, len(self._centres))
        for cell in np.flatnonzero(np.diff(starts)):
            members = self._base[self._rows[self._starts[cell] : self._starts[cell + 1]]]
            visitors = active[places[starts[cell] : starts[cell + 1]] // cells.shape[1]]
            for part in slices(len(visitors), _VISITORS_AT_ONCE):
                some = visitors[part]
                rows, scores = best.rows[some], best.scores[some]
                keep_largest(queries[some] @ members.T, self._starts[cell], rows, scores)
                best.rows[some], best.scores[some] = rows, scores


def _by_cell(cells: Ints, count: int) -> tuple[Ints, Ints]:
    """The flat places in the order of their cells, and where each cell starts among them."""
    narrow = cells.ravel().astype(np.min_scalar_type(count))  # NumPy sorts 16 bits by radix.
    return np.argsort(narrow, kind="stable"), np.append(0, np.cumsum(np.bincount(narrow, minlength=count)))
