"""`enrich`: vectors as a field in someone else's index."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from es_plugin_client import enriching
from es_plugin_client.enriching import Enrichment as Enrichment
from es_plugin_client.enriching import RecordEmbedder
from es_plugin_client.existing import SourceRecord, Wanted, mappings
from es_plugin_client.fields import Models, StoredVector
from es_plugin_client.reading import Slice
from es_plugin_client.server import connect
from es_plugin_client.versions import Version
from indexer.reading.layout import Layout
from indexer.reading.validation import Located, Validator
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store
from pseudoalign.store.snapshot import SavedModel
from pseudoalign_types import Document, Progress, PseudoalignError

from .documents import stored_vectors
from .glossing import Glosses, GlossLanguages, gloss_languages
from .publishing import keep_model
from .rows import Row, Rows, parse_query, read_text

_log = logging.getLogger(__name__)

_MOST_SLICES = 1024
"""What Elasticsearch allows a scroll by default."""


def enrich(
    store: Store,
    es: str | None,
    index: str,
    part: tuple[int, int] | None,
    query: str | Mapping[str, Any] | None,
    layout: Layout,
    gloss: GlossLanguages,
    progress: Progress,
) -> Enrichment:
    if part and not 0 <= part[0] < part[1] <= _MOST_SLICES:
        raise PseudoalignError(
            f"There is no slice {part[0]}/{part[1]}: they run from 0/N to N-1/N, with N up to {_MOST_SLICES}."
        )
    model = store.snapshot().verified_model()
    rows = Rows(layout)
    wanted = Wanted(rows.is_date, parse_query(query))
    with connect(es) as connection:
        embedder = _record_embedder(model, rows, gloss, Models.of(mappings(connection, index).values()).latest_gloss)
        keep = partial(keep_model, store, f"{connection.url}/{index}", model.fingerprint)
        done = enriching.enrich(
            connection, index, embedder, wanted=wanted, part=part and Slice(*part), progress=progress, on_start=keep
        )
        keep(finished=done.serving)
    _report(done)
    return done


def _record_embedder(saved: SavedModel, rows: Rows, gloss: GlossLanguages, before: list[str] | None) -> RecordEmbedder:
    """Reads each record by itself, so that every worker gets the same document from it."""
    embedder = Embedder(saved)
    glosses = Glosses(embedder.model, gloss_languages(embedder.model, gloss, before))
    validator = Validator(rows.layout, embedder.model.languages)

    def located(row: Row) -> Iterator[Located]:
        # Having given the document, the validator goes on to complain of named columns that it has not seen.
        return validator.documents([(row.values, row.where)])

    def read(record: SourceRecord) -> list[Version]:
        return [Version(next(located(row)).document, row.text_field) for row in rows.of(record)]

    def check(record: SourceRecord) -> None:
        langs = [each.document.lang for row in rows.of(record) for each in located(row)]
        if not set(langs).intersection(embedder.model.languages):
            raise PseudoalignError(f"The model knows {', '.join(embedder.model.languages)}, and not {langs[0]}.")

    def embed(documents: Sequence[Document]) -> list[StoredVector | None]:
        embeddings: dict[int, StoredVector] = {}
        for lang in embedder.model.languages:
            if own := {place: document for place, document in enumerate(documents) if document.lang == lang}:
                days = np.array([document.day for document in own.values()])
                embedded = embedder.embed(lang, list(own.values()), days)
                embeddings |= zip(own, stored_vectors(embedded), strict=True)
        return list(map(embeddings.get, range(len(documents))))

    def glossed(documents: Sequence[Document]) -> list[dict[str, str]]:
        own = {lang: [each for each in documents if each.lang == lang] for lang in {each.lang for each in documents}}
        made = {lang: iter(glosses.of(some)) for lang, some in own.items()}
        return [next(made[document.lang]) for document in documents]

    return RecordEmbedder(
        saved.fingerprint, embedder.model.dimensions, read, check, embed, read_text, glosses.langs, glossed
    )


def _report(done: Enrichment) -> None:
    _log.info("Read %s documents and wrote %s.", f"{done.documents:,}", f"{done.written:,}")
    if done.without_vector:
        _log.warning("Without a vector, having no known word or language: %s.", f"{done.without_vector:,}")
    if done.unreadable:
        _log.warning(
            "Without a vector, as they cannot be read: %s. The first: %s", done.unreadable, done.first_unreadable
        )
    if done.kept:
        _log.info("Not read by this run, and keeping the vector of an earlier run's text: %s.", f"{done.kept:,}")
    if done.blocked:
        _log.warning(
            "Passed over, as they are blocked for writing: %s. Searches find only those of their documents that have "
            "this model's vector already. To add the others, lift the block and run `enrich` again.",
            ", ".join(done.blocked),
        )
    if done.busy:
        _log.warning("Left for the next run, as they kept being edited: %s.", f"{done.busy:,}")
    if done.serving:
        _log.info("pseudoalign.vector serves this model.")
    else:
        _log.info(
            "pseudoalign.vector moves to this model once %s more documents have it: "
            "when the other slices end, or after a run without --slice and --query.",
            f"{done.missing:,}",
        )
