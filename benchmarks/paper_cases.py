"""The inputs and measures that the paper's experiments share."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from aligner.arrays import Floats, Ints, slices
from aligner.documents.space import Collection, Pairings, part_of
from benchmarks.corpora import documents, gold_pairs
from indexer.counting import count_terms
from pseudoalign_types import NO_DAY, Document


@dataclass(frozen=True)
class Case:
    """Two collections. Their first `known` rows are the known pairs, and the next `tested` are the test pairs."""

    collections: dict[str, Collection]
    topics: dict[str, list[frozenset[str]]]
    known: int
    tested: int

    @property
    def links(self) -> Pairings:
        a, b = sorted(self.collections)
        return {(a, b): np.column_stack([np.arange(self.known)] * 2)}

    def select(self, rows: list[Ints], known: int, tested: int) -> "Case":
        chosen = dict(zip(self.collections, rows, strict=True))
        return Case(
            {lang: part_of(self.collections[lang], each) for lang, each in chosen.items()},
            {lang: [self.topics[lang][row] for row in each] for lang, each in chosen.items()},
            known,
            tested,
        )

    def sample(self, pairs: int, share: float) -> "Case":
        """At most `pairs` pairs and no other documents, with a `share` of them known."""
        pairs = min(pairs, self.tested)
        return self.select([np.arange(pairs)] * 2, round(share * pairs), pairs - round(share * pairs))

    def undated(self) -> "Case":
        undated = {lang: Collection(each.counts, np.full(len(each), NO_DAY)) for lang, each in self.collections.items()}
        return replace(self, collections=undated)

    def candidates(self, lang: str) -> Collection:
        """The documents that are ranked: all but the known pairs."""
        return part_of(self.collections[lang], np.arange(self.known, len(self.collections[lang])))


@cache
def load(name: str) -> Case:
    """A whole corpus such as "kyoto en ja": the gold pairs in a seeded random order, then the other documents."""
    corpus, *langs = name.split()
    pairs, collections, topics = gold_pairs(corpus, *langs), {}, {}
    for lang, keys in zip(langs, zip(*pairs, strict=True), strict=True):
        places = {key.id: place for place, key in enumerate(keys)}
        ordered = sorted(documents(corpus, lang), key=lambda document: places.get(document["id"], len(places)))
        days = [datetime.date.fromisoformat(d["date"][:10]).toordinal() if d.get("date") else NO_DAY for d in ordered]
        collections[lang] = Collection(
            count_terms(Document(lang, d["id"], d["text"], d.get("title")) for d in ordered), np.array(days)
        )
        topics[lang] = [frozenset(document.get("topics", ())) for document in ordered]
    return Case(collections, topics, 0, len(pairs))


def closeness(queries: Floats, candidates: Floats) -> Iterator[Floats]:
    """For each query, scores that order the candidates by equation 3's Euclidean distance."""
    halves = np.square(candidates).sum(axis=1) / 2
    for rows in slices(len(queries), 512):
        yield from queries[rows] @ candidates.T - halves


def ranks(case: Case, a: str, b: str, scores: Iterator[Floats]) -> list[tuple[float, float]]:
    """For each test document of `a`, the ranks of its partner and of the first document on its topic.

    As in the paper, the partner is itself on the topic.
    """
    members: dict[str, list[int]] = {}
    for row, topics in enumerate(case.topics[b][case.known :]):
        for topic in topics:
            members.setdefault(topic, []).append(row)
    rows_of = {topic: np.array(rows) for topic, rows in members.items()}
    found = []
    for row, each in zip(range(case.tested), scores, strict=False):
        on_topic = np.zeros(len(each), np.bool_)
        for rows in (row, *(rows_of[t] for t in case.topics[a][case.known + row] if t in rows_of)):
            on_topic[rows] = True
        found.append((_first_rank(each, each[[row]]), _first_rank(each, each[on_topic])))
    return found


def _first_rank(scores: Floats, wanted: Floats) -> float:
    """The expected rank of the first wanted document, if equal scores come in random order."""
    best = wanted.max()
    return np.count_nonzero(scores > best) + (np.count_nonzero(scores == best) + 1) / (
        np.count_nonzero(wanted == best) + 1
    )


def measures(found: list[tuple[float, float]]) -> dict[str, float]:
    exact, topical = np.array(found).T
    figures = {
        "MRR": np.mean(1 / exact),
        "median rank": np.median(exact),
        "match in top 10": np.mean(exact <= 10),
        "TMRR": np.mean(1 / topical),
        "topic in top 5": np.mean(topical <= 5),
    }
    return {name: float(value) for name, value in figures.items()}


def by_distance(case: Case, points: dict[str, Floats]) -> dict[str, float]:
    """The measures in both directions, from a point for each of the case's candidates."""
    a, b = points
    return measures([r for x, y in ((a, b), (b, a)) for r in ranks(case, x, y, closeness(points[x], points[y]))])
