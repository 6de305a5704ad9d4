"""Adding vectors to an index that someone else made and goes on writing to.

Each model has an object of its own, `pseudoalign.model_<fingerprint>`. Queries use the field aliases
`pseudoalign.vector`, `.lang`, `.date` and `.id`, which move to a model's object once it is complete.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

from pseudoalign_types import Document, Progress, PseudoalignError, no_progress

from . import bulk
from .connection import Connection, ElasticsearchError, Json, describe, path
from .existing import SourceRecord, mappings, vector_fields
from .fields import (
    FORMAT,
    MODEL_FIELD,
    OWN,
    Models,
    StoredVector,
    digest,
    line,
    prefix,
    searched_properties,
    searched_source,
)
from .reading import Slice, count, pages, refresh, slice_pages

_ALIASED = ("vector", "lang", "date", "id")
_CONFLICT_ROUNDS = 3


class Enrichment(NamedTuple):
    documents: int
    written: int
    without_vector: int
    """Of those written: the model lacks their language, or knows none of their words."""
    unreadable: int
    first_unreadable: str | None
    """Why the first of them could not be read."""
    busy: int
    """Edited by someone else at every try, and left for the next run."""
    serving: bool
    """Whether queries now use this model."""
    missing: int
    """How many documents must still get this model's vector before they do."""


class RecordEmbedder(NamedTuple):
    model: str
    dimensions: int
    read: Callable[[SourceRecord], Document]
    """Raises PseudoalignError for a record that is no document."""
    check: Callable[[SourceRecord], object]
    """Raises also for a record that lacks an optional field. Some record must pass it."""
    embed: Callable[[Sequence[Document]], Sequence[StoredVector | None]]
    text_field: str | None = None
    """The name that `read` was given for the text, kept so that a search can read a document again."""


def enrich(
    connection: Connection,
    index: str,
    embedder: RecordEmbedder,
    *,
    part: Slice | None = None,
    progress: Progress = no_progress,
    on_start: Callable[[], object] = lambda: None,
) -> Enrichment:
    """Give a vector to each document of `part` that is new, changed or embedded by another model.

    `on_start` is called before the first write.
    """
    found = mappings(connection, index)
    _check_updatable(connection, index, found)
    indices, models = ",".join(found), Models.of(found.values())
    count(connection, index)  # Fails at once with a shard down, where a refresh would wait for it.
    refresh(connection, index)
    wanted = {"excludes": [*vector_fields(found.values()), f"{OWN}.*.evidence"]}
    _check_readable(connection, index, embedder, wanted)
    on_start()
    _add_fields(connection, index, embedder, models)

    # The serving model's vectors must stay. Those from before it go, so a document holds no more than two.
    retired = {model for model, turn in models.turns.items() if turn < models.serving_turn} - {embedder.model}
    run = _Run(connection, embedder, wanted, retired)
    has_vector = {"exists": {"field": f"{prefix(embedder.model)}vector", "_name": "vector"}}
    body = {
        "query": {"bool": {"filter": {"match_all": {}}, "should": has_vector}},
        "_source": wanted,
        "seq_no_primary_term": True,
    }
    part = part if part and part.parts > 1 else None
    hits = slice_pages(connection, index, body, part) if part else pages(connection, index, body)
    conflicts = run.update(run.counted(hits, progress))
    for _ in range(_CONFLICT_ROUNDS):
        conflicts = run.update(run.read_again(conflicts))
    refresh(connection, index)

    serving, missing = _switch_if_complete(connection, indices, embedder.model, whole=not part)
    unreadable = len(run.unreadable), next(iter(run.unreadable.values()), None)
    return Enrichment(
        run.documents, run.written, len(run.without_vector), *unreadable, len(conflicts), serving, missing
    )


def _check_updatable(connection: Connection, index: str, found: dict[str, Json]) -> None:
    settings = connection.request("GET", path(index, "_settings"), flat_settings="true")
    for name, mapping in found.items():
        source, own = mapping.get("_source", {}), settings[name]["settings"]
        mode = own.get("index.mapping.source.mode") or source.get("mode")
        is_rebuilt = mode.lower() != "stored" if mode else own.get("index.mode") in ("logsdb", "time_series")
        if is_rebuilt or not source.get("enabled", True) or source.get("includes") or source.get("excludes"):
            raise PseudoalignError(
                f"{name} does not keep every field in `_source`, and an update would erase the others. "
                "Nothing was written. Use `publish`, which makes an index of its own."
            )
        if OWN in mapping.get("_meta", {}):
            raise PseudoalignError(
                f"{name} was made by `publish`, and has vectors already. Run `publish` to update it."
            )
        if OWN in mapping.get("properties", {}) and not Models.of([mapping]).turns:
            raise PseudoalignError(f"{name} has a field of its own called {OWN}. Nothing was written. Use `publish`.")


def _check_readable(connection: Connection, index: str, embedder: RecordEmbedder, wanted: Json) -> None:
    """A misspelt field name must not replace every vector with none."""
    first = None
    for hits in pages(connection, index, {"_source": wanted}, size=100):
        for hit in hits:
            try:
                embedder.check(_record(hit))
            except PseudoalignError as error:
                first = first or error
            else:
                return
    if first:
        raise PseudoalignError(f"No document of {index} can be read, so nothing was written. {first}")


def _add_fields(connection: Connection, index: str, embedder: RecordEmbedder, models: Models) -> None:
    turn = models.turns.get(embedder.model, 0)
    if turn <= models.serving_turn and embedder.model not in models.serving:
        turn = max(models.turns.values(), default=0) + 1
    properties = searched_properties(embedder.dimensions)
    properties["text_field"] = {"type": "keyword", "index": False, "doc_values": False}
    # Not in the mapping's `_meta`, which is its owner's, and can only be replaced whole.
    properties["digest"]["meta"] = {"turn": str(turn), "format": str(FORMAT)}
    _put_own(connection, index, {MODEL_FIELD + embedder.model: {"properties": properties}})


def _switch_if_complete(connection: Connection, indices: str, model: str, *, whole: bool) -> tuple[bool, int]:
    models = Models.of(mappings(connection, indices).values())
    if models.turns[model] < models.serving_turn:
        raise PseudoalignError("A later `enrich` has switched the index to another model, which goes on serving.")
    lacks_ours = {"must_not": {"exists": {"field": f"{prefix(model)}digest"}}}
    # On a live index there are always documents too new to have any vector. A switch loses nothing by them.
    if others := [{"exists": {"field": f"{prefix(other)}digest"}} for other in models.serving - {model}]:
        missing = count(connection, indices, {"bool": lacks_ours | {"should": others, "minimum_should_match": 1}})
    else:
        missing = 0 if whole or models.serving else count(connection, indices, {"bool": lacks_ours})
    if not missing:
        _put_own(connection, indices, {name: {"type": "alias", "path": prefix(model) + name} for name in _ALIASED})
    return not missing, missing


def _put_own(connection: Connection, index: str, properties: Json) -> None:
    connection.request("PUT", path(index, "_mapping"), {"properties": {OWN: {"properties": properties}}})


def _record(hit: Json) -> SourceRecord:
    return SourceRecord(
        hit["_index"], hit["_id"], {name: value for name, value in hit["_source"].items() if name != OWN}
    )


def _address(hit: Json) -> Json:
    return {"_index": hit["_index"], "_id": hit["_id"]} | ({"routing": hit["_routing"]} if "_routing" in hit else {})


def _name(hit: Json) -> str:
    return f"document {hit['_id']!r} of {hit['_index']}"


@dataclass
class _Run:
    connection: Connection
    embedder: RecordEmbedder
    wanted: Json
    """Which parts of `_source` to read."""
    retired: set[str]
    documents: int = 0
    written: int = 0
    without_vector: set[str] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)

    def counted(self, hit_pages: Iterable[list[Json]], progress: Progress) -> Iterator[list[Json]]:
        for hits in hit_pages:
            yield hits
            self.documents += len(hits)
            progress("Enriching", self.documents, None)

    def update(self, hit_pages: Iterable[list[Json]]) -> list[Json]:
        """Returns the addresses of the documents that were edited between our reading and our writing."""
        actions = (action for hits in hit_pages for action in self._actions(hits))
        conflicts = []
        for failure in bulk.write(self.connection, "/_bulk", actions):
            self.written -= 1
            if failure.status == 409:
                conflicts.append(failure.action.address)
            elif failure.kind != "document_missing_exception":
                raise failure.error()
        return conflicts

    def read_again(self, addresses: list[Json]) -> Iterator[list[Json]]:
        for batch in batched(addresses, 500):
            wanted = [address | {"_source": self.wanted} for address in batch]
            found = self.connection.request("POST", "/_mget", {"docs": wanted})["docs"]
            for hit in found:
                if "error" in hit:
                    raise ElasticsearchError(f"Could not read {_name(hit)} again: {describe(hit['error'])}.")
            yield [hit for hit in found if hit["found"]]

    def _actions(self, hits: list[Json]) -> Iterator[bulk.Action]:
        stale = [(hit, *self._read(hit)) for hit in hits]
        stale = [(hit, document, stamp) for hit, document, stamp in stale if not self._is_current(hit, stamp)]
        embeddings = iter(self.embedder.embed([document for _, document, _ in stale if document]))
        for hit, document, stamp in stale:
            # An update merges, so what a document no longer has must be set to null.
            source: Json = dict.fromkeys(searched_properties(0)) | {"text_field": self.embedder.text_field}
            if document:
                source |= searched_source(document, next(embeddings))
                if source["vector"] is None:
                    self.without_vector.add(_name(hit))
            source["digest"] = 2 * stamp + (source["vector"] is not None)
            held = hit["_source"].get(OWN) or {}
            erased = {MODEL_FIELD + model: None for model in self.retired if held.get(MODEL_FIELD + model)}
            condition = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            change = {"doc": {OWN: {MODEL_FIELD + self.embedder.model: source, **erased}}, "detect_noop": False}
            self.written += 1
            yield bulk.Action(_name(hit), line({"update": _address(hit) | condition}) + line(change), _address(hit))

    def _read(self, hit: Json) -> tuple[Document | None, int]:
        try:
            document = self.embedder.read(_record(hit))
        except PseudoalignError as error:
            self.unreadable[_name(hit)] = str(error)
            return None, 0
        read = [document.lang, document.id, document.date, document.title, document.text, self.embedder.text_field]
        return document, digest(line({"of": read}))

    def _is_current(self, hit: Json, stamp: int) -> bool:
        # The last bit says that there was a vector. Servers from 9.2 leave vectors out of `_source`, so an
        # application that reads a document and writes it back keeps our digest, but drops the vector.
        ours = (hit["_source"].get(OWN) or {}).get(MODEL_FIELD + self.embedder.model) or {}
        return bool(ours.get("digest") == 2 * stamp + ("matched_queries" in hit))
