"""Dotted names in a document's source, as Elasticsearch means them: through objects, arrays and dotted keys alike."""

from collections.abc import Iterator
from typing import Any


def values_at(value: Any, name: str) -> list[Any]:
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, name)]
    if not name:
        return [value]
    if not isinstance(value, dict):
        return []
    return [found for key in value if (rest := _rest(name, key)) is not None for found in values_at(value[key], rest)]


def without(value: Any, name: str) -> Any:
    """A copy that lacks the field, and any object or array that held nothing else."""
    if isinstance(value, list):
        return [kept for item in value if (kept := without(item, name)) or kept == item]
    if not isinstance(value, dict):
        return value
    rest = {key: without(item, inner) if (inner := _rest(name, key)) else item for key, item in value.items()}
    return {key: kept for key, kept in rest.items() if key != name and (kept or kept == value[key])}


def names(value: Any, prefix: str = "") -> Iterator[str]:
    """Of each field that holds a plain value or null."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from names(item, f"{prefix}{key}.")
    elif isinstance(value, list):
        for item in value:
            yield from names(item, prefix)
    else:
        yield prefix[:-1]


def _rest(name: str, key: str) -> str | None:
    return name[len(key) + 1 :] if name == key or name.startswith(f"{key}.") else None
