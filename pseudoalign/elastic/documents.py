"""A workspace's documents as they are published: with vectors, topics, stories and counterparts."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import combinations, repeat
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, slices
from aligner.documents.profiles import Embedded
from aligner.hashes import Hashes, combined, hash_terms
from es_plugin_client.differences import BATCH, DIGEST_BITS, Catalogue, Numbers
from es_plugin_client.fields import Counterpart, MapPlace, PublishedDocument, StoredVector, StoryFields
from pseudoalign.pairs.table import PairTables
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.stories.summaries import StoriesOfDocuments
from pseudoalign.topic_map import NO_TOPIC, saved_topic_map
from pseudoalign_types import Document, Key, Progress

from .glossing import Glosses

_BLOCK = 1024


class _Partners(NamedTuple):
    """For each row of one shelf, its row on `shelf` or -1."""

    shelf: Shelf
    rows: Ints
    confidence: Floats


class PublishedDocuments:
    """Documents are numbered through the shelves. Only those that are asked for are read, a block at a time."""

    def __init__(self, snapshot: Snapshot, gloss: Sequence[str], progress: Progress) -> None:
        self._snapshot, self._progress = snapshot.verified(snapshot.commit.tables.values()), progress
        source, self._topic_map = EmbeddedSource(snapshot), saved_topic_map(snapshot)
        self._partners, self._stories = _all_partners(source), StoriesOfDocuments(snapshot)
        self._glosses = Glosses(source.embedder.model, gloss)
        self._starts = np.cumsum([0, *map(len, snapshot.shelves.values())])
        self.dimensions = source.embedder.model.dimensions
        self.without_vector: set[Key] = set()
        """Of those that were asked for."""

    def catalogue(self) -> Catalogue:
        """Documents that came together are in one batch, since what changes is mostly of the last few days."""
        serials = np.concatenate([shelf.serials for shelf in self._snapshot.shelves.values()])
        digests = self._digests() >> np.uint64(64 - DIGEST_BITS)
        return Catalogue(serials // BATCH, digests.astype(np.int64), self._keys, self._entries)

    def _digests(self) -> Hashes:
        """Of all that an entry is made from, which takes far less than to make it. The index is of one model."""
        shelves, commit = self._snapshot.shelves, self._snapshot.commit
        topics = commit.seals[commit.tables["topics"]][1] if "topics" in commit.tables else ""
        seeds = dict(zip(shelves, hash_terms([f"{version('pseudoalign')} {topics} {x}" for x in shelves]), strict=True))
        own = {lang: combined(*shelf.digests(), seeds[lang]) for lang, shelf in shelves.items()}
        partners = {lang: np.zeros(len(shelf), np.uint64) for lang, shelf in shelves.items()}
        for lang, each in self._partners.items():
            for other, rows, confidence in each:
                partners[lang] += combined(own[other.lang][rows], confidence.view(np.uint32)) * (rows >= 0)
        everyone = np.concatenate([*own.values()])
        stories = self._stories.digests(everyone, lambda shelf: int(seeds[shelf.lang]))
        return combined(everyone, np.concatenate([*partners.values()]), stories)

    def _keys(self, numbers: Numbers) -> Iterator[Key]:
        for shelf, _, rows in self._by_shelf(numbers):
            yield from map(Key, repeat(shelf.lang), shelf.ids(rows))

    def _entries(self, numbers: Numbers) -> Iterator[PublishedDocument]:
        self._verify(numbers)
        done = 0
        for shelf, own, rows in self._by_shelf(numbers):
            for block in slices(len(rows), _BLOCK):
                yield from self._block(shelf, own[block], rows[block])
                self._progress("Publishing", done := done + len(rows[block]), len(numbers))

    def _verify(self, numbers: Ints) -> None:
        """The segments that these entries are made from. A digest would not show that damage had been sent."""
        read = [(shelf, rows) for shelf, _, rows in self._by_shelf(numbers)]
        files = [segment.files.embedded for shelf, rows in read for segment, _, _ in shelf.locate(rows)]
        read += [(x.shelf, x.rows[rows]) for shelf, rows in read for x in self._partners.get(shelf.lang, ())]
        read += [(shelf, rows) for shelf, _, rows in self._by_shelf(np.unique(self._stories.named_after(numbers)))]
        files += [segment.files.documents for shelf, rows in read for segment, _, _ in shelf.locate(rows[rows >= 0])]
        self._snapshot.verified(files)

    def _by_shelf(self, numbers: Ints) -> Iterator[tuple[Shelf, Ints, Ints]]:
        """Of rising numbers: each shelf with its numbers, and those as rows."""
        parts = np.split(numbers, np.searchsorted(numbers, self._starts[1:-1]))
        for shelf, own, start in zip(self._snapshot.shelves.values(), parts, self._starts, strict=False):
            yield shelf, own, own - start

    def _block(self, shelf: Shelf, numbers: Ints, rows: Ints) -> Iterator[PublishedDocument]:
        documents = shelf.documents(rows)
        entries = self._embedded(shelf, rows, documents) if shelf.aligned else map(PublishedDocument, documents)
        glosses = self._glosses.of(documents, shelf.counts(rows) if self._glosses.langs else None)
        for entry, story, gloss in zip(entries, self._stories.of(numbers), glosses, strict=True):
            if not (entry.embedding and entry.embedding.vector.any()):
                self.without_vector.add(entry.document.key)
            yield entry._replace(story=StoryFields(str(story.story), *story[1:]) if story else None, gloss=gloss)

    def _embedded(self, shelf: Shelf, rows: Ints, documents: list[Document]) -> Iterator[PublishedDocument]:
        embedded = shelf.embedded(rows)
        topics, positions = self._topic_map.place(shelf.lang, embedded.vectors)
        places = (
            None if topic == NO_TOPIC else MapPlace(topic, self._topic_map.topics[topic].label, x, y)
            for topic, (x, y) in zip(topics.tolist(), positions.tolist(), strict=True)
        )
        counterparts: list[list[Counterpart]] = [[] for _ in documents]
        for other, their_rows, confidence in self._partners[shelf.lang]:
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
