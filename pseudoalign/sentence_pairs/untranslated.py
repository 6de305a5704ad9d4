"""Text that was left as it was is no translation."""

import logging
from collections import Counter
from collections.abc import Sequence

import regex

from indexer.reading.folders import same_language

_log = logging.getLogger(__name__)

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_SCRIPT = regex.compile(r"-[A-Z][a-z]{3}\b")
_SHORTEST_COPY = 20
"""Characters. A shorter line that two languages share may be a name, or a word of both."""
_NEARLY_SAME = 0.6
"""The share of their words that two versions of one sentence have in common."""


def untranslated(pairs: Sequence[tuple[str, str]], langs: Sequence[str]) -> list[bool]:
    """Whether each pair has the same words twice, or is two versions of a sentence in one of the languages."""
    if _are_varieties(langs):
        return [False] * len(pairs)
    copies, close, in_a, in_b = [], [], Counter[str](), Counter[str]()
    for number, pair in enumerate(pairs):
        a, b = map(_words, pair)
        copies.append(a == b)
        if a != b:
            in_a.update(a)
            in_b.update(b)
            own_a, own_b = {*a}, {*b}
            if len(own_a & own_b) >= _NEARLY_SAME * max(len(own_a), len(own_b)):
                close.append((number, own_a - own_b, own_b - own_a))
    for number, only_a, only_b in close:
        # A translation of a line of names has at least one word that belongs to its own language.
        copies[number] = _borrowed(only_b, in_b, in_a) or _borrowed(only_a, in_a, in_b)
    return copies


def translated_only[T](rows: Sequence[T], pairs: Sequence[tuple[str, str]], langs: Sequence[str]) -> list[T]:
    """The rows whose pairs of texts are translations. The others are counted in a note."""
    kept = [row for row, copy in zip(rows, untranslated(pairs, langs), strict=True) if not copy]
    if len(kept) < len(rows):
        _log.warning(
            "Left out %s untranslated pair(s), with the same text on both sides.", f"{len(rows) - len(kept):,}"
        )
    return kept


def without_shared_lines(a: Sequence[str], b: Sequence[str], *, langs: Sequence[str]) -> list[list[int]]:
    """For two texts that are not aligned, the numbers of the lines that do not stand in the other one too."""
    shared = set() if _are_varieties(langs) else {line for line in {*a} & {*b} if len(line) >= _SHORTEST_COPY}
    if shared:
        _log.info("Left out %s untranslated line(s), which stand in both languages.", f"{len(shared):,}")
    return [[number for number, line in enumerate(side) if line not in shared] for side in (a, b)]


def _are_varieties(langs: Sequence[str]) -> bool:
    """From American to British English, most sentences rightly stay the same."""
    return same_language(*langs) and _SCRIPT.findall(langs[0]) == _SCRIPT.findall(langs[1])


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _borrowed(words: set[str], own: Counter[str], other: Counter[str]) -> bool:
    return bool(words) and all(other[word] > own[word] for word in words)
