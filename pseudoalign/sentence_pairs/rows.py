"""What `sentences` and `bitext` return."""

from collections.abc import Mapping
from typing import NamedTuple


class SentencePair(NamedTuple):
    document: str
    lines_a: tuple[int, ...]
    lines_b: tuple[int, ...]
    """Sentence numbers from 0. One side is empty where a sentence has no counterpart."""
    score: float
    """The probability that exactly these sentences belong together."""
    text_a: str
    text_b: str


class BitextPair(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    lines_a: tuple[int, ...]
    lines_b: tuple[int, ...]
    """Sentence numbers from 0, counting the title."""
    score: float
    text_a: str
    text_b: str


class ComparedDocuments(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    translation: bool
    """Otherwise the two only share a subject."""
    comparability: float
    """The expected share of their text that has a translation in the other."""
    sentences_a: int
    sentences_b: int
    kept: int
    """Sentence pairs."""


class BitextCounts(NamedTuple):
    """For two languages. Each sentence pair that was `found` is one of the four counts that follow it."""

    lang_a: str
    lang_b: str
    documents: int
    translations: int
    sentences_a: int
    sentences_b: int
    found: int
    doubtful: int
    untranslated: int
    duplicates: int
    kept: int
    parallelness: float


class Bitext(NamedTuple):
    pairs: list[BitextPair]
    documents: list[ComparedDocuments]
    counts: list[BitextCounts]


class Unit(NamedTuple):
    """A sentence pair as a translation memory holds it."""

    langs: tuple[str, str]
    texts: tuple[str, str]
    fields: Mapping[str, str]
    """Its score, and any of the user's own."""
    origins: tuple[Mapping[str, str], Mapping[str, str]]
    """Each side's `document` and `sentences`, where they are known."""
