"""`publish`: an index of our own."""

import logging
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from es_plugin_client import publishing
from es_plugin_client.definition import Custom
from es_plugin_client.publishing import Publication as Publication
from es_plugin_client.publishing import check_alias
from es_plugin_client.server import connect
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store
from pseudoalign_types import Progress, PseudoalignError

from .documents import PublishedDocuments
from .glossing import GlossLanguages, gloss_languages

_log = logging.getLogger(__name__)


type Definition = str | PathLike[str] | Mapping[str, Any]


def publish(
    store: Store,
    es: str | None,
    index: str,
    shards: int | None,
    definition: Definition | None,
    gloss: GlossLanguages,
    progress: Progress,
) -> Publication:
    check_alias(index)
    custom = None if definition is None else _custom(definition)
    snapshot = store.snapshot()
    model = snapshot.verified_model().fingerprint
    if model not in snapshot.commit.published.values():
        snapshot.verified()  # All of it will be sent, so damage should show before an index is made.
    if not snapshot.shelves:
        raise PseudoalignError(f"{store.path} holds no documents, so {index} is left as it is.")
    if shards is not None and shards < 1:
        raise PseudoalignError(f"An index needs at least one shard, not {shards}.")
    with connect(es) as connection:
        langs = gloss_languages(Embedder(snapshot.require_model()).model, gloss, publishing.glossed(connection, index))
        documents = PublishedDocuments(snapshot, langs, progress)
        keep = partial(keep_model, store, f"{connection.url}/{index}", model)
        done = publishing.publish(
            connection,
            index,
            documents.catalogue(),
            model=model,
            dimensions=documents.dimensions,
            shards=shards,
            custom=custom,
            gloss=langs,
            on_start=keep,
        )
        keep(finished=True)
    _log.info(
        "%s holds %s documents in %s: %s added, %s changed, %s deleted.",
        *(index, f"{done.documents:,}", done.name),
        *(f"{count:,}" for count in (done.added, done.changed, done.deleted)),
    )
    if documents.without_vector:
        _log.warning(
            "Sent without a vector, having no known word or language: %s.", f"{len(documents.without_vector):,}"
        )
    if done.spared:
        _log.warning("Not deleted, as another alias leads there: %s.", ", ".join(done.spared))
    return done


def _custom(definition: Definition) -> Custom:
    if isinstance(definition, Mapping):
        return Custom.parse(definition)
    try:
        given = orjson.loads(Path(definition).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise PseudoalignError(f"{definition} cannot be read as JSON: {error}.") from None
    if not isinstance(given, dict):
        raise PseudoalignError(f"{definition} must hold a JSON object.")
    return Custom.parse(given)


def keep_model(store: Store, target: str, model: str, *, finished: bool = False) -> None:
    """Save from a refit each model that the target may be serving."""
    snapshot = store.snapshot()
    noted = snapshot.commit.published.get(target) == model and target not in snapshot.commit.unfinished
    # A worker's copy of the model has no documents to refit on, and may be read-only.
    if snapshot.shelves and not noted:
        with store.transaction() as transaction:
            transaction.keep_model(target, model, finished=finished)
