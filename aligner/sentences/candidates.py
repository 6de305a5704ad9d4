"""For each sentence, the few in the other document that hold most of its words' translations."""

import math
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, slices
from aligner.compiling import fast_kernel, subroutine
from aligner.neighbours.compiled import keep_if_large
from aligner.parallel import in_parallel
from aligner.words.corpus import runs

from .lattice import IMPOSSIBLE
from .lexicon import Lexicon, Offers, no_offers, offer
from .side import Postings, Side, Terms, boxes

_POSTINGS = 3000
"""How many postings a sentence may read, the most telling terms first. This bound keeps the search linear."""
_LEAST_GAIN = 2
"""A term is looked up if the sentence makes it this many times likelier."""
# Lengths should agree, and a long sentence holds some of the terms by chance. Tuned on shuffled kyoto and NTREX.
_MISMATCH_COST, _LENGTH_COST = 12, 2
_FEWEST_QUERIES = 500
"""That are worth a thread."""


class _Ranking(NamedTuple):
    """The best few, in falling order."""

    scores: Floats
    ids: Ints


def candidates(lexicon: Lexicon, a: Side, b: Side, documents: Ints, sizes_a: Floats, sizes_b: Floats, k: int) -> Ints:
    """Up to k 1-1 beads for each sentence of the given documents."""
    postings, bounds = b.postings, boxes(a, b)[documents]
    heights = bounds[:, 1] - bounds[:, 0]
    queries = np.column_stack([runs(bounds[:, 0], heights), np.repeat(bounds[:, 2:], heights, axis=0)])
    scores, found, terms = np.full((len(queries), k), IMPOSSIBLE), np.empty((len(queries), k), np.int64), a.terms

    def search(part: slice) -> None:
        telling = _Ranking(np.empty(lexicon.room), np.empty(lexicon.room, np.int64))
        scratch = np.empty(len(b.stems.words)), np.zeros(len(b)), np.empty(_POSTINGS, np.int64)
        best = _Ranking(scores[part], found[part])
        offers = no_offers(lexicon)
        _search(lexicon, terms, postings, queries[part], sizes_a, sizes_b, offers, telling, *scratch, best)

    in_parallel(search, slices(len(queries), max(len(queries) // 16, _FEWEST_QUERIES)))
    rows, columns = np.nonzero(scores > IMPOSSIBLE)
    i, j = queries[rows, 0], found[rows, columns]
    return np.column_stack([i, i + 1, j, j + 1])


@subroutine
def _query(lexicon: Lexicon, a: Terms, sentence: int, offers: Offers, telling: _Ranking, weights: Floats) -> int:
    """Rank and count the terms of b that the sentence makes likelier. Each one's weight is the log of how much."""
    used, size = 0, a.starts[sentence + 1] - a.starts[sentence]
    for place in range(a.starts[sentence], a.starts[sentence + 1]):
        for entry in range(lexicon.starts[a.ids[place]], lexicon.starts[a.ids[place] + 1]):
            term = np.int64(lexicon.partners[entry]).item()
            found, at = 0.0, offers.head[term]
            while at >= 0:
                found, at = found + offers.counts[at] * lexicon.a.share[a.ids[offers.place[at]]], offers.following[at]
            offers.head[term] = -1
            gain = found * lexicon.b.rarity[term] / size / lexicon.b.missed[term]
            if gain > _LEAST_GAIN:
                weights[term], telling.scores[used] = math.log1p(gain), 0
                used += 1
                worth = lexicon.b.rarity[term] * weights[term] * weights[term]
                keep_if_large(worth, term, telling.scores[:used], telling.ids)
    return used


@subroutine
def _first_from(ids: Ints, start: int, end: int, least: int) -> int:
    """By bisection, since `np.searchsorted` is slow to compile."""
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if ids[middle] < least else (start, middle)
    return start


@fast_kernel
def _search(
    lexicon: Lexicon,
    a: Terms,
    postings: Postings,
    queries: Ints,
    sizes_a: Floats,
    sizes_b: Floats,
    offers: Offers,
    telling: _Ranking,
    weights: Floats,
    totals: Floats,
    touched: Ints,
    best: _Ranking,
) -> None:
    """A query is a sentence of a, and the start and end of its document in b. It fills one row of `best`."""
    for n in range(len(queries)):
        i, read, met = queries[n, 0], 0, 0
        offer(lexicon, a, i, i + 1, offers)
        for place in range(_query(lexicon, a, i, offers, telling, weights)):
            term = telling.ids[place]
            start = _first_from(postings.ids, postings.starts[term], postings.starts[term + 1], queries[n, 1])
            end = _first_from(postings.ids, start, postings.starts[term + 1], queries[n, 2])
            read += end - start
            if read > _POSTINGS:
                break
            for at in range(start, end):
                j = postings.ids[at]
                if totals[j] == 0:
                    touched[met] = j
                    met += 1
                totals[j] += weights[term]
        scores, ids = best.scores[n], best.ids[n]
        for place in range(met):
            j = touched[place]
            mismatch = (sizes_a[i] - sizes_b[j]) * (sizes_a[i] - sizes_b[j]) / (sizes_a[i] + sizes_b[j])
            keep_if_large(totals[j] - _MISMATCH_COST * mismatch - _LENGTH_COST * sizes_b[j], j, scores, ids)
            totals[j] = 0
