"""How well the space recovers pairs that are known to be right."""

import logging
from collections import defaultdict
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from aligner.arrays import Ints
from aligner.documents.space import pairs_among, pairs_between
from pseudoalign.search.filters import Selection
from pseudoalign.search.neighbors import neighbors_of
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Filter, Progress, PseudoalignError

from .known import PairList, listed_pairs, resolve_given
from .listing import language_pairs
from .table import PairTables

_log = logging.getLogger(__name__)

DEPTH = 100


class Evaluation(NamedTuple):
    lang: str
    to: str
    tested: int
    mrr: float
    p1: float
    tmrr: float | None
    """The mean reciprocal rank of the first document that shares a topic, if the documents have topics."""


def evaluate(
    snapshot: Snapshot, gold: PairList, lang: str | None, wanted: Selection, topic_field: str, progress: Progress
) -> list[Evaluation]:
    source, tables = EmbeddedSource(snapshot), PairTables(snapshot)
    links, results, given = resolve_given(snapshot, listed_pairs(gold), "gold").links, [], 0
    for a, b in language_pairs(source.languages, source.shelf, lang, wanted):
        rows = pairs_between(links, *sorted((a, b)))
        known = pairs_among(rows, tables.known(*sorted((a, b))))
        given += int(known.sum())
        for own, other in [(a, b)] if lang else [(a, b), (b, a)]:
            if len(tested := rows[~known, :: 1 if own < other else -1]):
                results.append(_one_way(source, (own, other), tested, wanted, topic_field, progress))
    if not results:
        raise PseudoalignError("There is nothing to evaluate: no gold pair of these languages is new to the model.")
    if given:
        _log.info("Left out %s of the gold pairs, which `align` was given.", f"{given:,}")
    return results


def _one_way(
    source: EmbeddedSource, langs: tuple[str, str], gold: Ints, wanted: Selection, field: str, progress: Progress
) -> Evaluation:
    own, other = map(source.shelf, langs)
    partners = defaultdict(set)
    for id, partner in zip(own.ids(gold[:, 0]), other.ids(gold[:, 1]), strict=True):
        partners[id].add(partner)
    rows = np.unique(gold[:, 0])
    topics = {d.id: labels for d in own.documents(rows) if (labels := _labels(d.fields.get(field)))}
    blocks = other.blocks(4096) if topics else ()
    others = {d.id: _labels(d.fields.get(field)) for block in blocks for d in other.documents(block)}
    filter = Filter((other.lang,), wanted.since, wanted.until)
    ranks, topic_ranks = dict.fromkeys(partners, 0.0), dict.fromkeys(topics, 0.0)
    for id, group in groupby(
        neighbors_of(source.snapshot, own.lang, rows, wanted, filter, DEPTH, progress), lambda n: n.id_a
    ):
        hits = list(group)
        ranks[id] = next((1 / hit.rank for hit in hits if hit.id_b in partners[id]), 0)
        if id in topics:
            topic_ranks[id] = next((1 / hit.rank for hit in hits if topics[id] & others[hit.id_b]), 0)
    tmrr = fmean(topic_ranks.values()) if any(others.values()) else None
    return Evaluation(*langs, len(ranks), fmean(ranks.values()), fmean(r == 1 for r in ranks.values()), tmrr)


def _labels(value: Any) -> set[str]:
    return set(map(str, value if isinstance(value, list) else [value])) - {"None", ""}
