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


def _wrapping_width(lines: list[str]) -> int | None:
    """Wrapping shows in lines that are nearly as long as the longest, stop in mid-sentence, and go on in the next."""
    followed = [(line, following) for line, following in pairwise(lines) if line and following]
    if not followed:
        return None
    width = sorted(len(line) for line, _ in followed)[len(followed) * 9 // 10]
    narrowest = 20 if _NO_SPACE_AFTER.search(followed[0][0]) else 40
    starts = [
        after[0] for line, after in followed if len(line) >= _FULL_LINE * width and not _SENTENCE_END.search(line)
    ]
    # Headlines are as long and as unfinished, but each starts with a capital. Scripts with no case need more lines.
    goes_on = any(map(str.islower, starts)) or sum(x.isalpha() and not x.isupper() for x in starts) >= 3
    return width if narrowest <= width <= _WIDEST_PAGE and len(starts) > len(followed) / 2 and goes_on else None


def _unwrapped(lines: list[str]) -> Iterator[str]:
    width = _wrapping_width(lines)
    paragraph: list[str] = []
    for line in [*lines, ""]:
        paragraph += [line] if line else []
        if paragraph and not (width and len(line) >= _FULL_LINE * width):
            yield join_sentences(paragraph)
            paragraph = []
