"""Word lists: tables, OmegaT's glossaries, hunalign's dictionaries and TBX termbases."""

import itertools
import logging
import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pseudoalign_types import PseudoalignError

from .folders import same_language
from .kinds import TABLES, PathLike, kind_of
from .records import fold_name
from .tables import noted, read_table
from .text import name_of, read_lines
from .values import read_id, read_prose
from .xml_files import XML_LANG, read_elements

type ListedWords = tuple[str, str, float]

_log = logging.getLogger("pseudoalign.reading")

_SCORES = ("score", "probability", "weight", "confidence")
_THIRD = "column 3"
"""A score or a comment, in a table with no header."""


class _Lexicon:
    def is_header(self, names: Sequence[str]) -> bool:
        folded = [fold_name(name) for name in names]
        return {"source", "target"} <= {*folded} or (len(folded) > 2 and folded[2] in _SCORES)

    def implied_header(self, cells: Sequence[str]) -> Sequence[str] | None:
        return ("source", "target", _THIRD, *[""] * (len(cells) - 3)) if len(cells) > 1 else None

    def complaint(self, names: Sequence[str]) -> str:
        return "a lexicon needs the columns source, target and, if it has one, score"


def read_lexicon(path: PathLike, langs: Sequence[str] = ()) -> list[ListedWords]:
    """(source, target, score). The score is 1 where the file has none. A termbase gives the terms of `langs`."""
    if kind_of(path) == ".tbx":
        return _read_tbx(path, langs)
    if kind_of(path) not in TABLES and str(path) != "-":
        lines = [line for line in read_lines(path) if line.strip() and not line.startswith("#")]
        if lines and all(" @ " in line and "\t" not in line for line in lines):  # hunalign puts the target first.
            return [(source.strip(), target.strip(), 1) for target, source in (line.split(" @ ", 1) for line in lines)]
    rows = list(read_table(path, _Lexicon(), _entry, spaces=True))
    # One comment among the numbers shows that they too are comments, such as a year or a page.
    scored = all(score is not None for _, _, score in rows)
    return noted([(a, b, score if scored and score is not None else 1) for a, b, score in rows], path, "words")


def _entry(record: Mapping[str, Any]) -> Iterator[tuple[str, str, float | None]]:
    cells = {fold_name(name): value for name, value in record.items()}
    column = next((name for name in _SCORES if name in cells), None)
    written = read_prose(cells.get(column or fold_name(_THIRD)), "score").strip() or "1"
    try:
        score = float(unicodedata.normalize("NFKC", written).replace(",", "."))
    except ValueError:
        score = math.nan
    is_score = 0 <= score < math.inf
    if column and not is_score:
        raise PseudoalignError(f"the score {written[:40]!r} is not a number of 0 or more")
    source, target = (
        (cells["source"], cells["target"]) if {"source", "target"} <= {*cells} else [*cells.values(), None, None][:2]
    )
    yield read_id(source, "source"), read_id(target, "target"), score if is_score else None


def _read_tbx(path: PathLike, langs: Sequence[str]) -> list[ListedWords]:
    found: list[ListedWords] = []
    held, unused = set[str](), 0
    for concept in read_elements(path, ("termEntry", "conceptEntry"), _concept):
        held |= concept.keys()
        sides = [
            concept.get(lang.lower())
            or [t for tag, terms in concept.items() if same_language(tag, lang) for t in terms]
            for lang in langs
        ]
        pairs = [(a, b, 1.0) for a, b in itertools.product(*sides)] if len(sides) == 2 else []
        found += pairs
        unused += not pairs
    if not found:
        raise PseudoalignError(
            f"{name_of(path)}: no entry has terms in {' and '.join(langs)}. "
            f"Its languages are {', '.join(sorted(held)) or 'none'}"
        )
    if unused:
        _log.warning("%s: left out %d entries with no term in one of the two languages.", path, unused)
    return found


def _concept(entry: Any) -> Iterator[dict[str, list[str]]]:
    terms: dict[str, list[str]] = {}
    for section in entry.iterchildren("{*}langSet", "{*}langSec"):
        texts = ("".join(term.itertext()).strip() for term in section.iter("{*}term"))
        terms.setdefault(section.get(XML_LANG, "").lower(), []).extend(filter(None, texts))
    yield terms
