"""What Elasticsearch is given: a workspace's documents to publish, or the means to embed an index's own."""

from collections.abc import Iterator, Sequence
from itertools import combinations, repeat
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.documents.matching import CONFIDENT
from aligner.documents.scoring import Embedded
from es_plugin_client import enriching
from es_plugin_client.existing import Record
from es_plugin_client.fields import Counterpart, Embedding, Entry, Place
from indexer.reading.layout import Layout
from indexer.reading.validation import Located, Validator
from pseudoalign_types import Document, Progress

from .atlas import NO_TOPIC, atlas
from .embedding import Embedder
from .pair_tables import PairTable
from .sources import EmbeddedSource
from .store.shelves import Column, Shelf
from .store.snapshot import SavedModel, Snapshot

_BLOCK = 1024


class _Partners(NamedTuple):
    """For each row of one shelf, its row on `shelf` or -1."""

    shelf: Shelf
    rows: Ints
    confidence: Floats


class Entries:
    """Each call goes through all the documents of a snapshot, holding one block of them at a time."""

    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        self._source, self._atlas, self._progress = EmbeddedSource(snapshot), atlas(snapshot), progress
        self._partners: dict[str, list[_Partners]] | None = None
        self.dimensions = self._source.embedder.model.dimensions
        self.without_vector = 0

    def __call__(self) -> Iterator[Entry]:
        shelves, done = self._source.snapshot.shelves.values(), 0
        self._partners = partners = self._partners or _all_partners(self._source)
        self.without_vector = 0
        for shelf in shelves:
            for rows in shelf.blocks(_BLOCK):
                documents = shelf.documents(rows)
                if shelf.aligned:
                    yield from self._entries(shelf, rows, documents, partners[shelf.lang])
                else:
                    self.without_vector += len(documents)
                    yield from map(Entry, documents)
                self._progress("Publishing", done := done + len(documents), sum(map(len, shelves)))

    def _entries(
        self, shelf: Shelf, rows: slice, documents: list[Document], partners: list[_Partners]
    ) -> Iterator[Entry]:
        embedded = Embedded(Column(shelf, "vectors")[rows], Column(shelf, "evidence")[rows])
        self.without_vector += int(np.count_nonzero(~embedded.vectors.any(axis=1)))
        topics, positions = self._atlas.place(shelf.lang, embedded.vectors)
        places = (
            None if topic == NO_TOPIC else Place(topic, self._atlas.topics[topic].label, x, y)
            for topic, (x, y) in zip(topics.tolist(), positions.tolist(), strict=True)
        )
        counterparts: list[list[Counterpart]] = [[] for _ in documents]
        for other, their_rows, confidence in partners:
            paired = np.flatnonzero(their_rows[rows] >= 0)
            theirs = their_rows[rows][paired]
            columns = repeat(other.lang), other.ids(theirs), other.titles(theirs), confidence[rows][paired].tolist()
            for place, counterpart in zip(paired.tolist(), map(Counterpart, *columns), strict=True):
                counterparts[place].append(counterpart)
        return map(Entry, documents, _embeddings(embedded), places, counterparts)


def _all_partners(source: EmbeddedSource) -> dict[str, list[_Partners]]:
    """The pairs that `pairs` lists by default, seen from both sides."""
    partners: dict[str, list[_Partners]] = {lang: [] for lang in source.languages}
    for a, b in combinations(source.languages, 2):
        table = PairTable(source, a, b)
        found, confidence = table.found()
        pairs = np.vstack([found[confidence >= CONFIDENT], table.known])
        confidence = np.concatenate([confidence[confidence >= CONFIDENT], np.ones(len(table.known))])
        for side, (own, other) in enumerate([table.shelves, table.shelves[::-1]]):
            theirs = _Partners(other, np.full(len(own), -1, np.int32), np.zeros(len(own), np.float32))
            theirs.rows[pairs[:, side]], theirs.confidence[pairs[:, side]] = pairs[:, 1 - side], confidence
            partners[own.lang].append(theirs)
    return partners


def _embeddings(embedded: Embedded) -> Iterator[Embedding]:
    return (Embedding(vector, evidence.tobytes()) for vector, evidence in zip(*embedded, strict=True))


def record_embedder(saved: SavedModel, layout: Layout) -> enriching.Embedder:
    """Reads each record by itself, so that every worker gets the same document from it."""
    embedder = Embedder(saved)
    validator = Validator(layout, embedder.model.languages)

    def located(record: Record) -> Iterator[Located]:
        # Having given the document, the validator goes on to complain of named columns that it has not seen.
        return validator.documents([record.row(layout.id_column)])

    def embed(documents: Sequence[Document]) -> list[Embedding | None]:
        embeddings: dict[int, Embedding] = {}
        for lang in embedder.model.languages:
            if own := {place: document for place, document in enumerate(documents) if document.lang == lang}:
                days = np.array([document.day for document in own.values()])
                embedded = embedder.embed(lang, [document.content for document in own.values()], days)
                embeddings |= zip(own, _embeddings(embedded), strict=True)
        return list(map(embeddings.get, range(len(documents))))

    return enriching.Embedder(
        saved.fingerprint,
        embedder.model.dimensions,
        read=lambda record: next(located(record)).document,
        check=lambda record: list(located(record)),
        embed=embed,
        text_field=layout.text_column,
    )
