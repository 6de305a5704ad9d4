"""Lines that a page's width broke, as running text again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import regex

SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}:;…།][\p{Pe}\p{Pf}\p{Pi}\"'\p{No}]*$")
NO_SPACE_AFTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65][”’]*$")

_WORD = r"[\p{L}\p{M}\p{N}]+(?:[-‐][\p{L}\p{M}\p{N}]+)*"
_BROKEN = regex.compile(rf"(?r)({_WORD})[-‐\xad]$")
_WORDS = regex.compile(_WORD)
_WHOLE_WORDS = regex.compile(rf"{_WORD}[-‐\xad]\n\S*(*SKIP)(*FAIL)|{_WORD}")
# After these a hyphen stands for a part that two compounds share: Ein- und Ausgang.
_CONJUNCTIONS = {"and", "und", "oder", "bzw", "sowie", "och", "og", "eller", "tai", "és", "vagy"}
_LONGEST_WORD = 100


def join_passages(passages: Iterable[str]) -> str:
    """With spaces, except in Chinese and Japanese."""
    parts: list[str] = []
    for passage in passages:
        parts += [passage] if not parts or NO_SPACE_AFTER.search(parts[-1][-4:]) else [" ", passage]
    return "".join(parts)


def is_broken(line: str) -> bool:
    """Whether the line ends in the middle of a word."""
    return bool(_BROKEN.match(line[-_LONGEST_WORD:]))


class LineJoiner:
    """The rest of a text tells whether a hyphen at the end of a line belongs to its word."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(_WHOLE_WORDS.findall("\n".join(self._lines).lower().replace("‐", "-")))

    def join(self, lines: Sequence[str]) -> str:
        passages: list[list[str]] = []
        for line in lines:
            last = passages[-1][-1] if passages else ""
            head, tail = _BROKEN.match(last[-_LONGEST_WORD:]), _WORDS.match(line)
            hyphen = self._hyphen(head[1], last[-1], tail[0]) if head and tail else None
            if hyphen is None:
                passages.append([line])
            else:
                passages[-1][-1:] = last[:-1], hyphen, line
        return join_passages(map("".join, passages))

    def _hyphen(self, head: str, mark: str, tail: str) -> str | None:
        """What stands between the two parts of a word, or None if they are two words."""
        if mark == "\xad":
            return ""
        left, right = head.lower(), tail.lower()
        closed, hyphenated = self._words[left + right], self._words[f"{left}-{right}"]
        if not (head[-1].isdigit() or tail[0].isdigit()) and closed > hyphenated:
            return ""
        if tail in _CONJUNCTIONS:
            return None
        is_compound = (
            hyphenated
            or regex.search(r"[-‐\d]", head + tail[0])
            or head[-1].isupper() != tail[0].isupper()
            or len(head) == 1
            or (min(len(left), len(right)) > 3 and self._words[left] and self._words[right])
            or regex.search("[-‐]", tail)
        )
        return mark if is_compound else ""
