"""Text from a file, which may be compressed, or from stdin."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, cast

from pseudoalign_types import PseudoalignError

from . import limits
from .kinds import HTML, PACKED, PathLike, kind_of

_UNPACKERS: dict[str, Callable[..., Any]] = dict(zip(PACKED, (gzip.open, bz2.open, lzma.open), strict=True))
_HEAD = 65_536
_ENCODING = ContextVar("encoding", default="utf-8")


@contextlib.contextmanager
def text_encoding(name: str) -> Iterator[None]:
    """Within this block, a text file that declares no encoding is read in this one, and not as UTF-8."""
    token = _ENCODING.set(_checked(name))
    try:
        yield
    finally:
        _ENCODING.reset(token)


def current_encoding() -> str:
    return _ENCODING.get()


def name_of(path: PathLike) -> str:
    return "stdin" if str(path) == "-" else str(path)


def read_bytes(path: PathLike) -> bytes:
    """The whole file, unpacked."""
    data = io.BytesIO()
    with open_binary(path) as file:
        while data.write(file.read(1 << 20)):
            limits.check_expansion(str(path), Path(path).stat().st_size, data.tell())
            if data.tell() > limits.WHOLE_FILE:
                raise PseudoalignError(f"{path}: longer than the limit of {limits.WHOLE_FILE:,} bytes")
    return data.getvalue()


def read_text(path: PathLike, *, encoding: str | None = None, limit: int = limits.WHOLE_FILE) -> str:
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


def stream_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Lines with their endings as they are. `encoding` is for a file that declares none."""
    name, number, size = name_of(path), 0, 0
    packed, encoding = Path(path).suffix.lower() in PACKED, _checked(encoding or _ENCODING.get())
    try:
        with open_binary(path) as binary, contextlib.ExitStack() as stack:
            # The library, like a browser, takes the mark of UTF-32 for that of UTF-16.
            declared = None if codecs.lookup(encoding).name.startswith("utf-32") else _declared(binary, path)
            encoding, packed_size = declared or encoding, Path(path).stat().st_size if packed else 0
            file = io.TextIOWrapper(binary, encoding=encoding, errors="surrogateescape", newline="")
            stack.callback(file.detach)
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE + 1), ""), 1):
                if len(line) > limits.LINE:
                    raise PseudoalignError(
                        f"{name}, line {number}: longer than the limit of {limits.LINE:,} characters"
                    )
                if packed:
                    limits.check_expansion(name, packed_size, size := size + len(line))
                if not line.isascii():
                    line.encode()  # Fails on the escapes of undecodable bytes, at the very line that holds them.
                if number == 1 and line.count("\0") > max(len(line) // 3, 3):
                    raise UnicodeError  # Any encoding accepts the zeros of a wider one.
                yield line.removeprefix("\ufeff")  # Also within a file, where `cat` leaves byte-order marks.
    except UnicodeError:
        advice = ", though it says so" if declared else ". Save it as UTF-8, or name its --encoding, such as cp1252"
        raise PseudoalignError(f"{name}, line {max(number, 1)}: not {encoding.upper()} text{advice}") from None


def _declared(binary: io.BufferedReader, path: PathLike) -> str | None:
    """The encoding that a byte-order mark or a page's own markup states."""
    from w3lib.encoding import html_body_declared_encoding, read_bom

    head = binary.peek(_HEAD)
    return read_bom(head)[0] or (html_body_declared_encoding(head) if kind_of(path) in HTML else None)


def _checked(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    except LookupError:
        raise PseudoalignError(f"there is no encoding named {encoding!r}") from None
    return encoding


@contextlib.contextmanager
def open_binary(path: PathLike) -> Iterator[io.BufferedReader]:
    """Unpacked. A failure to read, also later on, names the file."""
    opener = _UNPACKERS.get(Path(path).suffix.lower(), open)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as source:
            file = io.BufferedReader(cast(Any, source), _HEAD)
            try:
                yield file
            finally:
                file.detach()  # Leaves stdin open.
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        problem = getattr(error, "strerror", None) or error
        raise PseudoalignError(f"{name_of(path)}: cannot be read: {problem}") from error
