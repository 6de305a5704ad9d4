"""The one tokeniser, for documents, queries and sentences of any language."""

import unicodedata
from itertools import pairwise

import regex

from pseudoalign_types import PAIR_MARK

# Lucene's whitespace analyser cuts at 255 UTF-16 units, so every term, pairs too, has to be shorter.
_LONGEST = 60

_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tai_Tham}\p{New_Tai_Lue}\p{Tai_Le}"
    r"\p{Tai_Viet}\p{Javanese}\p{Balinese}\p{Yi}]&&[\p{L}\p{Nl}]]"
)
# Tibetan marks off syllables and not words, so a syllable plays the part of a character.
_UNIT = rf"{_UNSPACED}\p{{M}}{{0,8}}|[\p{{Tibetan}}&&\p{{L}}][\p{{Tibetan}}&&[\p{{L}}\p{{M}}]]{{0,15}}"
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,6}(?![0-9])){0,5}"
_LETTER = rf"[\p{{L}}--{_UNSPACED}--\p{{Tibetan}}]"
_WORD = rf"{_LETTER}[a-z0-9{_LETTER}\p{{M}}]{{0,{_LONGEST - 1}}}"

_TOKEN = regex.compile(rf"{_WORD}|{_NUMBER}|{_UNIT}", regex.V1)
_ASCII_TOKEN = regex.compile(rf"[a-z][a-z0-9]{{0,{_LONGEST - 1}}}|{_NUMBER}")
_UNITS = regex.compile(_UNIT, regex.V1)
_TOKEN_OR_RUN = regex.compile(rf"({_WORD}|{_NUMBER})|((?>{_UNIT})(?:[་\u200b]?(?>{_UNIT}))*)", regex.V1)
_HAS_UNITS = regex.compile(r"[\u0e00-\u109f\u1780-\u1bff\u3005-\uaadf\uf900-\ufaff\U00020000-\U0003ffff]")
_DECIMAL_COMMA = regex.compile(r",(?<=[0-9],)(?=[0-9])")
# Where a raised or lowered digit, or a fraction, follows a number: 10⁶ is not 106.
_RAISED = regex.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞])")
_OTHER_DIGIT = regex.compile(r"[\p{Nd}--0-9]", regex.V1)
# What writers put in or leave out at will: joiners, soft hyphens, variation selectors, Arabic and Hebrew vowel points,
# the tatweel, and the dot that case folding leaves on a Turkish İ. A zero-width space does part two words.
_OPTIONAL = regex.compile(
    r"[[\p{Cf}--\u200b]\ufe00-\ufe0f\U000e0100-\U000e01ef\u064b-\u0652\u0670\u0640\u0307[\p{Hebrew}&&\p{M}]]+", regex.V1
)


def normalize(text: str) -> str:
    """Fold case, compatibility forms, digits and optional marks."""
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _RAISED.sub(" ", text)).casefold())
        text = unicodedata.normalize("NFC", _OPTIONAL.sub("", text))
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), text)
    return _DECIMAL_COMMA.sub(".", text)


def tokenize(text: str) -> list[str]:
    """Words and numbers in order; single characters, with their marks, in scripts written without spaces."""
    return _tokens(normalize(text))


def index_terms(text: str) -> list[str]:
    """The tokens. In scripts written without spaces, each character is followed by its pair with the next."""
    text = normalize(text)
    if text.isascii() or not _HAS_UNITS.search(text):
        return _tokens(text)
    terms = []
    for word, run in _TOKEN_OR_RUN.findall(text):
        if word:
            terms.append(word)
            continue
        # Past Tibetan, a letter with no mark is a unit by itself.
        units = list(run) if run.isalpha() and min(run) > "\u0fff" else _UNITS.findall(run)
        both = units + units[1:]
        both[::2], both[1::2] = units, map(PAIR_MARK.join, pairwise(units))
        terms += both
    return terms


def _tokens(normalized: str) -> list[str]:
    return (_ASCII_TOKEN if normalized.isascii() else _TOKEN).findall(normalized)
