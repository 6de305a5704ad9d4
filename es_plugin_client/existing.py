"""An index that someone else made: its mapping, and its documents as plain records."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pseudoalign_types import PseudoalignError

from .connection import Connection, Json, path
from .fields import OWN, published_properties
from .reading import pages

_VECTOR_TYPES = ("dense_vector", "sparse_vector")


class SourceRecord(NamedTuple):
    index: str  # type: ignore[assignment]  # It hides tuple.index, which nobody needs here.
    id: str
    source: Json

    def row(self, id_column: str | None) -> tuple[Json, str]:
        """The source, with `_id` unless it has an id of its own, and where it is from."""
        has_id = id_column != "_id" if id_column else "id" in self.source
        return self.source if has_id else self.source | {"_id": self.id}, f"index {self.index}, _id {self.id}"


def mappings(connection: Connection, index: str) -> dict[str, Json]:
    """The mapping of each index that the name, alias or pattern stands for."""
    if index.strip(",") in ("", ".", ".."):  # An empty name would stand for every index.
        raise PseudoalignError(f"{index!r} cannot name an index.")
    found = connection.request("GET", path(index, "_mapping"), ignore_unavailable="true")
    if not found:
        raise PseudoalignError(f"{connection.url} has no index or alias {index} that this user may see.")
    return {name: one["mappings"] for name, one in found.items()}


def mapped_fields(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """Each field's dotted name and definition."""
    for name, definition in mapping.get("properties", {}).items():
        yield prefix + name, definition
        yield from mapped_fields(definition, f"{prefix}{name}.")


def vector_fields(found: Iterable[Json]) -> list[str]:
    """Large, and of no use to a reader of text."""
    named = (field for mapping in found for field in mapped_fields(mapping))
    return sorted({name for name, definition in named if definition.get("type") in _VECTOR_TYPES})


def records(connection: Connection, index: str) -> Iterator[SourceRecord]:
    """Every document, without its vectors and whatever else we have added to it."""
    found = mappings(connection, index)
    published = {name for name, mapping in found.items() if OWN in mapping.get("_meta", {})}
    derived = published_properties(0).keys() - {"id", "lang", "date", "title", "text"}
    for hits in pages(connection, index, {"_source": {"excludes": [OWN, *vector_fields(found.values())]}}):
        for hit in hits:
            source = hit.get("_source", {})
            if hit["_index"] in published:
                source = source.get("fields", {}) | {name: source[name] for name in source.keys() - derived}
            yield SourceRecord(hit["_index"], hit["_id"], source)
