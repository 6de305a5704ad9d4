"""Sentences that translate each other in texts that only share some, in any order.

Munteanu and Marcu's candidates and Fung and Cheung's bootstrapping, with a likelihood ratio in place of a classifier.
"""

import numpy as np

from aligner.arrays import Floats, Ints
from pseudoalign_types import Progress, no_progress

from .beads import NO_BEADS, Alignment
from .candidates import candidates
from .scorer import BeadScorer

_ROUNDS = 12
_CANDIDATES = 10
_WORTH_LEARNING = 0.4
_SETTLED = 0.02
_LARGE_ODDS = 25


def mine(scorer: BeadScorer, documents: Ints, *, known: Ints = NO_BEADS, progress: Progress = no_progress) -> Alignment:
    """One-to-one pairs within each of these documents, unlikely ones too. `known` beads lie in other documents."""
    found, most = match(scorer, documents, _CANDIDATES), 0.0
    for number in range(1, _ROUNDS):
        progress("Mining sentences", number, _ROUNDS)
        if found.probabilities.sum() <= most * (1 + _SETTLED):
            break
        most = float(found.probabilities.sum())
        scorer.learn(np.concatenate([known, found.above(_WORTH_LEARNING).beads]))
        found = match(scorer, documents, _CANDIDATES)
    progress("Mining sentences", _ROUNDS, _ROUNDS)
    return found


def match(scorer: BeadScorer, documents: Ints, k: int) -> Alignment:
    """The best one-to-one pairs by the present evidence, among k candidates for each sentence."""
    a, b, lengths, meaning = scorer.a, scorer.b, scorer.lengths, scorer.meaning
    beads = candidates(scorer.lexicon, a, b, documents, (lengths.sizes_a[:, 0].copy(), lengths.sizes_b[:, 0].copy()), k)
    if meaning:
        near = meaning.nearest[np.isin(a.document_of(meaning.nearest[:, 0]), documents)]
        beads = np.unique(np.concatenate([beads, near]), axis=0)
    # Before any evidence, a sentence is as likely to have a partner as not, and each rival as likely to be it.
    rivals = np.maximum(np.diff(a.documents), np.diff(b.documents))[a.document_of(beads[:, 0])]
    scores = scorer.of_words(beads) + lengths.evidence(beads) - np.log(rivals)
    if meaning:
        scores += meaning.margins(beads)
    probabilities = one_to_one(beads[:, 0], beads[:, 2], scores)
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
