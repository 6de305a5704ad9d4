"""`pairs`: the one-to-one pairs of counterparts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Ints
from aligner.documents.matching.matches import CONFIDENT
from indexer.reading.languages import fold_language
from pseudoalign.search.explaining import Explanation, explain
from pseudoalign.search.filters import Selection, passing_rows
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY, Filter, PseudoalignError

from .table import PairTables

_log = logging.getLogger(__name__)


class Pair(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    confidence: float
    """The probability that the two are counterparts."""
    known: bool
    """Given to `align`, or marked as right."""
    title_a: str | None
    title_b: str | None
    explanation: Explanation | None = None


def list_pairs(
    snapshot: Snapshot, lang: str | None, wanted: Selection, min_confidence: float | None, *, explained: bool = False
) -> list[Pair]:
    least = CONFIDENT if min_confidence is None else min_confidence
    if not 0 <= least <= 1:
        raise PseudoalignError(f"--min-confidence must be from 0 to 1, not {min_confidence}.")
    source, tables = EmbeddedSource(snapshot), PairTables(snapshot)
    pairs: list[Pair] = []
    for a, b in language_pairs(source.languages, source.shelf, lang, wanted):
        rows, confidence = tables.listed(min(a, b), max(a, b), least)
        rows = rows[:, :: 1 if a < b else -1]
        shelf_a, shelf_b = shelves = snapshot.shelves[a], snapshot.shelves[b]
        kept = np.flatnonzero(passing_pairs(shelves, rows, wanted))
        rows_a, rows_b = rows[kept].T
        why: Iterable[Explanation | None] = [None] * len(kept)
        if explained:
            why = map(partial(explain, source.embedder.model), shelf_a.documents(rows_a), shelf_b.documents(rows_b))
        keys = [a] * len(kept), shelf_a.ids(rows_a), [b] * len(kept), shelf_b.ids(rows_b)
        scores = confidence[kept].tolist(), (kept < len(tables.known(*sorted((a, b))))).tolist()
        pairs += map(Pair, *keys, *scores, shelf_a.titles(rows_a), shelf_b.titles(rows_b), why)
    return pairs


def language_pairs(
    languages: Sequence[str], shelf: Callable[[str], Shelf], lang: str | None, wanted: Selection
) -> Iterator[tuple[str, str]]:
    """`shelf` refuses a name that is not among the `languages`."""
    for named in wanted.to:
        shelf(named)
    if lang is not None:
        lang = shelf(fold_language(lang)).lang
        yield from ((lang, other) for other in wanted.to or languages if other != lang)
        return
    for a, b in combinations(languages, 2):
        if not wanted.to or b in wanted.to:
            yield a, b
        elif a in wanted.to:
            yield b, a


def passing_pairs(shelves: tuple[Shelf, Shelf], rows: Ints, wanted: Selection) -> Bools:
    langs = tuple(shelf.lang for shelf in shelves)
    filter = Filter(langs, wanted.since, wanted.until, wanted.fields)
    inside = passing_rows(shelves[0], filter)[rows[:, 0]] & passing_rows(shelves[1], filter)[rows[:, 1]]
    days_a, days_b = (shelf.days[side] for shelf, side in zip(shelves, rows.T, strict=True))
    dated = (days_a != NO_DAY) & (days_b != NO_DAY)
    if wanted.within is not None:
        inside &= dated & (np.abs(days_a - days_b) <= wanted.within)
    if (filter.dated or wanted.within is not None) and not dated.all():
        _log.info("The date filter leaves out the %s-%s pairs with an undated document.", *langs)
    return inside
