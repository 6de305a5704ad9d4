"""The one file format: named arrays, written once and memory-mapped.

A pack holds each array's raw bytes at a multiple of 64, then a JSON table of their types, shapes and places,
then the length of that table in eight bytes.
"""

import math
import mmap
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

type Array = NDArray[Any]
type Arrays = Mapping[str, Array]

_ALIGNMENT = 64
_SMALL = 1 << 18  # Smaller files are read whole, since each memory map holds a file descriptor.


def write_pack(path: Path, arrays: Arrays) -> None:
    table = {}
    with path.open("xb") as file:
        for name, array in arrays.items():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            table[name] = (repr(np.lib.format.dtype_to_descr(array.dtype)), array.shape, file.tell())
            file.write(raw_bytes(array))
        text = orjson.dumps(table)
        file.write(text + len(text).to_bytes(8, "little"))
        file.flush()
        os.fsync(file.fileno())


def read_pack(path: Path) -> Arrays:
    """Read-only arrays that outlive the file's name. Raises ValueError if the file is no whole pack."""
    from ast import literal_eval

    with path.open("rb") as file:
        small = os.fstat(file.fileno()).st_size < _SMALL
        data = file.read() if small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    table = orjson.loads(data[-8 - int.from_bytes(data[-8:], "little") : -8])
    arrays = {}
    for name, (kind, shape, offset) in table.items():
        dtype = np.lib.format.descr_to_dtype(literal_eval(kind))
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
    return arrays


def raw_bytes(array: Array) -> memoryview:
    if array.dtype.hasobject:
        raise TypeError("An array of Python objects cannot be saved.")
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def narrowed(numbers: Array) -> Array:
    """Whole numbers from 0 up, in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def pack_strings(name: str, strings: Iterable[bytes]) -> Arrays:
    """Byte strings end to end, and where each starts."""
    strings = list(strings)
    starts = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=starts[1:])
    return {name: np.frombuffer(b"".join(strings), np.uint8), f"{name}.starts": narrowed(starts)}


def unpack_strings(arrays: Arrays, name: str, places: Array) -> list[str]:
    data, starts = arrays[name].data, arrays[f"{name}.starts"]
    bounds = zip(starts[places].tolist(), starts[1:][places].tolist(), strict=True)
    return [str(data[start:end], "utf-8") for start, end in bounds]
