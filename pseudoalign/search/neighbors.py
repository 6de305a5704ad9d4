"""The ranking of one whole language against others."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from aligner.arrays import Ints, slices
from indexer.reading.languages import fold_language
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY, Filter, Progress, PseudoalignError

from .filters import Selection
from .ranking import Queries, depth_for, rank
from .sources import BulkSource, EmbeddedSource, filter_for

_log = logging.getLogger(__name__)


class Neighbor(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    rank: int
    score: float


type Columns = list[list[Any]]
"""Some rows, as a list for each field."""

# Several times as fast as `Neighbor._make`, which tells when there are millions.
_neighbor = partial(tuple.__new__, Neighbor)
_ROWS_AT_ONCE = 4096


class Neighbors(Iterator[Neighbor]):
    """Rows that are made as they are read: one by one, or else as `blocks`, which is quicker."""

    def __init__(self, blocks: Iterator[Columns]) -> None:
        self.blocks = blocks
        self._rows = chain.from_iterable(map(_neighbor, zip(*block, strict=True)) for block in blocks)

    def __iter__(self) -> Iterator[Neighbor]:
        return self._rows

    def __next__(self) -> Neighbor:
        return next(self._rows)


def neighbors(snapshot: Snapshot, lang: str, wanted: Selection, k: int, progress: Progress) -> Neighbors:
    source = EmbeddedSource(snapshot)
    shelf = source.shelf(fold_language(lang))
    depth_for(k)
    return neighbors_of(
        snapshot, shelf.lang, np.arange(len(shelf)), wanted, filter_for(source, shelf.lang, wanted), k, progress
    )


def neighbors_of(
    snapshot: Snapshot, lang: str, rows: Ints, wanted: Selection, filter: Filter, k: int, progress: Progress
) -> Neighbors:
    return Neighbors(_blocks(snapshot, lang, rows, wanted, filter, k, progress))


def _blocks(
    snapshot: Snapshot, lang: str, rows: Ints, wanted: Selection, filter: Filter, k: int, progress: Progress
) -> Iterator[Columns]:
    source = BulkSource(snapshot, len(rows))
    shelf, done, empty = source.shelf(lang), 0, 0
    if lang in filter.langs:
        raise PseudoalignError(f"neighbors ranks other languages than {lang}. Within one, use `search --like`.")
    groups = np.array_split(rows, 1 + len(rows) // 16_384)
    if wanted.within is not None:
        rows = rows[np.argsort(shelf.days[rows], kind="stable")]
        if undated := np.count_nonzero(shelf.days[rows] == NO_DAY):
            _log.warning("--within skips %s of the documents in %s, which have no date.", f"{undated:,}", lang)
        rows = rows[undated:]
        groups = np.split(rows, np.flatnonzero(np.diff(shelf.days[rows])) + 1) if len(rows) else []
    for group in groups:
        embedded, ids = shelf.embedded(group), np.array(shelf.ids(group), object)
        empty += int(np.count_nonzero(embedded.profiles["length"] == 0))
        around = wanted.around(filter, int(shelf.days[group[0]]))
        for hits in rank(source, Queries(lang, embedded, shelf.days[group]), around, k):
            for some in slices(len(hits.queries), _ROWS_AT_ONCE):
                found = hits.labels[:2].take(hits.documents[some], axis=1)
                columns = ids[hits.queries[some]], *found, hits.ranks[some], hits.scores[some]
                yield [[lang] * found.shape[1], *(column.tolist() for column in columns)]
        progress("Ranking", done := done + len(group), len(rows))
    if empty:
        _log.warning("No neighbours for %s of the documents in %s, which have no known word.", f"{empty:,}", lang)
