"""Running text as sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from indexer.reading.wrapping import NO_SPACE_AFTER, SENTENCE_END, LineJoiner, is_broken

from .boundaries import sentences_of

_LINE_END = re.compile("\r\n|[\n\r\f\u2028\u2029]")
_WIDEST_PAGE = 130
_FULL_LINE = 0.7


def split_sentences(text: str, lang: str) -> list[str]:
    """A line break ends a sentence, unless the text is wrapped to a fixed width."""
    lines = [line.strip() for line in _LINE_END.split(text)]
    parts = (part for paragraph in _unwrapped(lines) for part in sentences_of(paragraph, lang))
    return [sentence for part in parts if (sentence := part.strip())]


def _wrapping_width(lines: list[str]) -> int | None:
    """Wrapping shows in lines that are nearly as long as the longest, stop in mid-sentence, and go on in the next."""
    followed = [(line, following) for line, following in pairwise(lines) if line and following]
    if not followed:
        return None
    width = sorted(len(line) for line, _ in followed)[len(followed) * 9 // 10]
    narrowest = 20 if NO_SPACE_AFTER.search(followed[0][0]) else 40
    starts = [after[0] for line, after in followed if len(line) >= _FULL_LINE * width and not SENTENCE_END.search(line)]
    # Headlines are as long and as unfinished, but each starts with a capital. Scripts with no case need more lines.
    goes_on = any(map(str.islower, starts)) or sum(x.isalpha() and not x.isupper() for x in starts) >= 3
    return width if narrowest <= width <= _WIDEST_PAGE and len(starts) > len(followed) / 2 and goes_on else None


def _unwrapped(lines: list[str]) -> Iterator[str]:
    width, joiner = _wrapping_width(lines), LineJoiner(lines)
    paragraph: list[str] = []
    for line, following in pairwise([*lines, ""]):
        paragraph += [line] if line else []
        is_full = (width and len(line) >= _FULL_LINE * width) or (following[:1].islower() and is_broken(line))
        if paragraph and not (following and is_full):
            yield joiner.join(paragraph)
            paragraph = []
