"""Texts that are given as lines, and the two languages that they are in."""

import os
from collections.abc import Iterable, Sequence

from indexer.reading.kinds import MARKED_UP, WORKBOOKS, kind_of, refuse_other_kinds
from indexer.reading.languages import fold_language
from indexer.reading.text import name_of, read_lines
from indexer.reading.text import text_encoding as text_encoding
from pseudoalign_types import PseudoalignError

type Lines = str | os.PathLike[str] | Iterable[str]
"""The path of a file, or the lines themselves."""


def language_pair(langs: Sequence[str]) -> tuple[str, str]:
    if isinstance(langs, str) or len(langs) != 2:
        raise PseudoalignError(f"langs takes two language tags, such as ('ro', 'en'), not {langs!r}")
    return fold_language(langs[0]), fold_language(langs[1])


def load_lines(source: Lines, name: str) -> tuple[list[str], str]:
    """The lines, and what to call them in a message."""
    if isinstance(source, str | os.PathLike):
        refuse_other_kinds(source)
        if kind_of(source) in (*MARKED_UP, *WORKBOOKS):
            raise PseudoalignError(
                f"{source}: {kind_of(source)} files are not lines of text. `sentences --format moses` makes those"
            )
        return read_lines(source), name_of(source)
    lines = list(source)
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise PseudoalignError(f"{name}, line {number}: expected text, not {type(line).__name__}")
    return lines, name


def check_same_length(lines_a: Sequence[str], name_a: str, lines_b: Sequence[str], name_b: str) -> None:
    if len(lines_a) != len(lines_b):
        raise PseudoalignError(
            f"{name_a} has {len(lines_a):,} lines and {name_b} has {len(lines_b):,}: each line must stand opposite "
            "its translation. `sentences --format moses` makes such files"
        )
