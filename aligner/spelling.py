"""What the spelling of a word says, in any language: its stem and its sound."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import regex
import Stemmer
from anyascii import anyascii

from pseudoalign_types import PAIR_MARK

# In other scripts a combining mark is a vowel or a tone, which no writer leaves out.
_ACCENT = regex.compile(r"\p{M}(?<=[\p{Latin}\p{Greek}\p{Cyrillic}].)\p{M}*")
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hangul}]")
_LETTERS_IN_IDEOGRAPH = 3
# Letters that languages and romanisations swap for one another.
_ALIKE_LETTERS = str.maketrans("kqzyjwgdb", "ccsiivctp", "h'`")
_FOLDED_LETTERS = str.maketrans("kqzyjw", "ccciiv", "h+")
DOUBLED = re.compile(r"([a-z])(?=\1)")


def unaccented(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))


def romanized(word: str) -> str:
    """The word in lower-case ASCII, so that names can be compared across scripts."""
    return word if word.isascii() else anyascii(word).lower() or word


def stem(word: str, letters: int) -> str:
    """The start of a word: a stem that needs no knowledge of the language. Numbers and character pairs stay whole."""
    if word[:1].isdigit() or PAIR_MARK in word:
        return word
    return word[: letters // _LETTERS_IN_IDEOGRAPH if not word.isascii() and _IDEOGRAPH.match(word) else letters]


def stemmer_for(lang: str) -> Any:
    """Or None."""
    try:
        return Stemmer.Stemmer(lang.split("-")[0], 0)
    except KeyError:
        return None


def snowball_stems(words: Sequence[str], lang: str) -> Sequence[str]:
    """The words themselves in a language that has no stemmer."""
    if not (stemmer := stemmer_for(lang)):
        return words
    return [unaccented(found or word) for found, word in zip(stemmer.stemWords(words), words, strict=True)]


def inflectable(word: str) -> bool:
    """Whether the word is spelled in letters, so that it could take an ending or stand for one."""
    return word[:1].isalpha() and (word.isascii() or not _IDEOGRAPH.match(word))


def folded_sounds(roman: str) -> str:
    """Romanised text with its vowels, spelt so that cognates start alike."""
    return DOUBLED.sub("", roman.replace("ph", "f").translate(_ALIKE_LETTERS))


def folded_spelling(text: str) -> str:
    """Romanised text, less the differences that the spellings of one word have from language to language."""
    roman = text.translate({ord(c): re.sub("[^a-z0-9]", "", romanized(c)) for c in set(text) if not c.isascii()})
    return DOUBLED.sub("", roman.replace("ph", "f").translate(_FOLDED_LETTERS))
