"""Sentence pairs as a translation memory, or as line-parallel files."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from indexer.reading.languages import fold_language
from pseudoalign_types import PseudoalignError

from .rows import BitextPair, SentencePair, Unit
from .tmx import tmx_lines
from .untranslated import translated_only

type Rows = Iterable[SentencePair | BitextPair | Unit]

_log = logging.getLogger(__name__)
# All that any common reader ends a line at.
_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def write_tmx(rows: Rows, path: str | os.PathLike[str], *, langs: Sequence[str] = ()) -> None:
    """Write the rows of `bitext` or `memory`, or of `sentences` with their `langs`, as TMX 1.4b."""
    lines = as_tmx(rows, langs)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def as_tmx(rows: Rows, langs: Sequence[str]) -> Iterator[str]:
    units = _units(rows, langs)
    sources = {unit.langs[0] for unit in units}
    return tmx_lines(units, sources.pop() if len(sources) == 1 else "*all*")


def write_moses(rows: Rows, prefix: str | os.PathLike[str], *, langs: Sequence[str] = ()) -> list[Path]:
    """Write PREFIX.LA and PREFIX.LB or, for several pairs of languages, PREFIX.LA-LB.LA and so on."""
    groups: defaultdict[tuple[str, ...], list[Unit]] = defaultdict(list)
    if langs:
        groups[tuple(map(fold_language, langs))] = []  # Files from an earlier run must not pass for this one's.
    for unit in _units(rows, langs):
        groups[unit.langs].append(unit)
    if any(len(set(pair)) == 1 for pair in groups):
        raise PseudoalignError("Moses files are named after their languages, so the two tags must differ")
    paths, breaks = [], 0
    for pair, units in groups.items():
        stem = f"{os.fspath(prefix)}.{'-'.join(pair)}" if len(groups) > 1 else os.fspath(prefix)
        for side, lang in enumerate(pair):
            lines = [_LINE_BREAK.subn(" ", unit.texts[side]) for unit in units]
            breaks += sum(count for _, count in lines)
            paths.append(Path(f"{stem}.{lang}"))
            paths[-1].write_text("".join(f"{line}\n" for line, _ in lines), encoding="utf-8", newline="")
        _log.info("Wrote %s lines each to %s and %s.", f"{len(units):,}", *paths[-2:])
    if breaks:
        _log.warning("Wrote %s line break(s) within sentences as spaces, to keep the files in step.", f"{breaks:,}")
    return paths


def without_copies(units: Iterable[Unit]) -> list[Unit]:
    runs = ((langs, list(run)) for langs, run in groupby(units, lambda unit: unit.langs))
    return [unit for langs, run in runs for unit in translated_only(run, [unit.texts for unit in run], langs)]


def _units(rows: Rows, langs: Sequence[str]) -> list[Unit]:
    """Both formats hold translations only, to which `bitext` and `memory` have already cut their rows."""
    units: list[Unit] = []
    for kind, run in groupby(rows, type):
        found = (_unit(row, langs) for row in run if isinstance(row, Unit) or (row.lines_a and row.lines_b))
        units += without_copies(found) if kind is SentencePair else found
    return units


def _unit(row: SentencePair | BitextPair | Unit, langs: Sequence[str]) -> Unit:
    if isinstance(row, Unit):
        return row
    if isinstance(row, BitextPair):
        pair, names = (row.lang_a, row.lang_b), (row.id_a, row.id_b)
    elif len(langs) == 2 and not isinstance(langs, str):
        pair, names = (fold_language(langs[0]), fold_language(langs[1])), (row.document, row.document)
    else:
        raise PseudoalignError("rows from `sentences` need their two languages, such as langs=('de', 'fr')")
    a, b = (
        {"document": name, "sentences": ",".join(map(str, lines))}
        for name, lines in zip(names, (row.lines_a, row.lines_b), strict=True)
    )
    return Unit(pair, (row.text_a, row.text_b), {"score": f"{row.score:.4f}"}, (a, b))
