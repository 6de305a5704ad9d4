"""Sentence pairs as a sheet for a translator to correct, and the corrected sheet as units of a memory."""

import functools
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from indexer.reading.kinds import PathLike
from indexer.reading.languages import fold_language, language_named
from indexer.reading.records import fold_name
from indexer.reading.tables import read_table
from indexer.reading.values import ErrorCell, read_prose
from indexer.tokens import normalize
from pseudoalign_types import PseudoalignError

from .rows import BitextPair, SentencePair, Unit
from .untranslated import untranslated

_log = logging.getLogger(__name__)

SURE = 0.9
_NUMBER = re.compile(r"\d+(?:[.\s'’٫٬]\d{3}(?!\d))*")
_OUR_COLUMNS = {*map(fold_name, (*SentencePair._fields, *BitextPair._fields, "check"))}


def review_sheet(
    columns: Sequence[str], rows: Sequence[SentencePair | BitextPair], langs: Sequence[str]
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """With a column that says what to `check` in a row, and with the languages, so that the sheet explains itself."""
    added = () if "lang_a" in columns else tuple(map(fold_language, langs))
    sheet = []
    for pair, group in groupby(rows, lambda row: (row.lang_a, row.lang_b) if isinstance(row, BitextPair) else added):
        run = list(group)
        copies = untranslated([(row.text_a, row.text_b) for row in run], pair)
        sheet += [(*row, _doubt(row, copy), *added) for row, copy in zip(run, copies, strict=True)]
    return [*columns, "check", *("lang_a", "lang_b")[: len(added)]], sheet


def _doubt(row: SentencePair | BitextPair, is_copy: bool) -> str:
    if not (row.lines_a and row.lines_b):
        return "no counterpart"
    if is_copy:
        return "untranslated"
    if row.score < SURE:
        return "doubtful"
    a, b = (
        {re.sub(r"\D", "", n).lstrip("0") for n in _NUMBER.findall(normalize(text))}
        for text in (row.text_a, row.text_b)
    )
    # One side may spell a number out, so it takes a number on each side that the other lacks.
    return "numbers differ" if a - b and b - a else ""


class _Sheet:
    def is_header(self, names: Sequence[str]) -> bool:
        is_row = any(name[:1].isdigit() for name in names)  # Our own rows have cells that name two languages.
        return {"texta", "textb"} <= {*map(fold_name, names)} or (
            len(_language_columns(tuple(names))) == 2 and not is_row
        )

    def implied_header(self, cells: Sequence[str]) -> None:
        return None

    def complaint(self, names: Sequence[str]) -> str:
        found = ", ".join(repr(name[:30]) for name in names[:20])
        return f"sentence pairs need the columns text_a and text_b, or two named as en and de. Found {found}"


@functools.lru_cache
def _language_columns(names: tuple[str, ...]) -> list[str]:
    named = [name for name in names if language_named(name)]
    return named if len(named) <= 2 else [name for name in named if name.lower() not in ("id", "no")]


def read_sheet(path: PathLike, langs: Sequence[str] = ()) -> list[Unit]:
    """The rows with text on both sides. Columns of the user's own become fields."""
    latest, folded, tag = tuple(map(fold_language, langs)), functools.cache(fold_name), functools.cache(fold_language)

    def convert(record: Mapping[str, Any]) -> Iterator[Unit]:
        nonlocal latest
        cells = {name: _cell(value, name) for name, value in record.items()}
        ours = {folded(name): value for name, value in cells.items()}
        if "texta" in ours or "textb" in ours:
            texts, named = (ours.get("texta", ""), ours.get("textb", "")), []
            # A row that the translator inserted has the languages of the one above it.
            stated = ours.get("langa"), ours.get("langb")
            latest = (tag(stated[0]), tag(stated[1])) if stated[0] and stated[1] else latest
        elif len(named := _language_columns(tuple(cells))) == 2:
            texts, latest = (cells[named[0]], cells[named[1]]), tuple(map(tag, named))
        else:
            raise PseudoalignError(_Sheet().complaint(list(cells)))
        own = {name: value for name, value in cells.items() if folded(name) not in _OUR_COLUMNS and name not in named}
        origins = [
            {"document": ours.get(f"id{side}") or ours.get("document", ""), "sentences": ours.get(f"lines{side}", "")}
            for side in "ab"
        ]
        yield Unit((latest or ("", ""))[:2], texts, {"score": ours.get("score", ""), **own}, (origins[0], origins[1]))  # type: ignore[arg-type]

    rows = list(read_table(path, _Sheet(), convert))
    first = next((row.langs for row in rows if all(row.langs)), None)
    if rows and not first:
        raise PseudoalignError(f"{path}: does not name its two languages: give --langs")
    units = [row if all(row.langs) else row._replace(langs=first or row.langs) for row in rows if all(row.texts)]
    if len(units) < len(rows):
        _log.warning("%s: left out %s row(s) with no text on one side.", path, f"{len(rows) - len(units):,}")
    return units


def _cell(value: Any, column: str) -> str:
    if isinstance(value, ErrorCell) and not (fold_name(column) in ("texta", "textb") or language_named(column)):
        return ""  # A failed formula beside the texts is no value.
    return read_prose(",".join(map(str, value)) if isinstance(value, list) else value, column).strip()
