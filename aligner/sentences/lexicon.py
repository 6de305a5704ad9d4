"""The words' evidence: a lexicon learnt from beads, and how much likelier it makes a bead than chance.

A lexicon learnt from the very beads that it judges would confirm each of its mistakes, since two rare words that met
once look like a perfect translation. So a sentence is always judged with its own links taken out.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, row_numbers, slices
from aligner.compiling import fast_kernel, subroutine
from aligner.parallel import in_parallel
from aligner.words.association import pair_counts, values_at
from aligner.words.corpus import runs, starts_of

from .lattice import LONGEST
from .lengths import sums_from_each
from .links import link_words
from .side import MOST_TERMS, Side, Terms

_MOST_CELLS = 20_000_000
"""Pairs of words to learn from. Beyond this, an even sample of the beads keeps the memory bounded."""
_BEADS_AT_ONCE = 8192
_LEAST_SHARE = 0.005
_TRUST = 0.98
_COMPANY = 0.5
# The weight of a link falls with its distance from the bead's diagonal, as a Cauchy curve on a flat floor.
_PULL = 8.0
_FLOOR = 0.15
_HEIGHT = (1 - _FLOOR) * _PULL / (2 * math.atan(_PULL / 2))


class Usage(NamedTuple):
    """What is known of each term of one language."""

    share: Floats
    """One over the occurrences that its links were counted in, smoothed."""
    rarity: Floats
    missed: Floats
    """How often it stands in a true bead with no known translation opposite."""
    numeric: Bools


class WordEvidence(NamedTuple):
    """For each bead, and as the mean of its two sides."""

    gain: Floats
    """The log likelihood ratio of the words that find a translation."""
    loss: Floats
    """That of the words that should have found one: 0 or less."""
    lone_numbers: Floats
    """How many numbers stand on one side only."""


class Lexicon(NamedTuple):
    starts: Ints
    partners: Ints
    counts: Floats
    """These three are a CSR matrix of link counts: terms of a × terms of b."""
    own_starts: Ints
    own_a: Ints
    own_b: Ints
    own_counts: Floats
    """These four are the links of each sentence of a, and how much of those counts rests on them."""
    a: Usage
    b: Usage
    room: int
    """The most partners that the terms of a bead's side a have between them."""


def learn_lexicon(a: Side, b: Side, beads: Ints, prior: csr_array) -> Lexicon:
    """Count the word links in ascending `beads`, on top of the prior counts."""
    cells = np.diff(a.stems.starts[beads[:, :2]]).ravel() @ np.diff(b.stems.starts[beads[:, 2:]]).ravel()
    if cells > _MOST_CELLS:
        beads = beads[np.linspace(0, len(beads) - 1, len(beads) * _MOST_CELLS // cells, dtype=np.int64)]
    text_a, text_b = a.passages(beads[:, :2]), b.passages(beads[:, 2:])
    at_a, at_b, weights = link_words(text_a, text_b, prior)
    own_a, own_b = text_a.tokens[at_a], text_b.tokens[at_b]
    learnt = pair_counts(own_a, own_b, prior.shape, weights)
    table = learnt + prior
    # A link made once could not have been foreseen, so it says nothing of how often a word's translation is known.
    foreseen = learnt.multiply(table > 1)
    commoner = np.maximum(text_a.frequencies[row_numbers(table)], text_b.frequencies[table.indices])
    table.data[table.data < _LEAST_SHARE * commoner] = 0
    table.eliminate_zeros()
    own_starts = np.searchsorted(runs(a.stems.starts[beads[:, 0]], text_a.lengths)[at_a], a.stems.starts)
    return Lexicon(
        table.indptr.astype(np.int64),
        table.indices.astype(np.int32),
        table.data.astype(np.float32),
        own_starts,
        own_a,
        own_b,
        _owed(learnt, own_starts, own_a, own_b, weights),
        _usage(a, text_a.frequencies, foreseen.sum(axis=1), prior.sum(axis=1)),
        _usage(b, text_b.frequencies, foreseen.sum(axis=0), prior.sum(axis=0)),
        int(sums_from_each(np.diff(starts_of(np.diff(table.indptr)[a.stems.tokens])[a.stems.starts]), LONGEST).max()),
    )


def _owed(learnt: csr_array, starts: Ints, own_a: Ints, own_b: Ints, weights: Floats) -> Floats:
    """How much of a count rests on each link: itself, and part of the like links that EM only made in its company."""
    sentences = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    alike = np.unique((sentences * learnt.shape[0] + own_a) * learnt.shape[1] + own_b, return_inverse=True)[1]
    own, total = np.bincount(alike, weights)[alike], values_at(learnt, own_a, own_b)
    others = np.maximum(total - own, 0)
    owed: Floats = (total - others**3 / (others**2 + _COMPANY)) * weights / own
    return owed.astype(np.float32)


def _usage(side: Side, seen: Ints, foreseen: Floats, prior: Floats) -> Usage:
    known = np.minimum((foreseen + np.minimum(prior, 1) / 2) / (seen + 1), 1)
    share, missed = 1 / (seen + prior + 1), 1 - _TRUST * known
    return Usage(share.astype(np.float32), side.rarity, missed.astype(np.float32), side.numeric)


class Offers(NamedTuple):
    """For each term of b, a linked list of the places in a passage of a that could translate it, left to right."""

    head: Ints
    following: Ints
    place: Ints
    counts: Floats


def no_offers(lexicon: Lexicon) -> Offers:
    """Empty lists, with room for any bead."""
    room, head = lexicon.room, np.full(len(lexicon.b.share), -1, np.int32)
    return Offers(head, np.empty(room, np.int32), np.empty(room, np.int64), np.empty(room, np.float32))


@subroutine
def offer(lexicon: Lexicon, a: Terms, start: int, end: int, offers: Offers) -> None:
    """Fill the lists for these sentences, less each one's own links."""
    head, following, place, count = offers
    used = 0
    for sentence in range(end - 1, start - 1, -1):
        earliest = used
        for at in range(a.starts[sentence + 1] - 1, a.starts[sentence] - 1, -1):
            for entry in range(lexicon.starts[a.ids[at]], lexicon.starts[a.ids[at] + 1]):
                partner = lexicon.partners[entry]
                following[used], place[used], count[used] = head[partner], at, lexicon.counts[entry]
                head[partner] = used
                used += 1
        for link in range(lexicon.own_starts[sentence], lexicon.own_starts[sentence + 1]):
            entry = head[lexicon.own_b[link]]
            while entry >= earliest:
                if a.ids[place[entry]] == lexicon.own_a[link]:
                    count[entry] = max(count[entry] - lexicon.own_counts[link], 0)
                entry = following[entry]


@subroutine
def _weigh(lexicon: Lexicon, a: Terms, b: Terms, bead: Ints, offers: Offers, found_a: Floats, out: Floats) -> None:
    """IBM Model 1 with a pull towards the diagonal, against unigram chance: the fields of `WordEvidence`."""
    head, following, place, count = offers
    first_a, last_a, first_b, last_b = a.starts[bead[0]], a.starts[bead[1]], b.starts[bead[2]], b.starts[bead[3]]
    if first_a == last_a or first_b == last_b:
        return
    step_a, step_b = 1 / (last_a - first_a), 1 / (last_b - first_b)
    for at in range(last_a - first_a):
        found_a[at] = 0
    gain, loss = 1.0, 1.0
    for at in range(first_b, last_b):
        term, found = b.ids[at], 0.0
        entry = head[term]
        while entry >= 0 and place[entry] < last_a:
            source = place[entry] - first_a
            apart = _PULL * ((source + 0.5) * step_a - (at - first_b + 0.5) * step_b)
            weight = count[entry] * (_FLOOR + _HEIGHT / (1 + apart * apart))
            found += weight * lexicon.a.share[a.ids[place[entry]]]
            found_a[source] += weight * lexicon.b.share[term]
            entry = following[entry]
        ratio = lexicon.b.missed[term] + found * step_a * b.rarity[at]
        gain, loss = _tally(out, gain, loss, ratio, lexicon.b.numeric[term])
    for at in range(first_a, last_a):
        term = a.ids[at]
        ratio = lexicon.a.missed[term] + found_a[at - first_a] * step_b * a.rarity[at]
        gain, loss = _tally(out, gain, loss, ratio, lexicon.a.numeric[term])
    out[0] += math.log(gain) / 2
    out[1] += math.log(loss) / 2


@subroutine
def _tally(out: Floats, gain: float, loss: float, ratio: float, numeric: bool) -> tuple[float, float]:
    """The two products with one more word. Logarithms are slow, so they wait until a product grows out of range."""
    if numeric and ratio < 2:
        out[2] += 0.5
    gain, loss = gain * max(ratio, 1.0), loss * min(ratio, 1.0)
    if gain > 1e200 or loss < 1e-200:
        out[0] += math.log(gain) / 2
        out[1] += math.log(loss) / 2
        return 1.0, 1.0
    return gain, loss


def word_evidence(lexicon: Lexicon, a: Terms, b: Terms, beads: Ints) -> WordEvidence:
    """It is quickest if beads with the same start in a stand together."""
    beads, evidence = np.ascontiguousarray(beads), np.zeros((len(beads), 3))

    def weigh(part: slice) -> None:
        _weigh_all(lexicon, a, b, beads[part], no_offers(lexicon), np.empty(LONGEST * MOST_TERMS), evidence[part])

    in_parallel(weigh, slices(len(beads), _BEADS_AT_ONCE))
    return WordEvidence(*evidence.T)


@fast_kernel
def _weigh_all(
    lexicon: Lexicon, a: Terms, b: Terms, beads: Ints, offers: Offers, found_a: Floats, evidence: Floats
) -> None:
    done = 0
    while done < len(beads):
        start, end, until = beads[done, 0], beads[done, 1], done
        while until < len(beads) and beads[until, 0] == start:
            end, until = max(end, beads[until, 1]), until + 1
        offer(lexicon, a, start, end, offers)
        for n in range(done, until):
            _weigh(lexicon, a, b, beads[n], offers, found_a, evidence[n])
        for at in range(a.starts[start], a.starts[end]):
            for entry in range(lexicon.starts[a.ids[at]], lexicon.starts[a.ids[at] + 1]):
                offers.head[lexicon.partners[entry]] = -1
        done = until
