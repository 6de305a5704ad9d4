"""`enrich`: vectors as a field in someone else's index."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from es_plugin_client import enriching
from es_plugin_client.connection import Connection
from es_plugin_client.enriching import Enrichment as Enrichment
from es_plugin_client.enriching import RecordEmbedder
from es_plugin_client.existing import SourceRecord
from es_plugin_client.fields import StoredVector
from es_plugin_client.reading import Slice
from indexer.reading.layout import Layout
from indexer.reading.validation import Located, Validator
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store
from pseudoalign.store.snapshot import SavedModel
from pseudoalign_types import Document, Progress, PseudoalignError

from .documents import stored_vectors
from .publishing import keep_model

_log = logging.getLogger(__name__)

_MOST_SLICES = 1024
"""What Elasticsearch allows a scroll by default."""


def enrich(
    store: Store, es: str | None, index: str, part: tuple[int, int] | None, layout: Layout, progress: Progress
) -> Enrichment:
    if part and not 0 <= part[0] < part[1] <= _MOST_SLICES:
        raise PseudoalignError(
            f"There is no slice {part[0]}/{part[1]}: they run from 0/N to N-1/N, with N up to {_MOST_SLICES}."
        )
    model = store.snapshot().verified_model()
    embedder = _record_embedder(model, layout)
    with Connection(es) as connection:
        keep = partial(keep_model, store, f"{connection.url}/{index}", model.fingerprint)
        done = enriching.enrich(
            connection, index, embedder, part=part and Slice(*part), progress=progress, on_start=keep
        )
        keep(finished=done.serving)
    _report(done)
    return done


def _record_embedder(saved: SavedModel, layout: Layout) -> RecordEmbedder:
    """Reads each record by itself, so that every worker gets the same document from it."""
    embedder = Embedder(saved)
    validator = Validator(layout, embedder.model.languages)

    def located(record: SourceRecord) -> Iterator[Located]:
        # Having given the document, the validator goes on to complain of named columns that it has not seen.
        return validator.documents([record.row(layout.id_column)])

    def embed(documents: Sequence[Document]) -> list[StoredVector | None]:
        embeddings: dict[int, StoredVector] = {}
        for lang in embedder.model.languages:
            if own := {place: document for place, document in enumerate(documents) if document.lang == lang}:
                days = np.array([document.day for document in own.values()])
                embedded = embedder.embed(lang, list(own.values()), days)
                embeddings |= zip(own, stored_vectors(embedded), strict=True)
        return list(map(embeddings.get, range(len(documents))))

    return RecordEmbedder(
        saved.fingerprint,
        embedder.model.dimensions,
        read=lambda record: next(located(record)).document,
        check=lambda record: list(located(record)),
        embed=embed,
        text_field=layout.text_column,
    )


def _report(done: Enrichment) -> None:
    _log.info("Read %s documents and wrote %s.", f"{done.documents:,}", f"{done.written:,}")
    if done.without_vector:
        _log.warning("Without a vector, having no known word or language: %s.", f"{done.without_vector:,}")
    if done.unreadable:
        _log.warning(
            "Without a vector, as they cannot be read: %s. The first: %s", done.unreadable, done.first_unreadable
        )
    if done.busy:
        _log.warning("Left for the next run, as they kept being edited: %s.", f"{done.busy:,}")
    if done.serving:
        _log.info("pseudoalign.vector serves this model.")
    else:
        _log.info(
            "pseudoalign.vector moves to this model once %s more documents have it: "
            "when the other slices end, or after a run without --slice.",
            f"{done.missing:,}",
        )
