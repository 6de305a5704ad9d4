"""Workbooks and Parquet files. Both are compressed, so their size is checked before they are unpacked."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits
from .values import ErrorCell

_SHARED = "xl/sharedStrings.xml"
_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d{1,10})"[^>]*(?<!/)>')
_SHARED_CELL = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')


def parquet_records(path: Path) -> Iterator[tuple[dict[str, Any], str]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            limits.check_expansion(str(path), path.stat().st_size, sum(group.total_byte_size for group in groups))
            # The vectors in our own export are no field of the documents: the next model makes its own.
            exported = b"pseudoalign.model" in (file.schema_arrow.metadata or {})
            columns = [name for name in file.schema_arrow.names if name != "vector"] if exported else None
            # Small batches, since one stored value may stand for that of every row.
            records = (record for batch in file.iter_batches(16, columns=columns) for record in batch.to_pylist())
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
        with CalamineWorkbook.from_path(path) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).iter_rows(preserve_errors=True)
                    yield sheet.name, _numbered(rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise PseudoalignError(f"{path}: cannot be read as a workbook: {error}") from error


def _numbered(rows: Iterator[Sequence[Any]]) -> Iterator[tuple[Sequence[Any], int]]:
    return (([_value(cell) for cell in row], number) for number, row in enumerate(rows, 1))


def _value(cell: Any) -> Any:
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e15:  # A workbook stores every number as a float.
        return int(cell)
    return ErrorCell(cell.value) if type(cell).__name__ == "CellError" else cell


def _check_size(path: Path) -> None:
    """calamine allocates the whole rectangle around the cells, and copies a shared string into each that uses it."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_expansion(str(path), path.stat().st_size, size)
        parts = archive.namelist() if size <= limits.WHOLE_FILE else []
        shared = archive.read(_SHARED) if _SHARED in parts else b""
        lengths = {b"%d" % number: len(text) for number, text in enumerate(shared.split(b"si>")[1::2])}
        for part in filter(re.compile("xl/worksheets/").match, parts):
            height, last, sheet = 0, b"", archive.read(part)
            for cell in _FILLED_CELL.finditer(sheet):
                height, last = max(height, int(cell[2])), max(last, cell[1].rjust(3, b"@"))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
            if height * width > limits.CELLS:
                raise PseudoalignError(
                    f"{path}: a sheet spans {height:,} rows and {width:,} columns, "
                    f"past the limit of {limits.CELLS:,} cells"
                )
            size += sum(lengths.get(cell[1], 0) for cell in _SHARED_CELL.finditer(sheet))
    if size > limits.WHOLE_FILE:
        raise PseudoalignError(f"{path}: unpacks to more than the limit of {limits.WHOLE_FILE:,} bytes")
