"""Thai and Lao end a sentence with a space, but also put one between clauses and around names and numbers."""

from collections.abc import Iterator
from itertools import pairwise

import regex

SCRIPT = regex.compile(r"[\p{Thai}\p{Lao}]")

_LETTER = r"[[\p{Thai}\p{Lao}]--\d]"
# No sentence ends in "that" or "such as", or starts with "and" or "which".
_SPACE = regex.compile(
    r"(?<=\S)(?<!ว่า|คือ|ได้แก่|เช่น|และ|หรือ|ของ|โดย|ວ່າ|ແລະ) +"
    rf"(?=[“\"]?{_LETTER}|(?<={_LETTER}[”\"]? +)[“\"]?\p{{Lu}})"
    r"(?![ๆฯໆ]|และ|หรือ|ซึ่ง|ที่|โดย|ของ|เพื่อ|กล่าว|ว่า|กับ|จาก|เพราะ|รวมถึง|จึง|ก็|ได้|จะ|ແລະ|ຫຼື|ທີ່|ເຊິ່ງ|ຂອງ)",
    regex.V1,
)
# The lengths of the words to each side were chosen on NTREX's Thai.
_LIKELY = regex.compile(rf"(?<=(?:\S{{9}}|\d \S*){_LETTER}[”\")]? +)(?=[“\"]?{_LETTER}\S{{9}})", regex.V1)
_POSSIBLE = regex.compile(r"(?<=.{11})(?:(?<=\S{6} +)(?=\S{3})|(?=\S{6}))")


def likely_ends(text: str) -> Iterator[int]:
    """The best guess, for a text that stands alone."""
    return (space.end() for space in _SPACE.finditer(text) if _LIKELY.match(text, space.end()))


def clauses(text: str) -> list[str]:
    """Cut wherever a sentence could end, for a translation to tell where one does."""
    ends = [space.end() for space in _SPACE.finditer(text) if _POSSIBLE.match(text, space.end())]
    return [text[start:end].strip() for start, end in pairwise([0, *ends, len(text)])]
