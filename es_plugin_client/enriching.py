"""Adding vectors to an index that someone else made and goes on writing to.

Each model has an object of its own, `pseudoalign.model_<fingerprint>`. Queries use the field aliases
`pseudoalign.vector`, `.gloss.LANG`, `.lang`, `.date` and `.id`, which move to a model's object once it is complete.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

from pseudoalign_types import Document, Progress, PseudoalignError, no_progress

from . import bulk
from .connection import Connection, Json
from .existing import SourceRecord, Wanted, vector_fields
from .fields import GLOSS, MODEL_FIELD, OWN, StoredVector, line, prefix
from .reading import Slice, count, pages, refresh, slice_pages
from .targets import VECTORS, Targets
from .versions import ReadText, Version, joined_gloss, own_source, stamp, stored_versions, surviving

_CONFLICT_ROUNDS = 3


class Enrichment(NamedTuple):
    documents: int
    written: int
    without_vector: int
    """Of those written: the model lacks their language, or knows none of their words."""
    unreadable: int
    """Could not be read, and have no vector."""
    first_unreadable: str | None
    """Why the first of them could not be read."""
    busy: int
    """Edited by someone else at every try, and left for the next run."""
    serving: bool
    """Whether queries now use this model."""
    missing: int
    """How many documents must still get this model's vector before they do."""
    kept: int
    """Could not be read by this run, and keep a vector of the text that an earlier run read."""
    blocked: tuple[str, ...]
    """The indices that were passed over, being blocked for writing."""


class RecordEmbedder(NamedTuple):
    model: str
    dimensions: int
    read: Callable[[SourceRecord], Sequence[Version]]
    """Raises PseudoalignError for a record that is no document."""
    check: Callable[[SourceRecord], object]
    """Raises also for a record that lacks an optional field, or a known language. Some record must pass it."""
    embed: Callable[[Sequence[Document]], Sequence[StoredVector | None]]
    read_text: ReadText
    gloss_langs: Sequence[str] = ()
    gloss: Callable[[Sequence[Document]], Sequence[Mapping[str, str]]] = lambda documents: [{}] * len(documents)


def enrich(
    connection: Connection,
    index: str,
    embedder: RecordEmbedder,
    *,
    wanted: Wanted | None = None,
    part: Slice | None = None,
    progress: Progress = no_progress,
    on_start: Callable[[], object] = lambda: None,
) -> Enrichment:
    """Give a vector to each document of `part` that is new, changed or embedded by another model.

    `on_start` is called before the first write.
    """
    targets = Targets(connection, index, embedder.model)
    count(connection, index)  # Fails at once with a shard down, where a refresh would wait for it.
    refresh(connection, index)
    fetched, filters = (wanted or Wanted()).request(targets.mappings.values())
    fetched["_source"] = {"excludes": [*vector_fields(targets.mappings.values()), VECTORS]}
    run = _Run(connection, index, embedder, targets, fetched)
    _check_readable(connection, index, embedder, run.request(filters))
    on_start()
    targets.add_fields(embedder.dimensions, embedder.gloss_langs)

    part, body = part if part and part.parts > 1 else None, run.request(filters)
    with closing(slice_pages(connection, index, body, part) if part else pages(connection, index, body)) as hits:
        conflicts = run.update(run.counted(hits, progress))
    for _ in range(_CONFLICT_ROUNDS):
        conflicts = run.update(run.read_again(conflicts))
    refresh(connection, index)

    missing = _missing(connection, index, targets, filters, whole=not part)
    if not missing:
        targets.switch(embedder.gloss_langs)
    return Enrichment(
        documents=run.documents,
        written=run.written,
        without_vector=len(run.without_vector),
        unreadable=len(run.unreadable),
        first_unreadable=next(iter(run.unreadable.values()), None),
        busy=len(conflicts),
        serving=not missing,
        missing=missing,
        kept=len(run.kept),
        blocked=tuple(targets.blocked),
    )


def _check_readable(connection: Connection, index: str, embedder: RecordEmbedder, body: Json) -> None:
    """A misspelt field or language must not replace every vector with none."""
    first = None
    with closing(pages(connection, index, body, size=100)) as found:
        for hit in (hit for hits in found for hit in hits):
            try:
                embedder.check(SourceRecord.of(hit))
            except PseudoalignError as error:
                first = first or error
            else:
                return
    if first:
        raise PseudoalignError(f"No document of {index} can be read, so nothing was written. {first}")


def _missing(connection: Connection, index: str, targets: Targets, filters: list[Json], *, whole: bool) -> int:
    """How many documents must still be written before the aliases may move."""
    models = targets.models_now()
    if models.turns[targets.slot] < models.serving_turn:
        raise PseudoalignError("A later `enrich` has switched the index to another model, which goes on serving.")
    lacking = {"filter": [_within(targets)], "must_not": {"exists": {"field": f"{prefix(targets.slot)}digest"}}}
    # On a live index there are always documents too new to have any vector. A switch loses nothing by them.
    if others := [{"exists": {"field": f"{prefix(other)}digest"}} for other in models.serving - {targets.slot}]:
        return count(connection, index, {"bool": lacking | {"should": others, "minimum_should_match": 1}})
    return 0 if whole or models.serving else count(connection, index, {"bool": lacking | {"must": filters}})


def _within(targets: Targets) -> Json:
    """Also keeps out an index that is made during the run, and lacks our mapping."""
    return {"terms": {"_index": targets.writable}}


def _address(hit: Json) -> Json:
    return {"_index": hit["_index"], "_id": hit["_id"]} | ({"routing": hit["_routing"]} if "_routing" in hit else {})


def _name(hit: Json) -> str:
    return f"document {hit['_id']!r} of {hit['_index']}"


@dataclass
class _Run:
    connection: Connection
    index: str
    embedder: RecordEmbedder
    targets: Targets
    fetched: Json
    """Which parts of a document to read."""
    documents: int = 0
    written: int = 0
    without_vector: set[str] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)

    def request(self, filters: list[Json]) -> Json:
        has_vector = {"exists": {"field": f"{prefix(self.targets.slot)}vector", "_name": "vector"}}
        query = {"bool": {"filter": [_within(self.targets), *filters], "should": has_vector}}
        return self.fetched | {"query": query, "seq_no_primary_term": True}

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
        """By a search, since only that gives dates as the mapping reads them."""
        if addresses:
            refresh(self.connection, self.index)
        for batch in batched(addresses, 500):
            ids = {"ids": {"values": [address["_id"] for address in batch]}}
            found = list(pages(self.connection, self.index, self.request([ids])))
            yield [hit for hits in found for hit in hits if _address(hit) in batch]

    def _actions(self, hits: list[Json]) -> Iterator[bulk.Action]:
        stale = [(hit, versions) for hit in hits if not self._is_current(hit, versions := self._versions(hit))]
        documents = [one.document for _, versions in stale for one in versions]
        embeddings, glosses = iter(self.embedder.embed(documents)), iter(self.embedder.gloss(documents))
        models, slot = self.targets.models, self.targets.slot
        # The serving model's vectors must stay. Those from before it go, so a document holds no more than two.
        retired = {other for other, turn in models.turns.items() if turn < models.serving_turn} - {slot}
        for hit, versions in stale:
            source = own_source(versions, [next(embeddings) for _ in versions])
            own = [next(glosses) for _ in versions]
            if langs := {*self.embedder.gloss_langs, *(_held(hit).get(slot, {}).get(GLOSS) or ())}:
                source[GLOSS] = {lang: joined_gloss(versions, own, lang) for lang in sorted(langs)}
            if versions and source["vector"] is None:
                self.without_vector.add(_name(hit))
            source["digest"] = 2 * stamp(versions, self.embedder.gloss_langs) + (source["vector"] is not None)
            unwanted = _held(hit).keys() & (retired | self.targets.copied[hit["_index"]])
            erased = {MODEL_FIELD + other: None for other in unwanted}
            condition = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            change = {"doc": {OWN: {MODEL_FIELD + slot: source, **erased}}, "detect_noop": False}
            self.written += 1
            yield bulk.Action(_name(hit), line({"update": _address(hit) | condition}) + line(change), _address(hit))

    def _versions(self, hit: Json) -> list[Version]:
        """What this run reads, and what earlier runs read from fields that this one does not name or cannot read."""
        record, problem = SourceRecord.of(hit), None
        try:
            read = list(self.embedder.read(record))
        except PseudoalignError as error:
            read, problem = [], str(error)
        held, turns = _held(hit), self.targets.models.turns
        oldest_first = sorted(held, key=lambda slot: (slot == self.targets.slot, turns.get(slot, 0)))
        stored = (
            one for slot in oldest_first for one in stored_versions(held[slot], record.source, self.embedder.read_text)
        )
        earlier = surviving(stored, read)
        if problem and earlier:
            self.kept.add(_name(hit))
        elif problem:
            self.unreadable[_name(hit)] = problem
        versions = [one for one in read if one.document.text.strip()] + earlier
        return sorted(versions or read, key=lambda version: version.document.lang)

    def _is_current(self, hit: Json, versions: list[Version]) -> bool:
        # The last bit says that there was a vector. Servers from 9.2 leave vectors out of `_source`, so an
        # application that reads a document and writes it back keeps our digest, but drops the vector.
        has_vector = "vector" in hit.get("matched_queries", ())
        return bool(
            _held(hit).get(self.targets.slot, {}).get("digest")
            == 2 * stamp(versions, self.embedder.gloss_langs) + has_vector
        )


def _held(hit: Json) -> dict[str, Json]:
    """Our objects in a document, by slot."""
    return {name.removeprefix(MODEL_FIELD): own for name, own in (hit["_source"].get(OWN) or {}).items() if own}
