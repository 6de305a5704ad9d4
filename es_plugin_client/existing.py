"""An index that someone else made: its mapping, and its documents as plain records."""

import datetime
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import NamedTuple

from pseudoalign_types import PseudoalignError

from .connection import Connection, Json, path
from .fields import GLOSS, OWN, mapped_fields, published_properties
from .reading import pages

_VECTOR_TYPES = ("dense_vector", "sparse_vector")
_DAY = "uuuu-MM-dd"


class SourceRecord(NamedTuple):
    index: str  # type: ignore[assignment]  # It hides tuple.index, which nobody needs here.
    id: str
    source: Json
    dates: Mapping[str, str]
    """For each date field that was asked for, its moment in ISO form and UTC, as the mapping's format reads it."""

    @classmethod
    def of(cls, hit: Json) -> "SourceRecord":
        source = {name: value for name, value in hit.get("_source", {}).items() if name != OWN}
        dates = {name: values[0] for name, values in hit.get("fields", {}).items() if isinstance(values[0], str)}
        return cls(hit["_index"], hit["_id"], source, dates)


class Wanted(NamedTuple):
    """What to read of an index."""

    is_date: Callable[[str], bool] = lambda _: False
    """Whether a field of this name may be a document's date."""
    query: Json | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    """The server narrows by these only roughly, as it knows days in UTC and not as written."""

    def request(self, found: Iterable[Json]) -> tuple[Json, list[Json]]:
        """The part of a search that says what to fetch, and its filters."""
        kinds: dict[str, set[str]] = {}
        for name, definition in (field for mapping in found for field in mapped_fields(mapping)):
            kinds.setdefault(name, set()).add(definition.get("type", "object"))
        dates = sorted(name for name, types in kinds.items() if types <= {"date", "date_nanos"} and self.is_date(name))
        filters = [self.query] if self.query else []
        if bounds := {
            bound: f"{day}||{slack}"
            for bound, day, slack in (("gte", self.since, "-1d"), ("lte", self.until, "+2d"))
            if day
        }:
            inside = [{"range": {name: bounds | {"format": _DAY}}} for name in dates]
            unknown = {"bool": {"must_not": [{"exists": {"field": name}} for name in dates]}}
            filters.append({"bool": {"should": [*inside, unknown]}})
        return {"fields": [{"field": name, "format": "strict_date_optional_time"} for name in dates]}, filters


def mappings(connection: Connection, index: str) -> dict[str, Json]:
    """The mapping of each index that the name, alias or pattern stands for."""
    if index.strip(",") in ("", ".", ".."):  # An empty name would stand for every index.
        raise PseudoalignError(f"{index!r} cannot name an index.")
    found = connection.request("GET", path(index, "_mapping"), ignore_unavailable="true")
    if not found:
        raise PseudoalignError(f"{connection.url} has no index or alias {index} that this user may see.")
    return {name: one["mappings"] for name, one in found.items()}


def vector_fields(found: Iterable[Json]) -> list[str]:
    """Large, and of no use to a reader of text."""
    named = (field for mapping in found for field in mapped_fields(mapping))
    return sorted({name for name, definition in named if definition.get("type") in _VECTOR_TYPES})


def records(connection: Connection, index: str, wanted: Wanted | None = None) -> Generator[SourceRecord]:
    """The documents, without their vectors and whatever else we have added. Close it before the connection."""
    found = mappings(connection, index)
    published = {name for name, mapping in found.items() if OWN in mapping.get("_meta", {})}
    derived = published_properties(0).keys() - {"id", "lang", "date", "title", "text"} | {GLOSS}
    body, filters = (wanted or Wanted()).request(found.values())
    body |= {"_source": {"excludes": [OWN, *vector_fields(found.values())]}, "query": {"bool": {"filter": filters}}}
    for hits in pages(connection, index, body):
        for record in map(SourceRecord.of, hits):
            if record.index in published:
                own = {name: value for name, value in record.source.items() if name not in derived}
                record = record._replace(source=record.source.get("fields", {}) | own)
            yield record
