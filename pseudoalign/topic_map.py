"""Each document's topic and place on a map. Both follow from what `align` saved and from the document alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints
from aligner.documents.space import Collection
from aligner.saving import from_arrays
from aligner.topics.clusters import Topics, distinctive_terms
from aligner.topics.map import Places, lay_out, lay_out_again, place

from .store.snapshot import Snapshot

NO_TOPIC = -1
"""The topic of a document that has no vector, and so no place."""

_SAMPLE = 12_000
_LANDMARKS = 3_000
_BLOCK = 16_384
_LEAST_STAYING = 0.5
"""If a smaller share of the documents stays in its topic, the map is drawn anew."""


class Topic(NamedTuple):
    number: int
    label: str
    """Its first terms, in English if there is any, else in the largest language. No two topics share a label."""
    terms: dict[str, list[str]]
    """Its most distinctive words in each language, best first."""


class Placed(NamedTuple):
    topics: Ints
    """Each document's topic number, or `NO_TOPIC`."""
    positions: Floats
    """documents × 2, between -1 and 1; NaN with `NO_TOPIC`."""


type Earlier = Callable[[str, Ints], Placed]
"""Given a language and some rows."""


@dataclass(frozen=True)
class TopicMap:
    """The topics of one model, and the means to put any of its vectors on the map."""

    means: Mapping[str, Floats]
    """Each language's mean vector, in the order in which labels draw on the languages."""
    clusters: Topics
    terms: NDArray[np.str_]
    """Languages × topics: the distinctive words, joined by spaces."""
    landmarks: Floats
    """The reduced vectors of the documents that were laid out."""
    landmark_topics: Ints
    landmark_places: Places

    @cached_property
    def topics(self) -> list[Topic]:
        """A topic's number is its place here. A first fit puts the largest first, and later ones keep the numbers."""
        topics: list[Topic] = []
        for number, row in enumerate(self.terms.T.tolist()):
            terms = dict(zip(self.means, map(str.split, row), strict=True))
            label = ", ".join(next(filter(None, terms.values()), [])[:3])
            if not label or any(label == topic.label for topic in topics):
                label = f"{label or 'topic'} {number}"
            topics.append(Topic(number, label, terms))
        return topics

    def place(self, lang: str, vectors: Any) -> Placed:
        """`vectors` is an array, or a shelf's, which is read a block at a time."""
        placed = Placed(np.full(len(vectors), NO_TOPIC, np.int16), np.full((len(vectors), 2), np.nan, np.float32))
        for start in range(0, len(vectors) if lang in self.means else 0, _BLOCK):
            block = vectors[start : start + _BLOCK]
            points = self.clusters.reduce(block - self.means[lang])
            numbers = np.where(block.any(axis=1), self.clusters.nearest(points), NO_TOPIC)
            placed.topics[start : start + _BLOCK] = numbers
            for number in np.setdiff1d(numbers, [NO_TOPIC]):
                rows, own = np.flatnonzero(numbers == number), self.landmark_topics == number
                found = place(points[rows], self.landmarks[own], self.landmark_places[own])
                placed.positions[start + rows] = np.column_stack([found.real, found.imag])
        return placed


_NONE = np.zeros((0, 0))
NO_TOPICS = TopicMap({}, Topics(_NONE, _NONE), _NONE.astype(str), _NONE, _NONE.astype(int), _NONE.astype(np.complex64))


def saved_topic_map(snapshot: Snapshot) -> TopicMap:
    """Before any `align` it has no topics and places nothing."""
    return from_arrays(TopicMap, snapshot.tables["topics"]) if "topics" in snapshot.tables else NO_TOPICS


def earlier_places(snapshot: Snapshot) -> Earlier:
    """Where the snapshot's own map has its documents."""
    topic_map = saved_topic_map(snapshot)

    def placed(lang: str, rows: Ints) -> Placed:
        vectors = snapshot.shelves[lang].vectors
        if vectors is None:
            return NO_TOPICS.place(lang, rows)
        parts = []
        for some in np.array_split(rows, 16):
            parts.append(vectors[some])
            snapshot.release()
        return topic_map.place(lang, np.vstack(parts))

    return placed


def fit_topic_map(
    collections: Mapping[str, Collection], vectors: Mapping[str, Floats], earlier: Earlier | None = None
) -> TopicMap:
    """On a bounded sample. The topics and places that the documents had `earlier` last as far as they still fit."""
    random = np.random.default_rng(0)
    usable = {lang: np.flatnonzero(vectors[lang].any(axis=1)) for lang in vectors}
    langs = sorted((lang for lang in usable if len(usable[lang])), key=lambda x: (x != "en", -len(usable[x]), x))
    if not langs:
        return NO_TOPICS
    rows = [np.sort(random.permutation(usable[lang])[: _SAMPLE // len(langs)]) for lang in langs]
    samples = [vectors[lang][chosen] for lang, chosen in zip(langs, rows, strict=True)]
    # The mean of a few documents is their subject more than their language, so it is shrunk.
    means = np.array([sample.sum(axis=0) / (len(sample) + 5) for sample in samples], np.float32)
    languages = np.repeat(np.arange(len(langs)), list(map(len, rows)))
    centred = np.vstack(samples) - means[languages]

    before = Placed(*map(np.concatenate, zip(*map(earlier, langs, rows), strict=True))) if earlier else None
    topics = Topics.fit(centred, before and before.topics)
    points = topics.reduce(centred)
    numbers = topics.nearest(points)
    # Every topic needs a landmark to put its documents by.
    landmarks = np.union1d(random.permutation(len(points))[:_LANDMARKS], np.unique(numbers, return_index=True)[1])
    if before and (stayed := (before.topics == numbers)[landmarks]).mean() >= _LEAST_STAYING:
        old_places = (before.positions[landmarks] @ [1, 1j]).astype(np.complex64)
        places = lay_out_again(points[landmarks], numbers[landmarks], old_places, stayed)
    else:
        places = lay_out(points[landmarks], languages[landmarks], numbers[landmarks])

    terms = []
    for at, (lang, chosen) in enumerate(zip(langs, rows, strict=True)):
        sampled = collections[lang].counts.rows(chosen)
        terms.append(list(map(" ".join, distinctive_terms(sampled, numbers[languages == at], len(topics.centres)))))
    by_language = dict(zip(langs, means, strict=True))
    return TopicMap(by_language, topics, np.array(terms), points[landmarks], numbers[landmarks], places)
