"""Each document's topic and place on a map. Both follow from what `align` saved and from the document alone."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints
from aligner.documents.layout import lay_out, place
from aligner.documents.space import Arrays, Collection
from aligner.documents.topics import Topics, distinctive_terms
from pseudoalign_types import TermCounts

if TYPE_CHECKING:
    from .store.snapshot import Snapshot

NO_TOPIC = -1
"""The topic of a document that has no vector, and so no place."""

_SAMPLE = 12_000
_LANDMARKS = 3_000
_BLOCK = 16_384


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


def atlas_tables(collections: Mapping[str, Collection], vectors: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    """Fit topics and a map on a bounded sample. The arrays belong in `Snapshot.tables`."""
    random = np.random.default_rng(0)
    usable = {lang: np.flatnonzero(vectors[lang].any(axis=1)) for lang in vectors}
    langs = sorted((lang for lang in usable if len(usable[lang])), key=lambda x: (x != "en", -len(usable[x]), x))
    if not langs:
        return {}
    rows = [np.sort(random.permutation(usable[lang])[: _SAMPLE // len(langs)]) for lang in langs]
    samples = [vectors[lang][chosen] for lang, chosen in zip(langs, rows, strict=True)]
    # The mean of a few documents is their subject more than their language, so it is shrunk.
    means = np.array([sample.sum(axis=0) / (len(sample) + 5) for sample in samples], np.float32)
    languages = np.repeat(np.arange(len(langs)), list(map(len, rows)))
    centred = np.vstack(samples) - means[languages]

    topics = Topics.fit(centred)
    points = topics.reduce(centred)
    numbers = topics.nearest(points)
    # Every topic needs a landmark to put its documents by.
    landmarks = np.union1d(random.permutation(len(points))[:_LANDMARKS], np.unique(numbers, return_index=True)[1])
    places = lay_out(points[landmarks], languages[landmarks], numbers[landmarks])

    terms = []
    for at, (lang, chosen) in enumerate(zip(langs, rows, strict=True)):
        counts = collections[lang].counts
        sampled = TermCounts(counts.matrix[chosen], counts.terms)
        terms.append(list(map(" ".join, distinctive_terms(sampled, numbers[languages == at], len(topics.centres)))))
    return {
        "atlas_languages": np.array(langs),
        "atlas_means": means,
        "atlas_basis": topics.basis,
        "atlas_centres": topics.centres,
        "atlas_landmarks": points[landmarks],
        "atlas_topics": numbers[landmarks],
        "atlas_places": places,
        "atlas_terms": np.array(terms),
    }


class Atlas:
    """The topics of one model, and the means to put any of its vectors on the map."""

    def __init__(self, tables: Arrays) -> None:
        self._tables = tables
        self.languages: list[str] = tables["atlas_languages"].tolist() if "atlas_languages" in tables else []
        """In the order in which labels draw on them."""
        self.topics: list[Topic] = []
        """Largest first; a topic's number is its place here."""
        for number, row in enumerate(tables["atlas_terms"].T.tolist() if self.languages else []):
            terms = dict(zip(self.languages, map(str.split, row), strict=True))
            label = ", ".join(next(filter(None, terms.values()), [])[:3])
            if not label or any(label == topic.label for topic in self.topics):
                label = f"{label or 'topic'} {number}"
            self.topics.append(Topic(number, label, terms))

    def place(self, lang: str, vectors: Any) -> Placed:
        """`vectors` is an array, or a shelf's, which is read a block at a time."""
        placed = Placed(np.full(len(vectors), NO_TOPIC, np.int16), np.full((len(vectors), 2), np.nan, np.float32))
        if lang not in self.languages:
            return placed
        tables = self._tables
        topics = Topics(tables["atlas_basis"], tables["atlas_centres"])
        for start in range(0, len(vectors), _BLOCK):
            block = vectors[start : start + _BLOCK]
            points = topics.reduce(block - tables["atlas_means"][self.languages.index(lang)])
            numbers = np.where(block.any(axis=1), topics.nearest(points), NO_TOPIC)
            placed.topics[start : start + _BLOCK] = numbers
            for number in np.setdiff1d(numbers, [NO_TOPIC]):
                rows, own = np.flatnonzero(numbers == number), tables["atlas_topics"] == number
                found = place(points[rows], tables["atlas_landmarks"][own], tables["atlas_places"][own])
                placed.positions[start + rows] = np.column_stack([found.real, found.imag])
        return placed


def atlas(snapshot: "Snapshot") -> Atlas:
    """The atlas that `align` saved. Before any `align` it has no topics and places nothing."""
    return Atlas(snapshot.tables)
