"""Timing whole commands, and writing their input."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import orjson

from pseudoalign_types import Key


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def run(*arguments: object) -> Cost:
    """One `pseudoalign` process, with its results thrown away."""
    start = time.perf_counter()
    words = [Path(sys.executable).with_name("pseudoalign"), *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def seconds(work: Callable[..., object], *arguments: object, times: int = 1) -> float:
    """The median of some runs."""

    def once() -> float:
        start = time.perf_counter()
        work(*arguments)
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def write_documents(path: Path, documents: Iterable[dict[str, Any]]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(document) + b"\n" for document in documents)
    return path


def write_pairs(path: Path, pairs: Iterable[tuple[Key, Key]]) -> Path:
    rows = [("lang_a", "id_a", "lang_b", "id_b"), *((*a, *b) for a, b in pairs)]
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path
