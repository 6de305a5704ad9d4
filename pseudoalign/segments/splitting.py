"""Running text as sentences, and sentences as text again."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex
import sentencex

_LINE_END = re.compile("\r\n|[\n\r\f\u2028\u2029]")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}:;…།][\p{Pe}\p{Pf}\p{Pi}\"']*$")
_NO_SPACE_AFTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65][”’]*$")
_WIDEST_PAGE = 130
_FULL_LINE = 0.7


def split_sentences(text: str, lang: str) -> list[str]:
    """A line break ends a sentence, unless the text is wrapped to a fixed width."""
    lines = [line.strip() for line in _LINE_END.split(text)]
    parts = (part for paragraph in _unwrapped(lines) for part in sentencex.segment(lang.partition("-")[0], paragraph))
    return [sentence for part in parts if (sentence := part.strip())]


def join_sentences(sentences: Iterable[str]) -> str:
    """With spaces, except in Chinese and Japanese."""
    parts: list[str] = []
    for sentence in sentences:
        parts += [sentence] if not parts or _NO_SPACE_AFTER.search(parts[-1][-4:]) else [" ", sentence]
    return "".join(parts)


def _unwrapped(lines: list[str]) -> Iterator[str]:
    # Wrapping shows in lines that are followed by another, nearly as long as the longest, and stop in mid-sentence.
    followed = [line for line, following in pairwise(lines) if line and following]
    width = sorted(map(len, followed))[len(followed) * 9 // 10] if followed else 0
    cut = sum(len(line) >= _FULL_LINE * width and not _SENTENCE_END.search(line) for line in followed)
    narrowest = 20 if followed and _NO_SPACE_AFTER.search(followed[0]) else 40
    wrapped = narrowest <= width <= _WIDEST_PAGE and cut > len(followed) / 2
    paragraph: list[str] = []
    for line in [*lines, ""]:
        paragraph += [line] if line else []
        if paragraph and not (wrapped and len(line) >= _FULL_LINE * width):
            yield join_sentences(paragraph)
            paragraph = []
