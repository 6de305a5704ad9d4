"""Typed objects as named arrays, and back. A saved object is memory-mapped, and holds no pickle.

The annotations say what is stored. A field is an array, a sparse matrix, a number, a string, a tuple of strings, a
mapping, another such object, or any of these or None. Reading a missing array is an error.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeAliasType, Union, cast, get_args, get_origin

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Arrays = Mapping[str, NDArray[Any]]

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def as_arrays(value: object, path: str = "") -> dict[str, NDArray[Any]]:
    """Each array is named by the fields that lead to it, such as `/space/tables/0/vectors`."""
    if value is None:
        return {f"{path}/none": np.array(True)}
    if isinstance(value, Mapping):
        parts = {"keys": np.array(list(value))} | {str(number): each for number, each in enumerate(value.values())}
    elif isinstance(value, csr_array):
        parts = {name: getattr(value, name) for name in _SPARSE_PARTS}
    elif names := _field_types(type(value)):
        parts = {name: getattr(value, name) for name in names}
    else:
        return {path: np.asarray(value)}
    return {name: array for part, each in parts.items() for name, array in as_arrays(each, f"{path}/{part}").items()}


def from_arrays[T](kind: type[T], arrays: Arrays, classes: Mapping[Any, type] | None = None, path: str = "") -> T:
    """`classes` gives the class that stands for a protocol."""
    return cast(T, _read(kind, arrays, classes or {}, path))


def _read(kind: Any, arrays: Arrays, classes: Mapping[Any, type], path: str) -> Any:
    while isinstance(kind, TypeAliasType):
        kind = kind.__value__
    kind, origin, arguments = classes.get(kind, kind), get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return None if f"{path}/none" in arrays else _read(arguments[0], arrays, classes, path)
    if origin is Mapping:
        keys = (tuple(key) if isinstance(key, list) else key for key in arrays[f"{path}/keys"].tolist())
        return {key: _read(arguments[1], arrays, classes, f"{path}/{number}") for number, key in enumerate(keys)}
    if kind is csr_array:
        *parts, shape = (arrays[f"{path}/{name}"] for name in _SPARSE_PARTS)
        return csr_array(tuple(parts), shape=tuple(shape.tolist()))
    if names := _field_types(kind):
        return kind(**{name: _read(each, arrays, classes, f"{path}/{name}") for name, each in names.items()})
    if origin in (np.ndarray, NDArray):
        return arrays[path]
    return tuple(arrays[path].tolist()) if origin is tuple else arrays[path].item()


def _field_types(kind: Any) -> dict[str, Any]:
    """Of a dataclass or a named tuple. Anything else has none."""
    if is_dataclass(kind):
        return {field.name: field.type for field in fields(kind)}
    return cast(dict[str, Any], kind.__annotations__) if hasattr(kind, "_fields") else {}
