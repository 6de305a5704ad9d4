"""Sentences that translate each other in texts that only share some, in any order.

Munteanu and Marcu's candidates and Fung and Cheung's bootstrapping, with a likelihood ratio in place of a classifier.
"""

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.neighbours.top_k import places
from pseudoalign_types import Progress, no_progress

from .beads import NO_BEADS, Alignment
from .candidates import candidates
from .kinship import Kinship
from .scorer import BeadScorer

_ROUNDS = 24
_CANDIDATES = 10
_SETTLED = 1.03
_LARGE_ODDS = 25
# These were tuned on the planted translations of benchmarks/mining.py, with BUCC and Belopsem in view.
_WORTH_LEARNING, _KINSHIP, _SMALL_LESSON = 0.4, 0.4, 200
_FIRST_LESSON, _GROWTH, _LESSON_PER_PAIR, _SPARE = 32, 1.2, 1.5, 100
_PURGES, _PURE = 2, 0.3
_RIVALS, _NO_RIVAL, _CROWDING, _BIAS = 3, -3, 0.75, -2.0


def mine(scorer: BeadScorer, documents: Ints, *, known: Ints = NO_BEADS, progress: Progress = no_progress) -> Alignment:
    """One-to-one pairs within each of these documents, unlikely ones too. `known` beads lie in other documents.

    Each round learns from the best pairs, and from a few more than the last. Doubtful ones teach words too, but wrong
    ones come to confirm each other, so their number is tied to that of the likely ones.
    """
    lesson, most, taught = _FIRST_LESSON, 0.0, NO_BEADS
    kin_a, kin_b = Kinship(scorer.a), Kinship(scorer.b)
    for number in range(1, _ROUNDS + 1):
        progress("Mining sentences", number, _ROUNDS)
        beads = _candidates(scorer, documents, _CANDIDATES)
        scores = scorer.strictly(beads)
        margins = scorer.meaning.margins(beads) if scorer.meaning else 0
        found = _calibrated(beads, scores, margins)
        expected, before = float(found.above(0.5).probabilities.sum()), lesson
        trial = min(lesson * _GROWTH, _LESSON_PER_PAIR * expected + min(_SPARE, len(found.beads) / 20))
        lesson = max(int(trial), len(found.above(_WORTH_LEARNING).beads))
        if number == _ROUNDS or (number > 1 and expected <= most * _SETTLED and lesson <= before * _SETTLED):
            break
        if lesson < _SMALL_LESSON:  # Past the start, this would only favour more of the same.
            scores += _KINSHIP * (kin_a.to(taught[:, 0])[beads[:, 0]] + kin_b.to(taught[:, 2])[beads[:, 2]])
        most, ranked = max(most, expected), _best(beads, scores + margins)
        taught = ranked.beads[np.argsort(-ranked.probabilities, kind="stable")[:lesson]]
        scorer.learn(np.concatenate([known, taught]))
    # Sentences that only share a subject were good enough to start from, but they must not vouch for each other.
    found = _calibrated(beads, scorer.strictly(beads, within_subject=True), margins)
    for _ in range(_PURGES if len(documents) > 1 else 0):
        scorer.learn(np.concatenate([known, found.above(_PURE).beads]))
        found = _calibrated(beads, scorer.strictly(beads, within_subject=True), margins)
    progress("Mining sentences", _ROUNDS, _ROUNDS)
    return found


def match(scorer: BeadScorer, documents: Ints, k: int) -> Alignment:
    """For texts that are taken to be translations: the best one-to-one pairs among k candidates for each sentence."""
    beads = _candidates(scorer, documents, k)
    # Before any evidence, a sentence is as likely to have a partner as not, and each rival as likely to be it.
    scores = scorer.of_words(beads) + scorer.lengths.evidence(beads) - np.log(_rivals(scorer, beads))
    return _best(beads, one_to_one(beads[:, 0], beads[:, 2], scores))


def _candidates(scorer: BeadScorer, documents: Ints, k: int) -> Ints:
    a, b, lengths, meaning = scorer.a, scorer.b, scorer.lengths, scorer.meaning
    beads = candidates(scorer.lexicon, a, b, documents, lengths.sizes_a[:, 0].copy(), lengths.sizes_b[:, 0].copy(), k)
    if not meaning:
        return beads
    near = meaning.nearest[np.isin(a.document_of(meaning.nearest[:, 0]), documents)]
    return np.unique(np.concatenate([beads, near]), axis=0)


def _rivals(scorer: BeadScorer, beads: Ints) -> Ints:
    """The sentences of each bead's longer document."""
    rivals: Ints = np.maximum(np.diff(scorer.a.documents), np.diff(scorer.b.documents))[
        scorer.a.document_of(beads[:, 0])
    ]
    return rivals


def _crowding(beads: Ints, scores: Floats) -> Floats:
    """The mean score of the two sentences' best other candidates. Where many fit, the best is likely to be chance."""
    crowding, above = np.full(len(beads), float(_NO_RIVAL)), np.maximum(scores - _NO_RIVAL, 0)
    for sentences in beads[:, 0], beads[:, 2]:
        place = places(sentences, scores)
        best, spare = (
            np.bincount(sentences, above * chosen)[sentences] for chosen in (place < _RIVALS, place == _RIVALS)
        )
        crowding += np.where(place < _RIVALS, best - above + spare, best) / _RIVALS / 2
    return crowding


def _calibrated(beads: Ints, scores: Floats, extra: Floats | int) -> Alignment:
    """The best pairs. The share of sentences that have a partner is estimated along with their probabilities."""
    odds, share = scores - _CROWDING * _crowding(beads, scores) + extra + _BIAS, 0.3
    sentences = min(len(np.unique(beads[:, 0])), len(np.unique(beads[:, 2])))
    for _ in range(4):
        probabilities = one_to_one(beads[:, 0], beads[:, 2], odds + np.log(share))
        share = (float(probabilities.sum()) + 1) / (sentences + 2)
    return _best(beads, probabilities)


def _best(beads: Ints, probabilities: Floats) -> Alignment:
    """The beads that are the best of both their sentences, in order."""
    order = np.argsort(-probabilities, kind="stable")
    for column in 0, 2:
        order = order[np.sort(np.unique(beads[order, column], return_index=True)[1])]
    return Alignment(beads, probabilities).where(np.sort(order))


def one_to_one(rows: Ints, columns: Ints, scores: Floats) -> Floats:
    """Each pair's probability from its log odds, when a sentence has at most one partner, by belief propagation."""
    # Huge odds are squeezed, in order, so that taking one from a sum leaves the others.
    odds = np.exp(np.minimum(scores, _LARGE_ODDS + np.log1p(np.maximum(scores - _LARGE_ODDS, 0))))
    claims = odds
    for _ in range(20):
        bids = odds / (1 + np.maximum(np.bincount(rows, claims)[rows] - claims, 0))
        claims = odds / (1 + np.maximum(np.bincount(columns, bids)[columns] - bids, 0))
    probabilities: Floats = claims / (1 + np.bincount(rows, claims)[rows])
    return probabilities
