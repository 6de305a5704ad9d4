"""What the spelling of a word says, in any language: its stem and its sound."""

import re
import unicodedata

import regex
from anyascii import anyascii

from pseudoalign_types import PAIR_MARK

# In other scripts a combining mark is a vowel or a tone, which no writer leaves out.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}])\p{M}+")
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hangul}]")
_LETTERS_IN_IDEOGRAPH = 3
# Letters that languages and romanisations swap for one another.
_ALIKE_LETTERS = str.maketrans("kqzyjwgdb", "ccsiivctp", "h'`")
# Between scripts more consonants are confused, and no vowel can be trusted.
_ALIKE_CONSONANTS = str.maketrans("bfwgqcdzxj", "ppvkkktsss", "aeiouyh'`@-+ ")
_SIBILANT = re.compile("ch|sh|c(?=[eiy])")
_DOUBLED = re.compile(r"([a-z])(?=\1)")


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


def inflectable(word: str) -> bool:
    """Whether the word is spelled in letters, so that it could take an ending or stand for one."""
    return word[:1].isalpha() and (word.isascii() or not _IDEOGRAPH.match(word))


def folded_sounds(roman: str) -> str:
    """Romanised text with its vowels, spelt so that cognates start alike."""
    return _DOUBLED.sub("", roman.replace("ph", "f").translate(_ALIKE_LETTERS))


def consonants(text: str) -> str:
    """The text's romanised consonants, which a name keeps from one script to another."""
    roman = text.translate({ord(c): re.sub("[^a-z]", "", romanized(c)) for c in set(text) if not c.isascii()})
    return _DOUBLED.sub("", _SIBILANT.sub("s", roman.replace("x", "ks")).translate(_ALIKE_CONSONANTS))
