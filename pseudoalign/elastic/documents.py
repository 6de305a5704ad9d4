"""A workspace's documents as they are published: with vectors, topics and counterparts."""

from collections.abc import Iterator, Sequence
from itertools import combinations, repeat
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.documents.profiles import Embedded
from es_plugin_client.fields import Counterpart, MapPlace, PublishedDocument, StoredVector, StoryFields
from pseudoalign.pairs.table import PairTables
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.stories.summaries import StoriesOfDocuments
from pseudoalign.topic_map import NO_TOPIC, saved_topic_map
from pseudoalign_types import Document, Progress

from .glossing import Glosses

_BLOCK = 1024


class _Partners(NamedTuple):
    """For each row of one shelf, its row on `shelf` or -1."""

    shelf: Shelf
    rows: Ints
    confidence: Floats


class PublishedDocuments:
    """Each call goes through all the documents of a snapshot, holding one block of them at a time."""

    def __init__(self, snapshot: Snapshot, gloss: Sequence[str], progress: Progress) -> None:
        self._source, self._topic_map, self._progress = EmbeddedSource(snapshot), saved_topic_map(snapshot), progress
        self._partners: dict[str, list[_Partners]] | None = None
        self._stories = StoriesOfDocuments(snapshot)
        self._glosses = Glosses(self._source.embedder.model, gloss)
        self.dimensions = self._source.embedder.model.dimensions
        self.without_vector = 0

    def __call__(self) -> Iterator[PublishedDocument]:
        shelves, done = self._source.snapshot.shelves.values(), 0
        self._partners = partners = self._partners or _all_partners(self._source)
        self.without_vector = 0
        for shelf in shelves:
            for rows in shelf.blocks(_BLOCK):
                documents = shelf.documents(rows)
                if shelf.aligned:
                    entries = self._published(shelf, rows, documents, partners[shelf.lang])
                else:
                    self.without_vector += len(documents)
                    entries = map(PublishedDocument, documents)
                glosses = self._glosses.of(documents, shelf.counts(rows) if self._glosses.langs else None)
                for entry, story, gloss in zip(entries, self._stories.of(shelf, rows), glosses, strict=True):
                    fields = StoryFields(str(story.story), story.title, story.documents, story.langs) if story else None
                    yield entry._replace(story=fields, gloss=gloss)
                self._progress("Publishing", done := done + len(documents), sum(map(len, shelves)))

    def _published(
        self, shelf: Shelf, rows: slice, documents: list[Document], partners: list[_Partners]
    ) -> Iterator[PublishedDocument]:
        embedded = shelf.embedded(rows)
        self.without_vector += int(np.count_nonzero(~embedded.vectors.any(axis=1)))
        topics, positions = self._topic_map.place(shelf.lang, embedded.vectors)
        places = (
            None if topic == NO_TOPIC else MapPlace(topic, self._topic_map.topics[topic].label, x, y)
            for topic, (x, y) in zip(topics.tolist(), positions.tolist(), strict=True)
        )
        counterparts: list[list[Counterpart]] = [[] for _ in documents]
        for other, their_rows, confidence in partners:
            paired = np.flatnonzero(their_rows[rows] >= 0)
            theirs = their_rows[rows][paired]
            columns = repeat(other.lang), other.ids(theirs), other.titles(theirs), confidence[rows][paired].tolist()
            for place, counterpart in zip(paired.tolist(), map(Counterpart, *columns), strict=True):
                counterparts[place].append(counterpart)
        return map(PublishedDocument, documents, stored_vectors(embedded), places, counterparts)


def _all_partners(source: EmbeddedSource) -> dict[str, list[_Partners]]:
    """The pairs that `pairs` lists by default, seen from both sides."""
    partners: dict[str, list[_Partners]] = {lang: [] for lang in source.languages}
    tables = PairTables(source.snapshot)
    for shelves in combinations(map(source.shelf, source.languages), 2):
        pairs, confidence = tables.listed(shelves[0].lang, shelves[1].lang)
        for side, (own, other) in enumerate([shelves, shelves[::-1]]):
            theirs = _Partners(other, np.full(len(own), -1, np.int32), np.zeros(len(own), np.float32))
            theirs.rows[pairs[:, side]], theirs.confidence[pairs[:, side]] = pairs[:, 1 - side], confidence
            partners[own.lang].append(theirs)
    return partners


def stored_vectors(embedded: Embedded) -> Iterator[StoredVector]:
    return (StoredVector(vector, profile.tobytes()) for vector, profile in zip(*embedded, strict=True))
