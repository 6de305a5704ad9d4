"""For each sentence, the few in the other document that hold most of its words' translations."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.arrays import Floats, Ints
from aligner.neighbours.compiled import keep_if_large

from .lexicon import Lexicon, Offers, make_room, offer
from .side import Side, Terms, boxes

_POSTINGS = 3000
"""How many postings a sentence may read, the most telling terms first. This bound keeps the search linear."""
_LEAST_GAIN = 2
"""A term is looked up if the sentence makes it this many times likelier."""
# Lengths should agree, and a long sentence holds some of the terms by chance. Tuned on shuffled kyoto and NTREX.
_MISMATCH_COST, _LENGTH_COST = 12, 2


class _Postings(NamedTuple):
    """Term n stands in the sentences `ids[starts[n]:starts[n + 1]]`."""

    ids: Ints
    starts: Ints


def candidates(lexicon: Lexicon, a: Side, b: Side, documents: Ints, sizes: tuple[Floats, Floats], k: int) -> Ints:
    """Up to k 1-1 beads for each sentence of the given documents."""
    postings = b.stems.counts().tocsc()
    index = _Postings(postings.indices.astype(np.int32), postings.indptr.astype(np.int64))
    return _search(lexicon, a.terms, index, boxes(a, b)[documents], *sizes, k)


@njit(cache=True)
def _query(lexicon: Lexicon, a: Terms, sentence: int, offers: Offers) -> tuple[Ints, Floats]:
    """The terms of b that the sentence makes likelier, and the log of how much."""
    offer(lexicon, a, sentence, sentence + 1, offers)
    terms, weights = np.empty(len(offers.counts), np.int32), np.empty(len(offers.counts))
    used, size = 0, a.starts[sentence + 1] - a.starts[sentence]
    for source in a.ids[a.starts[sentence] : a.starts[sentence + 1]]:
        for term in lexicon.partners[lexicon.starts[source] : lexicon.starts[source + 1]]:
            found, at = 0.0, offers.head[term]
            while at >= 0:
                found, at = found + offers.counts[at] * lexicon.a.share[a.ids[offers.place[at]]], offers.following[at]
            offers.head[term] = -1
            gain = found * lexicon.b.rarity[term] / size / lexicon.b.missed[term]
            if gain > _LEAST_GAIN:
                terms[used], weights[used] = term, math.log1p(gain)
                used += 1
    return terms[:used], weights[:used]


@njit(cache=True)
def _add_up(
    postings: _Postings, terms: Ints, weights: Floats, low: int, high: int, totals: Floats, touched: Ints
) -> int:
    """Add each term's weight to the sentences from `low` to `high` that hold it. Lists and counts those sentences."""
    read = met = 0
    for n in range(len(terms)):
        holders = postings.ids[postings.starts[terms[n]] : postings.starts[terms[n] + 1]]
        holders = holders[np.searchsorted(holders, low) : np.searchsorted(holders, high)]
        read += len(holders)
        if read > _POSTINGS:
            break
        for j in holders:
            if totals[j] == 0:
                touched[met] = j
                met += 1
            totals[j] += weights[n]
    return met


@njit(cache=True)
def _search(
    lexicon: Lexicon, a: Terms, postings: _Postings, bounds: Ints, sizes_a: Floats, sizes_b: Floats, k: int
) -> Ints:
    beads = np.empty(((bounds[:, 1] - bounds[:, 0]).sum() * k, 4), np.int64)
    totals, touched = np.zeros(len(sizes_b)), np.empty(_POSTINGS, np.int64)
    offers, count = make_room(lexicon, a, 0, 0, None), 0
    best, best_scores = np.empty(k, np.int64), np.empty(k)
    for first, last, low, high in bounds:
        for i in range(first, last):
            offers = make_room(lexicon, a, i, i + 1, offers)
            terms, weights = _query(lexicon, a, i, offers)
            order = np.argsort(-lexicon.b.rarity[terms] * weights**2)
            met = _add_up(postings, terms[order], weights[order], low, high, totals, touched)
            best_scores[:] = -np.inf
            for j in touched[:met]:
                mismatch = (sizes_a[i] - sizes_b[j]) ** 2 / (sizes_a[i] + sizes_b[j])
                keep_if_large(totals[j] - _MISMATCH_COST * mismatch - _LENGTH_COST * sizes_b[j], j, best_scores, best)
                totals[j] = 0
            for j in best[best_scores > -np.inf]:
                beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, i + 1, j, j + 1
                count += 1
    return beads[:count]
