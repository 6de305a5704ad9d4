"""Same-story pairs, and how well the space recovers pairs that are known to be right."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from aligner.arrays import Bools, Ints
from indexer.reading.languages import fold_language
from pseudoalign.explaining import Explanation
from pseudoalign.explaining import explain as explain_pair
from pseudoalign.filtering import Period, Wanted
from pseudoalign.known_pairs import PairList, listed_pairs, resolve_given
from pseudoalign.sources import EmbeddedSource, passing_rows
from pseudoalign_types import NO_DAY, Filter, PseudoalignError

from .searching import Searching

_log = logging.getLogger(__name__)

EVALUATION_DEPTH = 100


class Pair(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    confidence: float
    """The probability that the two tell the same story."""
    known: bool
    """Given to `align`, or marked as right."""
    title_a: str | None
    title_b: str | None
    explanation: Explanation | None = None


class Evaluation(NamedTuple):
    lang: str
    to: str
    tested: int
    mrr: float
    p1: float
    tmrr: float | None
    """The mean reciprocal rank of the first document that shares a topic, if the documents have topics."""


class Pairing(Searching):
    def pairs(
        self,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        min_confidence: float | None = None,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        explain: bool = False,
    ) -> list[Pair]:
        """One-to-one pairs of every two languages, or from `lang` to `to`: by default, those more likely than not.

        Both documents must lie between `since` and `until`, and at most `within` apart.
        """
        from aligner.documents.matching import CONFIDENT
        from pseudoalign.pair_tables import PairTable

        least = CONFIDENT if min_confidence is None else min_confidence
        if not 0 <= least <= 1:
            raise PseudoalignError(f"--min-confidence must be from 0 to 1, not {min_confidence}.")
        source, wanted = self._embedded(), Wanted.parse(to, since, until, within, ())
        pairs: list[Pair] = []
        for a, b in _language_pairs(source, lang, wanted):
            table = PairTable(source, *sorted((a, b)))
            found, confidence = table.found()
            rows = np.vstack([table.known, found])[:, :: 1 if a < b else -1]
            confidence = np.concatenate([np.ones(len(table.known)), confidence])
            kept = np.flatnonzero((confidence >= least) & _in_period(source, (a, b), rows, wanted))
            (shelf_a, shelf_b), (rows_a, rows_b) = map(source.shelf, (a, b)), rows[kept].T
            why: Iterable[Explanation | None] = [None] * len(kept)
            if explain:
                models = [source.embedder.model] * len(kept)
                why = map(explain_pair, models, shelf_a.documents(rows_a), shelf_b.documents(rows_b))
            keys = [a] * len(kept), shelf_a.ids(rows_a), [b] * len(kept), shelf_b.ids(rows_b)
            scores = confidence[kept].tolist(), (kept < len(table.known)).tolist()
            pairs += map(Pair, *keys, *scores, shelf_a.titles(rows_a), shelf_b.titles(rows_b), why)
        return pairs

    def evaluate(
        self,
        gold: PairList,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        topic_field: str = "topics",
    ) -> list[Evaluation]:
        """Rank each gold pair's documents against each other's language. A partner below rank 100 is not found.

        Pairs that `align` was given prove nothing, and are left out. The filters narrow the candidates.
        """
        from aligner.documents.space import pairs_among, pairs_between
        from pseudoalign.pair_tables import PairTable

        source, wanted = self._embedded(), Wanted.parse(to, since, until, within, ())
        links, results, given = resolve_given(source.snapshot, listed_pairs(gold), "gold").links, [], 0
        for a, b in _language_pairs(source, lang, wanted):
            rows = pairs_between(links, *sorted((a, b)))
            known = pairs_among(rows, PairTable(source, *sorted((a, b))).known)
            given += int(known.sum())
            for own, other in [(a, b)] if lang else [(a, b), (b, a)]:
                if len(tested := rows[~known, :: 1 if own < other else -1]):
                    results.append(self._evaluate(source, (own, other), tested, wanted, topic_field))
        if not results:
            raise PseudoalignError("There is nothing to evaluate: no gold pair of these languages is new to the model.")
        if given:
            _log.info("Left out %s of the gold pairs, which `align` was given.", f"{given:,}")
        return results

    def _evaluate(
        self, source: EmbeddedSource, langs: tuple[str, str], gold: Ints, wanted: Wanted, field: str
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
            self._neighbors(source, own.lang, rows, wanted, filter, EVALUATION_DEPTH), lambda n: n.id_a
        ):
            hits = list(group)
            ranks[id] = next((1 / hit.rank for hit in hits if hit.id_b in partners[id]), 0)
            if id in topics:
                topic_ranks[id] = next((1 / hit.rank for hit in hits if topics[id] & others[hit.id_b]), 0)
        tmrr = fmean(topic_ranks.values()) if any(others.values()) else None
        return Evaluation(*langs, len(ranks), fmean(ranks.values()), fmean(r == 1 for r in ranks.values()), tmrr)


def _language_pairs(source: EmbeddedSource, lang: str | None, wanted: Wanted) -> Iterator[tuple[str, str]]:
    for named in wanted.to:
        source.shelf(named)
    if lang is not None:
        lang = source.shelf(fold_language(lang)).lang
        yield from ((lang, other) for other in wanted.to or source.languages if other != lang)
        return
    for a, b in combinations(source.languages, 2):
        if not wanted.to or b in wanted.to:
            yield a, b
        elif a in wanted.to:
            yield b, a


def _in_period(source: EmbeddedSource, langs: tuple[str, str], rows: Ints, wanted: Wanted) -> Bools:
    shelves, filter = list(map(source.shelf, langs)), Filter(langs, wanted.since, wanted.until)
    inside = passing_rows(shelves[0], filter)[rows[:, 0]] & passing_rows(shelves[1], filter)[rows[:, 1]]
    days_a, days_b = (shelf.days[side] for shelf, side in zip(shelves, rows.T, strict=True))
    dated = (days_a != NO_DAY) & (days_b != NO_DAY)
    if wanted.within is not None:
        inside &= dated & (np.abs(days_a - days_b) <= wanted.within)
    if (filter.dated or wanted.within is not None) and not dated.all():
        _log.info("The date filter leaves out the %s-%s pairs with an undated document.", *langs)
    return inside


def _labels(value: Any) -> set[str]:
    return set(map(str, value if isinstance(value, list) else [value])) - {"None", ""}
