"""Where the sentences of one paragraph end, in any script.

Unicode's rules, in ICU, propose the places. They know every script's full stop and no abbreviations, which sentencex
does know. It only sees the words around a place, since within a whole text it never splits after an open quote mark.
"""

import functools
from collections.abc import Iterator

import regex
import sentencex
from icu4py.breakers import SentenceBreaker

from .unmarked import SCRIPT, likely_ends

_CONTEXT = 40
"""Characters to each side of a place that decide on it."""
# What belongs to the sentence before: a note's number, or a closing mark after a French space.
_TRAILER = regex.compile(r"(?:[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,⁻]*(?=\s)|\[\d{1,3}\]|[»›”](?=\s|$))+\s*")
_OPENER = regex.compile(r"(?r)(?:\p{Ps}|(?<=[。！？][”’」]?)[“‘])[\p{Ps}“‘]*$")
_LAST_WORD = regex.compile(r"(?r)(?:[\p{L}\p{M}\d]+\s)?[\p{L}\p{M}\d.-]*\.\s*$")
_FIRST_WORD = regex.compile(r"[\p{L}\p{M}\d]*")
_INITIAL = regex.compile(r"(?r)(?<![\p{L}\p{M}\d°'’/&+-])\p{Lu}\.\s*$")
_CLAUSE_NUMBER = regex.compile(r"[\p{P}\s]*(?:(?:\d{1,3}|[IVX]{1,5}|[ivx]{1,5}|\p{L}\p{M}*)[.)．]\s*)+[\p{P}\s]*")
_NO_WORD = regex.compile(r"[\p{P}\s]*")
# These scripts have a full stop of their own. Where a text uses it, a dot after their letters shortens a word.
_OWN_STOP = regex.compile("[।॥։።។။۔]")
_DOTTED = regex.compile(r"(?r)[[\p{L}\p{M}]--\p{Latin}]\.\s*$", regex.V1)
_INDIC_TITLE = regex.compile(r"(?r)(?<![\p{L}\p{M}])(?:डॉ|डा|प्रो|प्रा|श्री|ডা|ড|ડૉ|ਡਾ|డా|ಡಾ|ഡോ|திரு)\.\s*$")
_QUOTED_AND_SAID = regex.compile(r"[?!…][\p{Pf}\p{Pi}\p{Pe}\"']*\s*(?:[-–—]\s*)?\p{Ll}|[？！。][」』）][とはがをのに]")
_GERMAN_ORDINAL = regex.compile(
    r"(?r)\b(?i:d(?:e[mnrs]|ie|as)|[aiv]o?m|zu[mr]|beim|(?:s?ein|ihr)(?:e[mnrs]?)?) \d{1,3}\.\s*$"
)
# The rules leave out Tibetan's stroke, and see no new sentence in a number or a dash.
_MISSED = regex.compile(r"།[།\s]*+(?=\S)|(?<=\p{Ll}{5})\. +(?=\d)|[.?!] +(?=[–—] ?\p{Lu})")


def sentences_of(paragraph: str, lang: str) -> Iterator[str]:
    """The pieces, which joined are the paragraph again."""
    language, start = lang.partition("-")[0], 0
    has_own_stop = bool(_OWN_STOP.search(paragraph))
    for end in _places(paragraph, language):
        before, after = paragraph[max(start, end - _CONTEXT) : end], paragraph[end : end + _CONTEXT]
        if end <= start or (end - start < _CONTEXT and _CLAUSE_NUMBER.fullmatch(before)) or _NO_WORD.fullmatch(before):
            continue
        if not (
            (has_own_stop and _DOTTED.search(before)) or _NO_WORD.fullmatch(after) or _goes_on(before, after, language)
        ):
            yield paragraph[start:end]
            start = end
    yield paragraph[start:]


def _places(paragraph: str, language: str) -> list[int]:
    places, end = [], 0
    # Only Greek has rules of its own, for its question mark. ICU's positions count UTF-16 units, so lengths serve.
    for piece in SentenceBreaker(paragraph, "el" if language == "el" else "en"):
        end += len(piece)
        opener = _OPENER.search(piece[-_CONTEXT:])
        place = end - len(opener[0]) if opener else end
        places.append(trailer.end() if (trailer := _TRAILER.match(paragraph, place)) else place)
    places += (found.end() for found in _MISSED.finditer(paragraph))
    if SCRIPT.search(paragraph):
        places += likely_ends(paragraph)
    return sorted(places)


def _goes_on(before: str, after: str, language: str) -> bool:
    said = (found.span() for found in _QUOTED_AND_SAID.finditer(before + after))
    if any(start < len(before) < end for start, end in said) or _INDIC_TITLE.search(before):
        return True
    if language == "de" and _GERMAN_ORDINAL.search(before):
        return True
    if not (last := _LAST_WORD.search(before)):
        return False
    following = _FIRST_WORD.match(after)
    return bool(_INITIAL.search(before)) or _is_abbreviation(last[0], following[0] if following else "", language)


@functools.lru_cache(maxsize=4096)
def _is_abbreviation(last: str, following: str, language: str) -> bool:
    return bool(following) and len(sentencex.segment(language, f"{last}{following} x")[-1]) > len(following) + 2
