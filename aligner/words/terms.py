"""Multi-word terms and their translations: the phrase pairs that a glossary should hold."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.spelling import inflectable

from .corpus import Corpus
from .links import Links
from .phrases import Extractor, Spans, phrase_numbers

_LONGEST = 4
_LONGEST_IN_CHARACTERS = 6
_LEAST_COUNT = 3
_LEAST_SCORE = 0.25
_LEAST_COHESION = 0.15
_OVER_CHANCE = 10


class Terms(NamedTuple):
    spans: Spans
    """One occurrence of each pair."""
    score: Floats
    occurrences: Ints
    """Of the phrase of A."""


class _Phrases:
    """The runs of words in one language, and which of them could be terms."""

    def __init__(self, text: Corpus, longest: int) -> None:
        self.numbers = phrase_numbers(text, longest)
        self.counts = np.bincount(self.numbers[self.numbers >= 0])
        self._text, self._frequencies = text, text.frequencies
        self._content = content_words(text)
        self._spelled = np.array([word[:1].isalpha() for word in text.words])

    def term_like(self, starts: Ints, lengths: Ints) -> Bools:
        """Bounded by content words, and not a piece of one longer expression."""
        tokens, whole = self._text.tokens, self.counts[self.numbers[lengths - 1, starts]]
        longer = np.maximum(self._count(starts - 1, lengths + 1), self._count(starts, lengths + 1))
        ends = tokens[[starts, starts + lengths - 1]]
        # In a narrow field a content word can be as common as an article, but a few phrases hold much of its use.
        content = self._spelled[ends] & (self._content[ends] | (whole >= _LEAST_COHESION * self._frequencies[ends]))
        term_like: Bools = content.all(0) & (longer < 0.8 * whole)
        return term_like

    def cohesive(self, starts: Ints, lengths: Ints) -> Bools:
        """Of several words that do not meet by chance, one of which owes a good share of its uses to the phrase."""
        ends = self._frequencies[self._text.tokens[[starts, starts + lengths - 1]]]
        count, chance = self.counts[self.numbers[lengths - 1, starts]], ends.prod(0) / len(self._text.tokens)
        cohesive: Bools = (lengths > 1) & (count >= _LEAST_COHESION * ends.min(0)) & (count > _OVER_CHANCE * chance)
        return cohesive

    def _count(self, starts: Ints, lengths: Ints) -> Ints:
        numbers = self.numbers[lengths - 1, starts]
        return np.where(numbers >= 0, self.counts[numbers], 0)


def content_words(text: Corpus, least_count: int = 20) -> Bools:
    """There are no stop lists here: in a spaced language a function word is a short one that is common."""
    share = text.frequencies / max(len(text.tokens), 1)
    letters = np.array([len(word) if inflectable(word) else 0 for word in text.words])
    common = np.select([letters == 0, letters <= 2, letters <= 4, letters <= 6], [0.015, 0.0002, 0.0015, 0.004], 1)
    return (share < common) | (text.frequencies < least_count)


def find_terms(a: Corpus, b: Corpus, links: Links) -> Terms:
    """Pairs with several words on at least one side, scored by how seldom either phrase stands without the other."""
    in_characters = any(np.mean([len(word) == 1 for word in side.words]) > 0.3 for side in (a, b))
    longest = _LONGEST_IN_CHARACTERS if in_characters else _LONGEST
    phrases_a, phrases_b = _Phrases(a, longest + 1), _Phrases(b, longest + 1)
    found = []
    for spans in Extractor(a, b, links, longest, tight=True).batches():
        number_a = phrases_a.numbers[spans.length_a - 1, spans.start_a]
        number_b = phrases_b.numbers[spans.length_b - 1, spans.start_b]
        _, firsts, count = np.unique(number_a.astype(np.int64) << 32 | number_b, return_index=True, return_counts=True)
        total_a, total_b = phrases_a.counts[number_a[firsts]], phrases_b.counts[number_b[firsts]]
        score = count / ((total_a + 1) ** 0.7 * (total_b + 1) ** 0.3)
        likely = (count >= _LEAST_COUNT) & (score >= _LEAST_SCORE)
        start_a, length_a, start_b, length_b = columns = [column[firsts[likely]] for column in spans]
        kept = phrases_a.term_like(start_a, length_a) & phrases_b.term_like(start_b, length_b)
        kept &= phrases_a.cohesive(start_a, length_a) | phrases_b.cohesive(start_b, length_b)
        found.append([column[kept] for column in (*columns, score[likely], total_a[likely])])
    *columns, score, count = map(np.concatenate, zip(*found, strict=True))
    return Terms(Spans(*columns), score, count)
