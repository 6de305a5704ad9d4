"""Rows of results on stdout, in the format asked for."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from pseudoalign_types import PseudoalignError

from .cells import Rows, cell_text, is_fraction, json_text, score_text, score_texts
from .destination import output_options
from .options import Decorator

TABLE_FORMATS = ("table", "tsv", "jsonl", "xlsx")

_BATCH = 2000

type Block = Sequence[Sequence[Any]]
"""One or more rows, as the cells of each column."""


def format_option(*more: str) -> Decorator:
    """`--format` and `-o`. `write_rows` also knows `trec`; the command itself writes any other format in `more`."""
    forms = list(dict.fromkeys([*TABLE_FORMATS, *more]))
    return output_options(forms, lambda: "table" if sys.stdout.isatty() else "tsv", "table on a terminal, else tsv")


def write_rows(columns: Sequence[str], rows: Rows, form: str) -> None:
    if form == "tsv":
        write_columns(columns, ([*zip(*batch, strict=True)] for batch in itertools.batched(rows, _BATCH)), form)
    elif form == "table":
        from .table import table_lines

        sys.stdout.writelines(table_lines(columns, rows))
    elif form == "xlsx":
        from .workbook import write_workbook

        write_workbook(columns, rows, sys.stdout.buffer)
    else:
        sys.stdout.writelines({"jsonl": _jsonl, "trec": _trec}[form](columns, rows))
    sys.stdout.flush()  # So that a full disk is an error of the command, and notes on stderr come after the rows.


def write_columns(columns: Sequence[str], blocks: Iterable[Block], form: str) -> None:
    if form == "tsv":
        sys.stdout.writelines(map(_tsv, itertools.chain([[[name] for name in columns]], blocks)))
        sys.stdout.flush()
    else:
        write_rows(columns, (row for block in blocks for row in zip(*block, strict=True)), form)


def _tsv(block: Block) -> str:
    """By columns, which is faster than `csv` and, unlike it before Python 3.13, quotes carriage returns."""
    lines = map("\t".join, zip(*map(_tsv_column, block), strict=True))
    return "\n".join(lines if len(block) > 1 else (line or '""' for line in lines)) + "\n"


def _tsv_column(cells: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, cells))
    if kinds == {int}:
        return map(repr, cells)
    if len(kinds) == 1 and is_fraction(cells[0]):
        return score_texts(cells)
    texts = cells if kinds == {str} else list(map(cell_text, cells))
    if not _needs_quotes("".join(texts)):
        return texts
    return ('"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text for text in texts)


def _needs_quotes(text: str) -> bool:
    return "\t" in text or "\n" in text or "\r" in text or '"' in text


def _jsonl(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    for row in rows:
        cells = (cell if type(cell) in (str, int) or not is_fraction(cell) else float(score_text(cell)) for cell in row)
        yield json_text(dict(zip(columns, cells, strict=True))) + "\n"


def _trec(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """A run for trec_eval, from the rows of `search` or `neighbors`. White space in an id is percent-encoded."""
    names = ("query", "id") if "query" in columns else ("id_a", "id_b")
    query, found, rank, score = (columns.index(name) for name in (*names, "rank", "score"))
    for name, ranking in itertools.groupby(rows, lambda row: row[query]):
        seen = set()
        for row in ranking:
            if row[found] in seen:
                raise PseudoalignError(f"the id {row[found]!r} stands in two languages: give one --to for a TREC run")
            seen.add(row[found])
            ids = [re.sub(r"\s", lambda space: quote(space[0]), str(text)) for text in (name, row[found])]
            yield f"{ids[0]} Q0 {ids[1]} {row[rank]} {score_text(row[score])} pseudoalign\n"
