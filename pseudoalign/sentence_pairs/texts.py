"""The two inputs of `sentences`, as pairs of documents."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import regex
from icu4py.breakers import WordBreaker

from aligner.sentences.side import Side, read_side
from indexer.reading import limits
from indexer.reading.kinds import MARKED_UP, kind_of, refuse_other_kinds
from indexer.reading.pages import read_page
from indexer.reading.text import name_of
from indexer.reading.wrapping import join_passages
from indexer.tokens import normalize, tokenize
from pseudoalign.lines import Lines, load_lines
from pseudoalign_types import PAIR_MARK, PseudoalignError

from .namesakes import is_text, namesakes
from .splitting import split_sentences

_IDEOGRAPH = regex.compile(r"\p{Han}")
_IDEOGRAPH_RUN = regex.compile(r"([[\p{Han}\p{Hiragana}\p{Katakana}ー]&&\p{L}]+)", regex.V1)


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
        return tuple(self.numbers[start:end]), join_passages(self.texts[start:end])


class TextPair(NamedTuple):
    name: str
    a: Sentences
    b: Sentences


def terms_of(text: str) -> list[str]:
    """The tokens, and after the characters of each Chinese or Japanese word the word itself, which says more."""
    if text.isascii() or not _IDEOGRAPH.search(text):
        return tokenize(text)
    terms: list[str] = []
    for place, piece in enumerate(_IDEOGRAPH_RUN.split(text)):
        if place % 2:
            words = WordBreaker(normalize(piece), "en")
            terms += [term for word in words for term in ([*word, PAIR_MARK.join(word)] if word[1:] else word)]
        elif piece:
            terms += tokenize(piece)
    return terms


def read_sides(pairs: Sequence[TextPair]) -> tuple[Side, Side]:
    return read_side([pair.a.texts for pair in pairs], terms_of), read_side([pair.b.texts for pair in pairs], terms_of)


def read_text_pairs(a: Lines, b: Lines, langs: tuple[str, str], *, presplit: bool) -> list[TextPair]:
    path_a, path_b = (Path(source) if isinstance(source, str | os.PathLike) else None for source in (a, b))
    named: Iterable[tuple[str, Lines, Lines]] = [(Path(name_of(path_a)).name if path_a else "", a, b)]
    if path_a and path_b and path_a.is_dir() and path_b.is_dir():
        named = namesakes(path_a, path_b, langs)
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
    if presplit and kind_of(source) not in MARKED_UP:
        return Sentences.of_lines(load_lines(source, name)[0])
    if not is_text(Path(source), lang):
        refuse_other_kinds(source)
        raise PseudoalignError(
            f"{source}: {kind_of(source)} files cannot be read. If it is plain text, name it .txt or give --presplit"
        )
    page = read_page(source, limit=limits.WHOLE_FILE)
    text = f"{page.get('title') or ''}\n\n{page['text']}"
    return Sentences.of_lines([*filter(None, text.split("\n"))]) if presplit else Sentences.of_text(text, lang)
