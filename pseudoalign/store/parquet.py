"""Documents and their vectors as one Parquet file."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from pseudoalign_types import Progress

from .shelves import Column, Shelf

_ROW_GROUP = 16384
_OWN = {"lang": pa.string(), "id": pa.string(), "title": pa.string(), "text": pa.string(), "date": pa.date32()}
_VECTOR, _TIME = "vector", "date.time"
_EXACT = 2**53  # The largest whole numbers that a float holds.
_TYPES = (
    ({"text"}, pa.string()),
    ({"bool"}, pa.bool_()),
    ({"int", "long"}, pa.int64()),
    ({"int", "float"}, pa.float64()),
    ({"texts"}, pa.list_(pa.string())),
)


def write_parquet(path: Path, shelves: Sequence[Shelf], model: str | None, progress: Progress) -> None:
    """With vectors if `model` is their fingerprint. The file appears only when it is whole."""
    fields = _field_types(shelves)
    columns = [*_OWN.items(), *((_column_name(name), kind or pa.string()) for name, kind in fields.items())]
    if timed := any(Column(shelf, "clocks")[:].any() for shelf in shelves):
        columns.insert(len(_OWN), (_TIME, pa.string()))
    schema = pa.schema(columns)
    if model:
        schema = pa.schema([*columns, (_VECTOR, pa.list_(pa.float32()))], {"pseudoalign.model": model})
    done, total = 0, sum(map(len, shelves))
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with pq.ParquetWriter(partial, schema, compression="zstd", use_dictionary=["lang"]) as writer:
            for shelf in shelves:
                for rows in shelf.blocks(_ROW_GROUP):
                    values = _values(shelf, rows, fields, timed=timed) + ([_vectors(shelf, rows)] if model else [])
                    writer.write_table(pa.table(values, schema=schema))
                    done += rows.stop - rows.start
                    progress("Exporting", done, total)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _values(shelf: Shelf, rows: slice, fields: dict[str, Any], *, timed: bool) -> list[Any]:
    documents = shelf.documents(rows)
    columns = [[getattr(document, name) for document in documents] for name in _OWN]
    if timed:
        columns.append([document.time.isoformat() if document.time else None for document in documents])
    for name, kind in fields.items():
        values = [document.fields.get(name) for document in documents]
        columns.append(values if kind else [None if value is None else orjson.dumps(value) for value in values])
    return columns


def _vectors(shelf: Shelf, rows: slice) -> Any:
    if shelf.vectors is None:
        return [None] * (rows.stop - rows.start)
    block = shelf.vectors[rows]
    return pa.ListArray.from_arrays(np.arange(len(block) + 1, dtype=np.int32) * block.shape[1], block.ravel())


def _field_types(shelves: Sequence[Shelf]) -> dict[str, Any]:
    """The type of each of the user's fields, or None where values of several kinds have to be written as JSON."""
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for shelf in shelves:
        for segment in shelf.segments:
            for text in filter(None, segment.strings("fields", segment.live)):
                for name, value in orjson.loads(text).items():
                    kinds[name].update(() if value is None else (_kind(value),))
    return {name: next((kind for holds, kind in _TYPES if seen <= holds), None) for name, seen in kinds.items()}


def _kind(value: Any) -> str:
    match value:
        case str():
            return "text"
        case bool():
            return "bool"
        case float():
            return "float"
        case int() if value < 2**63:
            return "int" if abs(value) <= _EXACT else "long"
        case list() if all(isinstance(item, str) for item in value):
            return "texts"
    return "other"


def _column_name(field: str) -> str:
    return f"fields.{field}" if field in _OWN or field in (_VECTOR, _TIME) or field.startswith("fields.") else field
