"""`pairs --marked`: the marks, with their verdicts."""

from typing import NamedTuple

import numpy as np

from pseudoalign.pairs.listing import language_pairs, passing_pairs
from pseudoalign.search.filters import Selection
from pseudoalign.store.snapshot import Snapshot


class Mark(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    right: bool
    title_a: str | None
    title_b: str | None


def list_marks(snapshot: Snapshot, lang: str | None, wanted: Selection) -> list[Mark]:
    """For each two languages, the oldest first. It needs no model."""
    listed: list[Mark] = []
    for a, b in language_pairs(list(snapshot.shelves), snapshot.shelf, lang, wanted):
        rows, right = snapshot.marked_rows(*sorted((a, b)))
        rows, shelves = rows[:, :: 1 if a < b else -1], (snapshot.shelves[a], snapshot.shelves[b])
        kept = np.flatnonzero(passing_pairs(shelves, rows, wanted))
        (shelf_a, shelf_b), (rows_a, rows_b) = shelves, rows[kept].T
        keys = [a] * len(kept), shelf_a.ids(rows_a), [b] * len(kept), shelf_b.ids(rows_b)
        listed += map(Mark, *keys, right[kept].tolist(), shelf_a.titles(rows_a), shelf_b.titles(rows_b))
    return listed
