"""The two inputs of `sentences`, as pairs of documents."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.reading.folders import walk
from indexer.reading.kinds import PAGES, kind_of, unpacked_name
from indexer.reading.pages import read_page
from indexer.reading.text import name_of, read_lines, read_text
from pseudoalign.lines import Lines, load_lines
from pseudoalign_types import PseudoalignError

from .splitting import join_sentences, split_sentences

_log = logging.getLogger(__name__)


class Sentences(NamedTuple):
    texts: list[str]
    numbers: Sequence[int]
    """Empty lines are no sentences, but count."""

    @classmethod
    def of_lines(cls, lines: Sequence[str]) -> "Sentences":
        numbers = [number for number, line in enumerate(lines) if line.strip()]
        return cls([lines[number] for number in numbers], numbers)

    @classmethod
    def of_text(cls, text: str, lang: str) -> "Sentences":
        return cls.of_lines(split_sentences(text, lang))

    def passage(self, start: int, end: int) -> tuple[tuple[int, ...], str]:
        return tuple(self.numbers[start:end]), join_sentences(self.texts[start:end])


class TextPair(NamedTuple):
    name: str
    a: Sentences
    b: Sentences


def read_text_pairs(a: Lines, b: Lines, langs: tuple[str, str], *, presplit: bool) -> list[TextPair]:
    path_a, path_b = (Path(source) if isinstance(source, str | os.PathLike) else None for source in (a, b))
    named: Iterable[tuple[str, Lines, Lines]] = [(Path(name_of(path_a)).name if path_a else "", a, b)]
    if path_a and path_b and path_a.is_dir() and path_b.is_dir():
        named = _same_named(path_a, path_b)
    elif folder := next((path for path in (path_a, path_b) if path and path.is_dir()), None):
        raise PseudoalignError(f"{folder} is a folder and the other text is not: give two files or two folders")
    pairs = [
        TextPair(name, _read(x, "a", langs[0], presplit), _read(y, "b", langs[1], presplit)) for name, x, y in named
    ]
    for source, sides in (path_a or "a", [pair.a for pair in pairs]), (path_b or "b", [pair.b for pair in pairs]):
        if not any(side.texts for side in sides):
            raise PseudoalignError(f"{name_of(source)} holds no text")
    return pairs


def _read(source: Lines, name: str, lang: str, presplit: bool) -> Sentences:
    if not isinstance(source, str | os.PathLike):
        lines = load_lines(source, name)[0]
        return Sentences.of_lines(lines) if presplit else Sentences.of_text("\n".join(lines), lang)
    if presplit:
        return Sentences.of_lines(read_lines(source))
    if kind_of(source) not in PAGES or kind_of(source) == ".txt":
        return Sentences.of_text(read_text(source), lang)
    page = read_page(source)
    return Sentences.of_text(f"{page.get('title') or ''}\n\n{page['text']}", lang)


def _same_named(a: Path, b: Path) -> list[tuple[str, Path, Path]]:
    files_a, files_b = _by_name(a), _by_name(b)
    shared = sorted(files_a.keys() & files_b.keys())
    if not shared:
        raise PseudoalignError(f"no file in {a} has a namesake in {b}: a text and its translation need the same name")
    for folder, files in (a, files_a), (b, files_b):
        if alone := sorted(name for key, (name, _) in files.items() if key not in files_a or key not in files_b):
            shown = ", ".join(alone[:5]) + ", ..." * (len(alone) > 5)
            _log.warning("%s: left out %d file(s) with no namesake in the other folder: %s", folder, len(alone), shown)
    return [(*files_a[key], files_b[key][1]) for key in shared]


def _by_name(folder: Path) -> dict[str, tuple[str, Path]]:
    """Each file's name and path, by that name less any suffix of a page: guide.md and guide.html are namesakes."""
    files: dict[str, tuple[str, Path]] = {}
    for path in walk(folder):
        name = unpacked_name(path.relative_to(folder))
        key = unicodedata.normalize("NFC", (name.with_suffix("") if kind_of(path) in PAGES else name).as_posix())
        if key in files:
            raise PseudoalignError(f"{files[key][1]} and {path} have the same name: keep one of them in the folder")
        files[key] = path.relative_to(folder).as_posix(), path
    return files
