"""Workbooks and Parquet files. Both are compressed, so their size is checked before they are unpacked."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def parquet_records(path: Path) -> Iterator[tuple[dict[str, Any], str]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            limits.check_expansion(str(path), path.stat().st_size, sum(group.total_byte_size for group in groups))
            # Small batches, since one stored value may stand for that of every row.
            records = (record for batch in file.iter_batches(batch_size=64) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield record, f"{path}, row {number}"
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise PseudoalignError(f"{path}: cannot be read as Parquet: {error}") from error


def sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[Sequence[Any], int]]]]:
    """The name and the numbered rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path, load_merged_cells=False) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(sheet.name).iter_rows(preserve_errors=True)
                    yield sheet.name, _cells(rows, f"{path}, sheet {sheet.name}")
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise PseudoalignError(f"{path}: cannot be read as a workbook: {error}") from error


def _cells(rows: Iterator[Sequence[Any]], name: str) -> Iterator[tuple[Sequence[Any], int]]:
    from python_calamine import CellError

    for number, row in enumerate(rows, 1):
        for cell in row:
            if isinstance(cell, CellError):
                raise PseudoalignError(f"{name}, row {number}: a cell holds the error {cell.value}")
        # A workbook stores every number as a float.
        yield [int(cell) if type(cell) is float and cell.is_integer() and cell < 1e15 else cell for cell in row], number


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_expansion(str(path), path.stat().st_size, size)
        if size > limits.WHOLE_FILE:
            raise PseudoalignError(f"{path}: unpacks to more than the limit of {limits.WHOLE_FILE:,} bytes")
        # calamine allocates the whole rectangle around the filled cells, so one stray cell can take gigabytes.
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                height = width = 0
                for cell in re.finditer(rb'[<:]c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(part)):
                    column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(cell[1])))
                    height, width = max(height, int(cell[2])), max(width, column)
                if height * width > limits.CELLS:
                    raise PseudoalignError(
                        f"{path}: a sheet spans {height:,} rows and {width:,} columns, "
                        f"past the limit of {limits.CELLS:,} cells"
                    )
