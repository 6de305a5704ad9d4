"""Timing whole commands, and writing their input."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import IO, Any, NamedTuple

import orjson

from pseudoalign_types import Key

PROGRAM = Path(sys.executable).with_name("pseudoalign")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def run(*arguments: object, output: IO[bytes] | int = subprocess.DEVNULL) -> Cost:
    """One `pseudoalign` process."""
    start = time.perf_counter()
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=output) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def timed_command(*arguments: object) -> tuple[list[str], float]:
    """The lines that a command prints, and its seconds from start to exit."""
    with tempfile.TemporaryFile() as output:
        cost = run(*arguments, output=output)
        output.seek(0)
        return output.read().decode().split("\n")[:-1], cost.seconds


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
