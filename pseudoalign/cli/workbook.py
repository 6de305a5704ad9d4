"""Rows as an Excel workbook, in which users' text stays text."""

import datetime
import io
import math
import numbers
import tempfile
from collections.abc import Sequence
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from pseudoalign_types import PseudoalignError

from .cells import Rows, cell_text, is_fraction

MOST_ROWS = 1_048_575
LONGEST_CELL = 32_767
"""In UTF-16 units."""
_FIRST_DATE = datetime.date(1900, 3, 1)


def write_workbook(columns: Sequence[str], rows: Rows, file: BinaryIO) -> None:
    """Writes nothing unless all of it fits. A row with something in a column named `check` is coloured."""
    packed, widths, number = io.BytesIO(), [len(name) + 2 for name in columns], 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(
            packed, {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd"}
        ) as book,
    ):
        sheet = book.add_worksheet("results")
        # The text format keeps a cell that starts with = from becoming a formula when someone edits it.
        as_text = book.add_format({"num_format": "@", "text_wrap": True})
        sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            if number > MOST_ROWS:
                raise PseudoalignError(f"a sheet holds at most {MOST_ROWS:,} rows. Ask for fewer, or use --format tsv")
            for column, cell in enumerate(row):
                text = cell_text(cell)
                if len(text) > LONGEST_CELL // 2 and len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:
                    raise PseudoalignError(
                        f"the {columns[column]} of row {number:,} is longer than the {LONGEST_CELL:,} characters "
                        "that a cell holds. Use --format tsv"
                    )
                widths[column] = max(widths[column], len(text))
                _write_cell(sheet, number, column, cell, text, as_text)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width + 2, 80))
        if "check" in columns and number:
            doubt = f'={xl_rowcol_to_cell(1, columns.index("check"), col_abs=True)}<>""'
            rule = {"type": "formula", "criteria": doubt, "format": book.add_format({"bg_color": "#FFF2CC"})}
            sheet.conditional_format(1, 0, number, len(columns) - 1, rule)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(columns) - 1)
    file.write(packed.getbuffer())


def _write_cell(sheet: Any, row: int, column: int, cell: Any, text: str, as_text: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, numbers.Integral) or (is_fraction(cell) and math.isfinite(cell)):
        sheet.write_number(row, column, float(text))
    elif type(cell) is datetime.date and cell >= _FIRST_DATE:
        sheet.write_datetime(row, column, cell)
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for XML of its own, and leave it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], as_text)
    elif text:
        sheet.write_string(row, column, text, as_text)
