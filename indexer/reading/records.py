"""Records, each a mapping from column to value, from any kind of table: JSON, delimited text, workbook or Parquet."""

import csv
import itertools
import json
import logging
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import orjson

from pseudoalign_types import PseudoalignError

from . import limits
from .binary import parquet_records, sheets
from .kinds import JSON, TABLES, WORKBOOKS, PathLike, kind_of
from .text import join_lines, name_of, stream_lines

type Record = tuple[Mapping[Any, Any], str]
"""The values, and where they stand."""
type Row = tuple[Sequence[Any], int]
"""The cells, and the number of their line."""

_HEADER_WITHIN = 50
_SEPARATORS = "\t,;|"
_BETWEEN_OBJECTS = re.compile(r"[\s,]*")

_log = logging.getLogger("pseudoalign.reading")


class Shape(Protocol):
    """What tells the header of a table from the titles and notes above it."""

    def is_header(self, names: Sequence[str]) -> bool: ...

    def implied_header(self, cells: Sequence[str]) -> Sequence[str] | None:
        """The names of the columns, if these cells can be the first row of a table without a header."""

    def complaint(self, names: Sequence[str]) -> str: ...


def fold_name(name: object) -> str:
    """`Doc ID`, `doc_id` and `docId` are one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def read_records(
    path: PathLike, shape: Shape, *, encoding: str | None = None, spaces: bool = False
) -> Iterator[Record]:
    """`spaces` lets a space part the columns where nothing else does."""
    name, kind = name_of(path), kind_of(path)
    if kind == ".parquet":
        yield from parquet_records(Path(path))
    elif kind in WORKBOOKS:
        yield from _workbook_records(Path(path), shape)
    else:
        lines = stream_lines(path, encoding)
        top = list(itertools.islice(lines, 1))
        while top and not top[-1].strip() and len(top) < _HEADER_WITHIN and (line := next(lines, "")):
            top.append(line)
        lines = itertools.chain(top, lines)
        if kind in JSON or (kind not in TABLES and top and re.match(r'\s*(\{\s*("|$)|\[\s*(\{|$))', top[-1])):
            yield from _json_records(lines, name)
        else:
            yield from _delimited_records(lines, name, shape, _SEPARATORS + " " * spaces)


def _json_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    first = True
    for number, line in enumerate(lines, 1):
        if line.isspace() or not line:
            continue
        if first and (line.lstrip().startswith("[") or line.strip() == "{"):
            text = join_lines(itertools.chain(["\n" * (number - 1), line], lines), name, limits.WHOLE_FILE)
            yield from _json_objects(text, name, 1)
            return
        first = False
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if type(record) is dict:
            yield record, f"{name}, line {number}"
        else:  # The standard library is slower, but it takes the NaN that it writes itself.
            yield from _json_objects(line.rstrip(), name, number)


def _json_objects(text: str, name: str, number: int) -> Iterator[Record]:
    """The objects of an array, or objects that follow each other, as jq prints them."""
    decoder, counted = json.JSONDecoder(), 0
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if text[start] == "[" and text[end - 1] == "]":
        start, end = start + 1, end - 1
    while (start := _BETWEEN_OBJECTS.match(text, start).end()) < end:  # type: ignore[union-attr]
        number, counted = number + text.count("\n", counted, start), start
        try:
            record, start = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            number += text.count("\n", counted, error.pos)
            raise PseudoalignError(
                f"{name}, line {number}: not valid JSON at column {error.colno}: {error.msg}"
            ) from None
        except (RecursionError, ValueError):
            raise PseudoalignError(
                f"{name}, line {number}: nested deeper than the limit of {limits.NESTING}, or holds an endless number"
            ) from None
        if not isinstance(record, dict):
            raise PseudoalignError(f"{name}, line {number}: expected a JSON object, and found {str(record)[:40]!r}")
        yield record, f"{name}, line {number}"


def _delimited_records(lines: Iterator[str], name: str, shape: Shape, separators: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT))
    top = list(itertools.islice(lines, _HEADER_WITHIN))
    split = {
        separator: [next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []) for line in top]
        for separator in separators
    }
    # A header under any separator counts for more than a row that might do without one.
    for implied, (separator, rows) in itertools.product((False, True), split.items()):
        if found := _find_header(rows, shape, implied=implied):
            header, start = found
            _note_titles(name, [line for line in top[: start - (not implied)] if line.strip(f"{separator}\r\n ")])
            body = _split(itertools.chain(top[start:], lines), separator, len(rows[start - (not implied)]), name, start)
            yield from _named(body, header, shape, f"{name}, line")
            return
    if any(line.strip() for line in top):
        raise PseudoalignError(f"{name}: {shape.complaint(_likely_header(split.values()))}")


def _split(lines: Iterator[str], separator: str, width: int, name: str, number: int) -> Iterator[Row]:
    """Rows as `csv` reads them. Many programs write TSV with no quoting, so there a stray quote is text."""
    taken: list[str] = []
    again: deque[str] = deque()

    def take() -> str:
        taken.append(again.popleft() if again else next(lines))
        return taken[-1]

    while True:
        try:
            for cells in csv.reader(
                iter(take, None), delimiter=separator, strict=True, skipinitialspace=separator != "\t"
            ):
                if separator == "\t" and len(taken) > 1 and all(line.count("\t") == width - 1 for line in taken):
                    break  # Two stray quotes have joined whole rows.
                yield cells, number + 1
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "limit" in str(error) and (len(taken) == 1 or separator != "\t"):
                problem = f"a cell is longer than the limit of {limits.DOCUMENT:,} characters"
                raise PseudoalignError(f"{name}, line {number + 1}: {problem}") from None
            if separator not in "\t ":
                problem = f"a quote is not closed, or not doubled inside a quoted cell ({error})"
                raise PseudoalignError(f"{name}, line {number + 1}: {problem}") from None
        number += 1
        yield taken[0].rstrip("\r\n").split(separator), number
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _workbook_records(path: Path, shape: Shape) -> Iterator[Record]:
    """Every visible sheet that has the columns."""
    found = []
    for title, rows in sheets(path):
        top = list(itertools.islice(rows, _HEADER_WITHIN))
        found.append((f"{path}, sheet {title}", [[str(cell) for cell in cells] for cells, _ in top], top, rows))
    found = [sheet for sheet in found if any(map(any, sheet[1]))]
    implied = not any(_find_header(texts, shape, implied=False) for _, texts, _, _ in found)
    headers = [_find_header(texts, shape, implied=implied) for _, texts, _, _ in found]
    if found and not any(headers):
        raise PseudoalignError(f"{path}: {shape.complaint(_likely_header([found[0][1]]))}")
    for (name, texts, top, rows), header in zip(found, headers, strict=True):
        if not header:
            _log.warning("%s is left out: %s", name, shape.complaint(_likely_header([texts])))
            continue
        names, start = header
        _note_titles(name, [" ".join(cells) for cells in texts[: start - (not implied)] if any(cells)])
        yield from _named(itertools.chain(top[start:], rows), names, shape, f"{name}, row")


def _find_header(rows: Sequence[Sequence[str]], shape: Shape, *, implied: bool) -> tuple[Sequence[str], int] | None:
    """The names of the columns, and the place of the first row under them."""
    for place, cells in enumerate(rows):
        names = _trimmed(cells)
        if not implied and shape.is_header(names):
            return names, place + 1
        if implied and not _is_comment(names) and (header := shape.implied_header(names)):
            return header, place
    return None


def _likely_header(tables: Iterable[Sequence[Sequence[str]]]) -> Sequence[str]:
    """The first row of several cells under any separator, else the first row."""
    rows = [_trimmed(cells) for same_line in zip(*tables, strict=False) for cells in same_line]
    return next((names for names in rows if len(names) > 1), max(rows, key=len))


def _note_titles(name: str, titles: Sequence[str]) -> None:
    if titles := [title for title in titles if not title.startswith(("#", "sep="))]:
        _log.info("%s: %d line(s) above the table left out, from %r", name, len(titles), titles[0].strip()[:60])


def _trimmed(cells: Sequence[Any]) -> list[Any]:
    kept = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
    while kept and kept[-1] == "":
        kept.pop()
    return kept


def _is_comment(filled: Sequence[Any]) -> bool:
    return len(filled) == 1 and str(filled[0]).startswith("#")


def _named(rows: Iterable[Row], header: Sequence[str], shape: Shape, place: str) -> Iterator[Record]:
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PseudoalignError(f"{place.rpartition(',')[0]}: two columns are named {twice[0]!r}")
    # Editors trim empty cells from the end of a row, which is harmless if those columns are optional.
    fewest = next((count for count in range(len(names)) if shape.is_header(names[:count])), len(names))
    for cells, number in rows:
        filled = _trimmed(cells)
        if not filled or filled == header or _is_comment(filled):
            continue
        if len(filled) > len(names) or len(cells) < fewest:
            raise PseudoalignError(
                f"{place} {number}: {len(filled)} cell(s) for {len(names)} columns. "
                "Name every column in a header, and quote any cell that holds the separator or a line break"
            )
        yield dict(zip(names, cells, strict=False)), f"{place} {number}"
