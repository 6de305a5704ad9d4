"""Text from a file, which may be compressed, or from stdin."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits

type PathLike = str | os.PathLike[str]

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def name_of(path: PathLike) -> str:
    return "stdin" if str(path) == "-" else str(path)


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path


def kind_of(path: PathLike) -> str:
    """The suffix that says what a file holds: `.csv` for `A.CSV.gz`."""
    return unpacked_name(Path(path)).suffix.lower()


def read_text(path: PathLike, *, encoding: str = "utf-8", limit: int = limits.WHOLE_FILE) -> str:
    """The whole text, with every line ending in a line feed alone."""
    return join_lines(stream_lines(path, encoding), name_of(path), limit).replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: PathLike) -> list[str]:
    """Every line, empty ones too. A stray carriage return ends no line, so that parallel files stay in step."""
    text = join_lines(stream_lines(path), name_of(path), limits.WHOLE_FILE).replace("\r\n", "\n")
    end = "\n" if "\n" in text else "\r"
    return text.removesuffix(end).split(end) if text else []


def join_lines(lines: Iterable[str], name: str, limit: int) -> str:
    text, size = io.StringIO(newline=""), 0
    for line in lines:
        size += text.write(line)
        if size > limit:
            raise PseudoalignError(f"{name}: longer than the limit of {limit:,} characters")
    return text.getvalue()


def stream_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings as they are."""
    name, number, size = name_of(path), 0, 0
    packed = Path(path).suffix.lower() in _UNPACKERS
    try:
        with open_text(path, encoding) as file:
            packed_size = Path(path).stat().st_size if packed else 0
            while line := file.readline(limits.LINE + 1):
                number, size = number + 1, size + len(line)
                if len(line) > limits.LINE:
                    raise PseudoalignError(
                        f"{name}, line {number}: longer than the limit of {limits.LINE:,} characters"
                    )
                if packed:
                    limits.check_expansion(name, packed_size, size)
                if not line.isascii():
                    line.encode()  # Fails on the escapes of undecodable bytes, at the very line that holds them.
                yield line.removeprefix("\ufeff")  # Also within a file, where `cat` leaves byte-order marks.
    except UnicodeError:
        raise PseudoalignError(
            f"{name}, line {max(number, 1)}: not {encoding.upper()} text. Save the file as UTF-8 "
            "(or, with `index`, name its --encoding, such as utf-16 or cp1252)"
        ) from None


@contextlib.contextmanager
def open_text(path: PathLike, encoding: str) -> Iterator[io.TextIOWrapper]:
    """Unpacked, with undecodable bytes as escapes. A failure to read, also later on, names the file."""
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise PseudoalignError(f"there is no encoding named {encoding!r}") from None
    opener = _UNPACKERS.get(Path(path).suffix.lower(), open)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as binary:
            file = io.TextIOWrapper(binary, encoding=encoding, errors="surrogateescape", newline="")
            try:
                yield file
            finally:
                file.detach()  # Leaves stdin open.
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        problem = getattr(error, "strerror", None) or error
        raise PseudoalignError(f"{name_of(path)}: cannot be read: {problem}") from error
