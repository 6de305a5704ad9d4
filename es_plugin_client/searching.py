"""kNN and gloss queries on a published or enriched index, with every filter applied before the cut."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

import orjson

from pseudoalign_types import Document, Filter, Key, PseudoalignError, field_conditions

from .connection import PASSING_STATUSES, Connection, ElasticsearchError, Json, path
from .existing import mappings, vector_fields
from .fields import (
    FORMAT,
    GLOSS,
    LONGEST_VALUE,
    OWN,
    KnnHit,
    Models,
    Vector,
    fingerprint_of,
    line,
    mapped_fields,
    prefix,
    read_hit,
    rounded,
)
from .reading import search, shortfall
from .versions import ReadText, listed, stored_versions

MOST_HITS = 10_000
_FEWEST_CANDIDATES = 2000
"""In a million documents, HNSW misses one in ten of the best hits with 200, and one in a hundred with these."""
_QUERIES_AT_ONCE = 32
_DOCUMENTS_AT_ONCE = 500


class Holding(NamedTuple):
    """The documents of one language that have a vector."""

    documents: int
    undated: int


class VectorIndex:
    """The vectors of one model. If the name later moves to another model, this object does not follow it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self.name = connection, name
        found = mappings(connection, name)
        self._mapped = {field: how for mapping in found.values() for field, how in mapped_fields(mapping)}
        self._vector_fields = vector_fields(found.values())
        published = [meta for mapping in found.values() if (meta := mapping.get("_meta", {}).get(OWN))]
        enriched = Models.of(found.values())
        models = {meta["model"] for meta in published} | enriched.serving
        if not models:
            fix = "`enrich` has not finished with it" if enriched.turns else "Run `publish` or `enrich` first"
            raise PseudoalignError(f"{name} has no vectors to search. {fix}.")
        if len(models) > 1 or (published and len(found) > 1):
            raise PseudoalignError(f"{name} stands for several indices that were not embedded together. Name one.")
        if any(meta["format"] != FORMAT for meta in published):
            raise PseudoalignError(f"{name} was published by another version of pseudoalign. Publish it again.")
        slot: str = models.pop()
        self.model, self._prefix = fingerprint_of(slot), "" if published else prefix(slot)
        self._gloss = published[0].get(GLOSS, ()) if published else enriched.glosses.get(slot, ())
        self.unenriched = [] if published else sorted(name for name in found if not Models.of([found[name]]).serving)
        """The indices behind the name that `enrich` has not been to."""
        self.location = next(iter(found)) if published else name

    def holdings(self) -> dict[str, Holding]:
        undated = {"undated": {"missing": {"field": f"{self._prefix}date"}}}
        body = {
            "size": 0,
            "query": {"exists": {"field": f"{self._prefix}vector"}},
            "aggs": {"langs": {"terms": {"field": f"{self._prefix}lang", "size": 10_000}, "aggs": undated}},
        }
        buckets = search(self._connection, self.location, body)["aggregations"]["langs"]["buckets"]
        return {bucket["key"]: Holding(bucket["doc_count"], bucket["undated"]["doc_count"]) for bucket in buckets}

    def nearest(self, queries: Iterable[tuple[Vector, Filter]], k: int) -> Iterator[list[KnnHit]]:
        """The `k` nearest documents for each query, best first. A zero vector has none."""
        asked = (
            (where, vector.any() and {"knn": self._knn(vector, where, k, self._prefix)}) for vector, where in queries
        )
        return self._hits(asked, k)

    def has_gloss(self, lang: str) -> bool:
        return lang in self._gloss

    def matching(self, lang: str, texts: Iterable[str], where: Filter, k: int) -> Iterator[list[KnnHit]]:
        """The `k` documents whose gloss in `lang` best matches each text. Their cosines mean nothing."""
        filters = [*self._filters(where, self._prefix), {"exists": {"field": f"{self._prefix}vector"}}]
        matches = ({"match": {f"{self._prefix}{GLOSS}.{lang}": text}} for text in texts)
        return self._hits(((where, {"query": {"bool": {"must": match, "filter": filters}}}) for match in matches), k)

    def find(self, lang: str, ids: Sequence[str], read_text: ReadText) -> dict[str, Document]:
        """By id, those that are there."""
        found, start = dict[str, Document](), self._prefix
        for some in batched(ids, _DOCUMENTS_AT_ONCE):
            query = {"bool": {"filter": [{"term": {f"{start}lang": lang}}, {"terms": {f"{start}id": some}}]}}
            unread = [*self._vector_fields, f"{start}{GLOSS}"]
            body = {"size": 10 * len(some), "query": query, "_source": {"excludes": unread}}
            for hit in search(self._connection, self.location, body)["hits"]["hits"]:
                found |= {one.id: one for one in self._documents(hit["_source"], lang, read_text)}
        return found

    def _documents(self, source: Json, lang: str, read_text: ReadText) -> list[Document]:
        if not self._prefix:
            date = datetime.date.fromisoformat(source["date"][:10]) if source.get("date") else None
            return [Document(lang, source["id"], source["text"], source.get("title"), date)]
        own = source.pop(OWN)[self._prefix.split(".")[1]]
        versions = [one.document for one in stored_versions(own, source, read_text) if one.document.lang == lang]
        # A document with no vector has no version, and like an empty text it finds nothing.
        return versions or [Document(lang, id, "") for id in listed(own["id"])]

    def _hits(self, asked: Iterable[tuple[Filter, Any]], k: int) -> Iterator[list[KnnHit]]:
        """Of each request, or none if in its place stands False."""
        evidence = f"{self._prefix}evidence"
        fetched = {"size": k, "stored_fields": "_none_", "docvalue_fields": [evidence], "track_total_hits": False}
        for batch in batched(asked, _QUERIES_AT_ONCE):
            answers = iter(self._search_all([body | fetched for _, body in batch if body]))
            for where, body in batch:
                hits = next(answers)["hits"]["hits"] if body else []
                yield [_in_language(hit["fields"][evidence], 2 * hit["_score"] - 1, where) for hit in hits]

    def console_request(self, vector: Vector, where: Filter, k: int) -> str:
        """The same search as a person would write it, in the form that Kibana's Dev Tools take."""
        body: Json = {"size": k, "knn": self._knn(vector, where, k, f"{OWN}." if self._prefix else "")}
        body["_source"] = {"excludes": [OWN]} if self._prefix else ["lang", "id", "date", "title"]
        numbers = body["knn"].pop("query_vector")
        body["knn"]["query_vector"] = orjson.Fragment(orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY))
        return f"POST {path(self.name, '_search')}\n{orjson.dumps(body, option=orjson.OPT_INDENT_2).decode()}"

    def _search_all(self, bodies: list[Json]) -> list[Json]:
        answers: dict[int, Json] = {}
        waiting = dict(enumerate(bodies))
        for _ in self._connection.attempts():
            if waiting:
                header = line({"allow_partial_search_results": False})
                lines = b"".join(header + line(body) for body in waiting.values())
                given = self._connection.request("POST", path(self.location, "_msearch"), lines)["responses"]
                answers |= zip(waiting, given, strict=True)
            errors = {number: error for number in waiting if (error := shortfall(answers[number]))}
            waiting = {number: bodies[number] for number in errors}
            if not errors or any(error.status not in PASSING_STATUSES for error in errors.values()):
                break
        if errors:
            raise min(errors.values(), key=lambda error: error.status in PASSING_STATUSES)
        return [answers[number] for number in range(len(bodies))]

    def _knn(self, vector: Vector, where: Filter, k: int, start: str) -> Json:
        if k > MOST_HITS:
            raise ElasticsearchError(f"Elasticsearch gives at most {MOST_HITS:,} neighbours, and {k:,} are needed.")
        return {
            "field": f"{start}vector",
            "k": k,
            "num_candidates": min(max(2 * k, _FEWEST_CANDIDATES), MOST_HITS),
            "filter": self._filters(where, start),
            "query_vector": rounded(vector),
        }

    def _filters(self, where: Filter, start: str) -> list[Json]:
        if where.indexed_after:
            raise PseudoalignError("--indexed-after is for the workspace's own search. With --index, use --since.")
        filters: list[Json] = [{"terms": {f"{start}lang": list(where.langs)}}]
        if where.dated:
            filters.append({"range": {f"{start}date": _days(where.since, where.until)}})
        for name, values, wanted in field_conditions(where.fields):
            any_of = self._any_of(name, values)
            filters.append(any_of if wanted else {"bool": {"must_not": any_of}})
        if where.exclude:
            filters.append({"bool": {"must_not": _only(where.exclude, start)}})
        return filters

    def _any_of(self, name: str, values: list[str]) -> Json:
        term = {"terms": {self._exact_field(name, max(values, key=len)): values}}
        nested = [parent for parent, kind in self._parents(name).items() if kind == "nested" and self._prefix]
        return {"nested": {"path": nested[-1], "query": term, "ignore_unmapped": True}} if nested else term

    def _parents(self, name: str) -> dict[str, str | None]:
        """The type of each field that this one lies in, from the outermost on."""
        parts = name.split(".")
        parents = (".".join(parts[:end]) for end in range(1, len(parts)))
        return {parent: self._mapped.get(parent, {}).get("type") for parent in parents}

    def _exact_field(self, name: str, value: str) -> str:
        """Where the user's field can be matched whole."""
        if not self._prefix:
            if len(value.encode("utf-16-le")) > 2 * LONGEST_VALUE:
                raise PseudoalignError(f"Elasticsearch filters on values of up to {LONGEST_VALUE:,} characters.")
            return f"fields.{name}"
        if "flattened" in self._parents(name).values():
            return name
        if name not in self._mapped:
            raise PseudoalignError(f"{self.name} has no field {name} to filter on.")
        how = self._mapped[name]
        if how.get("type", "object") in ("object", "nested"):
            raise PseudoalignError(f"{name} is an object in {self.name}. Filter on a field of it, as {name}.FIELD.")
        keywords = {f"{name}.{sub}": one for sub, one in how.get("fields", {}).items() if one["type"] == "keyword"}
        exact = keywords if how["type"] in ("text", "match_only_text") else {name: how}
        for field, definition in exact.items():
            if len(value) <= definition.get("ignore_above", len(value)):
                return field
        if exact:
            raise PseudoalignError(f"{self.name} does not index values of {name} that are this long: see ignore_above.")
        raise PseudoalignError(
            f"{name} is a text field of {self.name}, with no keyword sub-field to match whole values."
        )


def _in_language(evidence: list[str], cosine: float, where: Filter) -> KnnHit:
    """An enriched document has evidence for each of its languages."""
    return next(hit for packed in evidence if (hit := read_hit(packed, cosine)).lang in where.langs)


def _only(key: Key, start: str) -> Json:
    return {"bool": {"filter": [{"term": {f"{start}lang": key.lang}}, {"term": {f"{start}id": key.id}}]}}


def _days(since: datetime.date | None, until: datetime.date | None) -> Json:
    # Whole days are stored at midnight UTC, so no rounding is involved.
    return {bound: day.isoformat() for bound, day in (("gte", since), ("lte", until)) if day}
