"""Phrase pairs consistent with the links, and their scores (Koehn, Och and Marcu 2003).

A table is many times the size of its text, so it is never held: the pairs are extracted once to count the target
phrases, and again, a few first words at a time, to be scored and handed on.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.compiling import kernel, subroutine

from .association import pair_counts, values_at
from .corpus import Corpus, starts_of, stretches
from .links import Links

_BATCH_TOKENS = 20_000


class Spans(NamedTuple):
    """Occurrences of phrase pairs. Positions count tokens through the whole corpus."""

    start_a: Ints
    length_a: Ints
    start_b: Ints
    length_b: Ints


class ScoredPhrases(NamedTuple):
    """Distinct phrase pairs."""

    spans: Spans
    """For each pair, the occurrence with the best lexical weights."""
    scores: Floats
    """Pairs × (p(a|b), lex(a|b), p(b|a), lex(b|a))."""
    counts: Ints
    """Pairs × (phrase of B, phrase of A, pair)."""


def phrase_numbers(text: Corpus, longest: int) -> Ints:
    """[length - 1, start]: one number for all runs of the same words, or -1 for a run past the end of a sentence."""
    numbers = np.full((longest, len(text.tokens)), -1, np.int32)
    numbers[0], used = text.tokens, len(text.words)
    room = text.starts[1:][text.sentence_numbers] - np.arange(len(text.tokens))
    for last in range(1, longest):
        starts = np.flatnonzero(room > last)
        keys = numbers[last - 1, starts].astype(np.int64) * len(text.words) + text.tokens[starts + last]
        distinct, which = np.unique(keys, return_inverse=True)
        numbers[last, starts] = used + which
        used += len(distinct)
    return numbers


class Extractor:
    """Finds the pairs of at most `longest` tokens a side. If `tight`, no phrase starts or ends on an unlinked token."""

    def __init__(self, a: Corpus, b: Corpus, links: Links, longest: int, *, tight: bool = False) -> None:
        self._a, self._b, self._longest, self._tight = a, b, longest, tight
        self._sentences = a.sentence_numbers
        self._reach_a, self._reach_b = _reach(links.a, links.b, len(a.tokens)), _reach(links.b, links.a, len(b.tokens))

    def batches(self) -> Iterator[Spans]:
        """In order of word number. All pairs whose phrase of A starts with the same word are in one batch."""
        order, starts = np.argsort(self._a.tokens, kind="stable"), starts_of(self._a.frequencies)
        for first, end in stretches(starts, _BATCH_TOKENS):
            positions = order[starts[first] : starts[end]]
            sentences = self._sentences[positions]
            limits = np.stack([self._a.starts[sentences + 1], self._b.starts[sentences], self._b.starts[sentences + 1]])
            found = _extract(positions, limits, self._reach_a, self._reach_b, self._longest, self._tight)
            yield Spans(*found.reshape(-1, 4).T)


def _reach(mine: Ints, theirs: Ints, size: int) -> Ints:
    """The first and the last partner of each token. The last is -1 if it has none."""
    reach = np.repeat([[np.iinfo(np.int64).max], [-1]], size, axis=1)
    np.minimum.at(reach[0], mine, theirs)
    np.maximum.at(reach[1], mine, theirs)
    return reach


@kernel
def _extract(positions: Ints, limits: Ints, reach_a: Ints, reach_b: Ints, longest: int, tight: bool) -> Ints:
    found = [np.int64(0) for _ in range(0)]
    for n, start in enumerate(positions):
        first, last = reach_a[0, start], reach_a[1, start]
        if tight and last < 0:
            continue
        for end in range(start, min(start + longest, limits[0, n])):
            first, last = min(first, reach_a[0, end]), max(last, reach_a[1, end])
            if last < 0 or last - first >= longest or (tight and reach_a[1, end] < 0):
                continue
            if not _inside(reach_b, first, last, start, end):
                continue
            left = first
            while left == first or (not tight and left >= limits[1, n] and reach_b[1, left] < 0):
                for right in range(last, min(left + longest, limits[2, n])):
                    if right > last and (tight or reach_b[1, right] >= 0):
                        break
                    found.append(start)
                    found.append(end - start + 1)
                    found.append(left)
                    found.append(right - left + 1)
                left -= 1
    return np.array(found, np.int64)


@subroutine
def _inside(reach: Ints, first: int, last: int, start: int, end: int) -> bool:
    for token in range(first, last + 1):  # noqa: SIM110 - Numba has no generator expressions.
        if reach[0, token] < start or reach[1, token] > end:
            return False
    return True


def score_phrases(a: Corpus, b: Corpus, links: Links, *, longest: int, least_count: int = 1) -> Iterator[ScoredPhrases]:
    """The phrase table, in the batches of `Extractor`. Rare pairs are left out after the scores are estimated."""
    if not len(links.a):
        return
    longest = min(longest, int(max(a.lengths.max(), b.lengths.max())))
    extractor = Extractor(a, b, links, longest)
    numbers_a, numbers_b = phrase_numbers(a, longest), phrase_numbers(b, longest)
    totals_b = np.zeros(numbers_b.max() + 1, np.int32)
    for spans in extractor.batches():
        np.add.at(totals_b, numbers_b[spans.length_b - 1, spans.start_b], np.int32(1))
    weights_a, weights_b = _lexical_weights(a, b, links.a, links.b), _lexical_weights(b, a, links.b, links.a)
    for spans in extractor.batches():
        phrase_a, phrase_b = numbers_a[spans.length_a - 1, spans.start_a], numbers_b[spans.length_b - 1, spans.start_b]
        weight_a = weights_a[spans.start_a + spans.length_a] - weights_a[spans.start_a]
        weight_b = weights_b[spans.start_b + spans.length_b] - weights_b[spans.start_b]
        pairs = phrase_a.astype(np.int64) << 32 | phrase_b
        order = np.lexsort((-np.round(weight_a + weight_b, 6), pairs))
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        count = np.diff(firsts, append=len(order))
        best, count = order[firsts][count >= least_count], count[count >= least_count]
        _, which, totals_a = np.unique(phrase_a, return_inverse=True, return_counts=True)
        total_a, total_b = totals_a[which[best]], totals_b[phrase_b[best]]
        yield ScoredPhrases(
            Spans(*(column[best] for column in spans)),
            np.column_stack([count / total_b, np.exp(weight_a[best]), count / total_a, np.exp(weight_b[best])]),
            np.column_stack([total_b, total_a, count]),
        )


def _lexical_weights(text: Corpus, other: Corpus, mine: Ints, theirs: Ints) -> Floats:
    """Running sums, over the tokens, of the log of the mean of w(token | partner), where no partner counts as NULL.

    A consistent phrase holds all the partners of its tokens, so a token weighs the same in every phrase.
    """
    null = len(other.words)
    unlinked = np.flatnonzero(np.bincount(mine, minlength=len(text.tokens)) == 0)
    tokens = np.concatenate([mine, unlinked])
    words, given = text.tokens[tokens], np.concatenate([other.tokens[theirs], np.full(len(unlinked), null)])
    counts = pair_counts(words, given, (len(text.words), null + 1), np.ones(len(tokens)))
    # As in Moses, a word that is left unlinked counts as translated by NULL.
    totals = np.bincount(given, minlength=null + 1)
    totals[:null] += other.frequencies - np.bincount(
        other.tokens, np.bincount(theirs, minlength=len(other.tokens)) > 0, null
    ).astype(int)
    means = np.bincount(tokens, values_at(counts, words, given) / totals[given]) / np.bincount(tokens)
    return np.concatenate([[0], np.cumsum(np.log(means))])
