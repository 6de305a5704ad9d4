"""Tokens as they are written: whole words for a glossary, and numbers with their own separators."""

import re

import regex
from icu4py.breakers import WordBreaker

from indexer.tokens import normalize, tokenize

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_RAISED = "⁰¹²³⁴-⁹⁻"
_NUMBER = rf"\d{{1,20}}(?:[.,٫٬]\d{{1,6}}(?!\d)){{0,5}}[{_RAISED}]{{0,6}}"
_WITHIN = rf"[{_LETTER}\p{{M}}\d₀-₉\u200c\u200d\xad]{{0,59}}"
_WORD = rf"(?:{_LETTER}\.){{2,6}}(?!\p{{L}})|{_LETTER}{_WITHIN}(?:[-‐'’·׳״](?={_LETTER}){_WITHIN}){{0,5}}"
_RUN = rf"[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]][{_UNSPACED}&&[\p{{L}}\p{{M}}\p{{Nl}}]]*"
# An article or pronoun that has lost its vowel is a word of its own: l'homme, but aujourd'hui.
_ELIDED = r"(?i:[cdjlmnst]|un|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|co|que)ll|quest)['’](?=\p{L})"
_ELIDING = {"fr", "it", "ca", "oc", "co", "wa", "rm"}

_WORDS = regex.compile(f"{_WORD}|{_NUMBER}|{_RUN}", regex.V1)
_WORDS_WITH_ELISION = regex.compile(f"{_ELIDED}|{_WORD}|{_NUMBER}|{_RUN}", regex.V1)
_NUMBER_ALONE = regex.compile(rf"(?=\d)(?<![{_LETTER}][\p{{M}}\d]{{0,60}})({_NUMBER})", regex.V1)
_IS_UNSPACED = regex.compile(_UNSPACED, regex.V1)
_ADDRESS = re.compile(r"(?:https?://|ftp://|www\.)[!-~]+|\b[\w.+-]{1,64}@[a-z0-9-]{1,63}\.[a-z0-9.-]+", re.ASCII)
_DIGIT = re.compile(r"\d")
_MARKS = str.maketrans("’‐", "'-")
_TIBETAN = regex.compile(r"\p{Tibetan}")


def words_of(line: str, lang: str) -> list[str]:
    """With their case, hyphens and apostrophes. ICU's dictionaries part the words of scripts that have no spaces."""
    if "://" in line or "www." in line or "@" in line:
        line = _ADDRESS.sub(" ", line)
    found: list[str] = (_WORDS_WITH_ELISION if lang.partition("-")[0] in _ELIDING else _WORDS).findall(line)
    if line.isascii():
        return found
    found = [word.replace("\xad", "") for word in found]
    if not _IS_UNSPACED.search(line):
        return found
    return [part for word in found for part in (WordBreaker(word, "en") if is_unspaced(word) else [word])]


def tokens_of(line: str) -> list[str]:
    """The tokeniser's tokens, but with 1,500 as 1,500."""
    if not _DIGIT.search(line):
        return tokenize(line)
    pieces = _NUMBER_ALONE.split(line)
    return [token for place, piece in enumerate(pieces) for token in ([piece] if place % 2 else tokenize(piece))]


def folded(token: str) -> str:
    return normalize(token).translate(_MARKS)


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


def closed_up(phrase: str) -> str:
    """Without the spaces that stand between tokens and not in the text."""
    words = phrase.split(" ")
    joined = words[0]
    for word in words[1:]:
        if _TIBETAN.match(joined[-1:]) and _TIBETAN.match(word):
            joined += "་"
        elif not (joined.endswith(("'", "’")) or (is_unspaced(joined[-1:]) and is_unspaced(word))):
            joined += " "
        joined += word
    return joined
