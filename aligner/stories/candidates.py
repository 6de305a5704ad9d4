"""The documents that may be of a document's story: its nearest in each language, within reach of its date."""

from collections.abc import Iterator

import numpy as np

from aligner.arrays import Floats, Ints, slices
from aligner.neighbours.dense import nearest
from aligner.neighbours.ivf import nearest_approximately, worth_ivf
from aligner.neighbours.top_k import Nearest, merge
from aligner.parallel import in_parallel
from pseudoalign_types import NO_DAY

from .archive import Archive

_NEAREST = 8
_CELLS = 16
_QUERIES, _DOCUMENTS = 256, 32_768


def candidates(archive: Archive, asking: Ints, among: Ints, reach: int | None) -> tuple[Ints, Floats]:
    """(m, 2) numbers with one of `asking` first, and the products of their vectors. Both arguments rise."""

    def search(task: tuple[Ints, Ints]) -> list[tuple[Ints, Floats]]:
        found = []
        for base in filter(len, archive.by_language(task[1])):
            for queries in archive.by_language(task[0]) if len(task[0]) > _DOCUMENTS else task[:1]:
                if len(queries):
                    rows, products = _nearest(archive, queries, base)
                    pairs = np.column_stack([np.repeat(queries, rows.shape[1]), base[rows].ravel()]).astype(np.int32)
                    kept = (pairs[:, 0] != pairs[:, 1]) & np.isfinite(products.ravel())
                    found.append((pairs[kept], products.ravel()[kept]))
        return found

    dated_asking, dated = (some[archive.days[some] != NO_DAY] if reach else some[:0] for some in (asking, among))
    parts: list[tuple[Ints, Floats]] = [(np.zeros((0, 2), np.int32), np.zeros(0, np.float32))]
    for found in in_parallel(search, list(_windows(archive.days, dated_asking, dated, reach or 0))):
        parts += found
    if len(dated_asking) < len(asking):
        parts += search((np.setdiff1d(asking, dated_asking, assume_unique=True), among))
    if len(dated) < len(among):
        parts += search((dated_asking, np.setdiff1d(among, dated, assume_unique=True)))
    pairs, products = map(np.concatenate, zip(*parts, strict=True))
    return pairs, products


def _windows(days: Ints, asking: Ints, among: Ints, reach: int) -> Iterator[tuple[Ints, Ints]]:
    """The askers of a few whole days at a time, each with the documents within reach of those days."""
    if not len(asking):
        return
    among = among[(days[among] >= days[asking].min() - reach) & (days[among] <= days[asking].max() + reach)]
    asking, among = (some[np.argsort(days[some], kind="stable")] for some in (asking, among))
    own, theirs, start = days[asking], days[among], 0
    while start < len(asking):
        last = min(own[min(start + _QUERIES, len(own)) - 1], own[start] + 2 * reach)
        stop = int(np.searchsorted(own, last, side="right"))
        first_near, last_near = np.searchsorted(theirs, [own[start] - reach, own[stop - 1] + reach + 1])
        yield np.sort(asking[start:stop]), np.sort(among[first_near:last_near])
        start = stop


def _nearest(archive: Archive, queries: Ints, base: Ints) -> Nearest:
    vectors = archive.vectors(queries)
    if worth_ivf(len(queries), len(base)):
        return nearest_approximately(vectors, archive.vectors(base), _NEAREST, most_probed=_CELLS)
    found = [
        (part.start, nearest(vectors, archive.vectors(base[part]), _NEAREST)) for part in slices(len(base), _DOCUMENTS)
    ]
    return merge([Nearest(start + rows, products) for start, (rows, products) in found], _NEAREST)
