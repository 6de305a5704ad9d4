"""Rows of results on stdout, in the format asked for."""

import csv
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from .options import Decorator

TABLE_FORMATS = ("table", "tsv", "jsonl")


def format_option(*more: str) -> Decorator:
    """`--format`, passed as `form`. The command itself writes the formats named in `more`."""
    return click.option(
        "--format",
        "form",
        type=click.Choice([*TABLE_FORMATS, *more], case_sensitive=False),
        default=lambda: "table" if sys.stdout.isatty() else "tsv",
        help="How to write the results.  [default: table on a terminal, else tsv]",
    )


def write_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], form: str) -> None:
    if form == "jsonl":
        import orjson

        for row in rows:
            sys.stdout.write(orjson.dumps(dict(zip(columns, row, strict=True))).decode() + "\n")
    elif form == "tsv":
        writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(rows)
    else:
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(*columns, box=None)
        for row in rows:
            table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
        Console().print(table)
