"""Rows as a table for the terminal.

Rich measures and wraps the text. Its own tables hold every row and draw some hundreds a second, so the layout is ours.
"""

import itertools
import numbers
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from .cells import Rows, cell_text, is_fraction

_GAP = "  "
_NARROWEST = 12
_MEASURED = 2000
"""How many rows set the widths. A longer cell further down wraps."""
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return " ".join(_CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", _DIRECTION.sub("", text)).split())


def table_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    rows = iter(rows)
    top = list(itertools.islice(rows, _MEASURED))
    if not top:
        return
    by_column = list(zip(columns, *top, strict=True))
    numeric = [
        any(isinstance(cell, numbers.Real) and not isinstance(cell, bool) for cell in cells) for cells in by_column
    ]
    widths = [max(cell_len(_shown(cell)) for cell in cells) for cells in by_column]
    # Off a terminal there is no edge to wrap at.
    _fit(widths, shutil.get_terminal_size((10_000, 0)).columns - len(_GAP) * (len(columns) - 1))
    console = Console()

    def draw(row: Sequence[Any]) -> Iterator[str]:
        cells = [
            [text]
            if right or cell_len(text) <= width
            else [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]
            for text, width, right in zip(map(_shown, row), widths, numeric, strict=True)
        ]
        for parts in itertools.zip_longest(*cells, fillvalue=""):
            yield _GAP.join(map(_padded, parts, widths, numeric)).rstrip()

    styled = sys.stdout.isatty() and not console.is_dumb_terminal
    yield from (f"{click.style(line, bold=True) if styled else line}\n" for line in draw(columns))
    yield _GAP.join("─" * width for width in widths) + "\n"
    yield from (f"{line}\n" for row in itertools.chain(top, rows) for line in draw(row))


def _shown(cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return f"{cell:.3f}" if is_fraction(cell) else printable(cell_text(cell))


def _fit(widths: list[int], room: int) -> None:
    """Narrow the widest columns, so that texts wrap before ids do."""
    cap = min(max(widths), room)
    while cap > _NARROWEST and sum(min(width, cap) for width in widths) > room:
        cap -= 1
    widths[:] = [min(width, max(cap, _NARROWEST)) for width in widths]


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    if _RIGHT_TO_LEFT.search(text):
        text = f"\u2068{text}\u2069"  # Isolated, or it would swap places with the numbers beside it.
    return padding + text if right else text + padding
