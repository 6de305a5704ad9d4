"""The one file format: named arrays, written once and memory-mapped.

A pack holds each array's raw bytes at a multiple of 64, then a JSON table of their types, shapes and places,
then the length of that table in eight bytes.
"""

import math
import mmap
import os
import sys
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

type Array = NDArray[Any]
type Arrays = Mapping[str, Array]

_ALIGNMENT = 64
SMALL = 1 << 18
"""Smaller files are read whole, since each memory map holds a file descriptor."""


class Seal(NamedTuple):
    """What a file was when it was written."""

    size: int
    checksum: str


class Contents:
    """The bytes of a file, which outlive its name."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.size = os.fstat(file.fileno()).st_size
            self._data = file.read() if self.size < SMALL else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def seal(self) -> Seal:
        seal = Seal(self.size, xxh3_64_hexdigest(self._data))
        self.release()
        return seal

    def release(self) -> None:
        """Leave the pages that were read to the system's cache. The arrays stay valid."""
        if isinstance(self._data, mmap.mmap) and sys.platform != "win32":
            self._data.madvise(mmap.MADV_DONTNEED)

    @cached_property
    def arrays(self) -> Arrays:
        """Read-only. Raises ValueError if the file is no whole pack."""
        data, arrays = self._data, {}
        try:
            for name, (kind, shape, offset) in orjson.loads(
                data[-8 - int.from_bytes(data[-8:], "little") : -8]
            ).items():
                arrays[name] = np.frombuffer(data, _dtype(kind), math.prod(shape), offset).reshape(shape)
        except (AttributeError, TypeError, SyntaxError, OverflowError) as error:
            raise ValueError("The table of the pack cannot be read.") from error
        return arrays


@cache
def _dtype(described: str) -> np.dtype[Any]:
    from ast import literal_eval

    return np.lib.format.descr_to_dtype(literal_eval(described))


def write_pack(path: Path, arrays: Arrays) -> Seal:
    table, checksum = {}, xxh3_64()
    with path.open("xb") as file:

        def write(data: bytes | memoryview) -> None:
            file.write(data)
            checksum.update(data)

        for name, array in arrays.items():
            write(bytes(-file.tell() % _ALIGNMENT))
            table[name] = (repr(np.lib.format.dtype_to_descr(array.dtype)), array.shape, file.tell())
            write(raw_bytes(array))
        text = orjson.dumps(table)
        write(text + len(text).to_bytes(8, "little"))
        file.flush()
        os.fsync(file.fileno())
        return Seal(file.tell(), checksum.hexdigest())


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
