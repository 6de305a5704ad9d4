"""Getting vectors into Elasticsearch: an index of our own, or a field in someone else's."""

import logging
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pseudoalign.store.segments import date_of
from pseudoalign.store.snapshot import SavedModel, Snapshot
from pseudoalign_types import NO_DAY, PseudoalignError

from .base import Operations

if TYPE_CHECKING:
    from es_plugin_client.enriching import Enrichment
    from es_plugin_client.publishing import Publication

_log = logging.getLogger(__name__)

_MOST_SLICES = 1024
"""What Elasticsearch allows a scroll by default."""


class Elastic(Operations):
    def publish(self, *, index: str, es: str | None = None, shards: int | None = None) -> "Publication":
        """Make the alias `index` hold this workspace's documents, vectors, topics and counterparts.

        Readers see the old state until the new one is complete. `es` defaults to ELASTICSEARCH_URL.
        """
        from es_plugin_client.connection import Connection
        from es_plugin_client.publishing import check_alias, publish
        from pseudoalign.entries import Entries

        check_alias(index)
        snapshot = self._store.snapshot()
        model = self._model_of(snapshot).fingerprint
        if not snapshot.shelves:
            raise PseudoalignError(f"{self.path} holds no documents, so {index} is left as it is.")
        if shards is not None and shards < 1:
            raise PseudoalignError(f"An index needs at least one shard, not {shards}.")
        entries = Entries(snapshot, self._progress)
        with Connection(es) as connection:
            keep = partial(self._keep, f"{connection.url}/{index}", model)
            done = publish(
                connection, index, entries, model=model, dimensions=entries.dimensions, shards=shards, on_start=keep
            )
            keep(finished=True)
        _log.info(
            "%s holds %s documents in %s: %s added, %s changed, %s deleted.",
            *(index, f"{done.documents:,}", done.name),
            *(f"{count:,}" for count in (done.added, done.changed, done.deleted)),
        )
        if entries.without_vector:
            _log.warning("Without a vector, having no known word or language: %s.", f"{entries.without_vector:,}")
        if done.spared:
            _log.warning("Not deleted, as another alias leads there: %s.", ", ".join(done.spared))
        return done

    def enrich(
        self, *, index: str, es: str | None = None, slice: tuple[int, int] | None = None, **layout: Any
    ) -> "Enrichment":
        """Add the field `pseudoalign.vector` to the documents of an existing index, changing nothing else in them.

        `slice=(i, n)` does part i of n, counted from 0. `layout` names the fields, as for `index`.
        """
        from es_plugin_client.connection import Connection
        from es_plugin_client.enriching import enrich
        from es_plugin_client.reading import Slice
        from indexer.reading.layout import Layout
        from pseudoalign.entries import record_embedder

        if slice and not 0 <= slice[0] < slice[1] <= _MOST_SLICES:
            raise PseudoalignError(
                f"There is no slice {slice[0]}/{slice[1]}: they run from 0/N to N-1/N, with N up to {_MOST_SLICES}."
            )
        model = self._model_of(self._store.snapshot())
        embedder = record_embedder(model, Layout(**layout))
        with Connection(es) as connection:
            keep = partial(self._keep, f"{connection.url}/{index}", model.fingerprint)
            done = enrich(
                connection, index, embedder, part=slice and Slice(*slice), progress=self._progress, on_start=keep
            )
            keep(finished=done.serving)
        _report_enrichment(done)
        return done

    def kibana(self, *, index: str, url: str | None = None, output: str | PathLike[str] | None = None) -> str:
        """Kibana's saved objects for the published alias `index`, as NDJSON.

        They are also written to the file `output`, and imported into the Kibana at `url`, if those are given.
        """
        from es_plugin_client.kibana import Dates, import_objects, ndjson, saved_objects

        if output and Path(output).suffix != ".ndjson":
            raise PseudoalignError(f"{output}: Kibana imports only files whose name ends in .ndjson.")
        days = np.concatenate([np.empty(0, int), *(shelf.days for shelf in self._store.snapshot().shelves.values())])
        dated = days[days != NO_DAY]
        first, last = (date_of(int(dated.min())), date_of(int(dated.max()))) if len(dated) else (None, None)
        objects = saved_objects(index, Dates(first, last, len(dated) == len(days)) if first and last else None)
        if output:
            Path(output).write_bytes(ndjson(objects))
            _log.info("Wrote %s. Import it in Kibana under Stack Management, Saved Objects.", output)
        if url:
            _log.info("The dashboard is at %s", import_objects(url, objects))
        return ndjson(objects).decode()

    def _model_of(self, snapshot: Snapshot) -> SavedModel:
        if snapshot.model is None:
            raise PseudoalignError(f"{self.path} has no model. Run `pseudoalign align` first.")
        return snapshot.model

    def _keep(self, target: str, model: str, *, finished: bool = False) -> None:
        """Save from a refit each model that the target may be serving: until a run has finished, more than one."""
        snapshot, unfinished = self._store.snapshot(), f"{target} (unfinished"
        changes: dict[str, str | None] = {}
        if finished:
            changes = {name: None for name in snapshot.published if name.startswith(unfinished)}
        if snapshot.published.get(target) != model:
            changes[target if finished else f"{unfinished} {model[:8]})"] = model
        # A worker's copy of the model has no documents to refit on, and may be read-only.
        if changes and snapshot.shelves:
            with self._store.transaction() as transaction:
                for name, fingerprint in changes.items():
                    transaction.keep_model(name, fingerprint)


def _report_enrichment(done: "Enrichment") -> None:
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
