"""Translations, whose sentences keep their order: anchor, align between the anchors, learn, and align again."""

from collections.abc import Iterator

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.words.corpus import runs
from pseudoalign_types import Progress, no_progress

from .anchors import ascending
from .beads import NO_BEADS, Alignment, joined, shapes_of
from .evidence import Evidence
from .lattice import LONGEST, SHAPES
from .lengths import LengthModel, overall_ratio, sums_from_each
from .mining import match
from .search import Search
from .side import Side

_USUAL_SHAPES = np.array([0.75, 0.08, 0.08, 0.02, 0.015, 0.015, 0.004, 0.004, 0.004, 0.004, 0.001, 0.001, 0.001])
_SHAPES_PRIOR = 50
_SEAMS_PRIOR = 10
_GAP_OPENING = -4.0
_GAP_STEP = -0.7
_HOPELESS = -9
"""A bead whose lengths and shape score below this is not worth reading."""
_REACH = 50
_SEED_ROUNDS = 3
_ROUNDS = 8
_SETTLED = 0.04
_WORTH_ENCODING = 1e-3


class _Habits:
    """Which shapes this translator's beads have, and which kinds of sentence boundary they run across."""

    def __init__(self, a: Side, b: Side, beads: Ints) -> None:
        counts = (shapes_of(beads)[:, None] == SHAPES).all(axis=2).sum(axis=0) + _SHAPES_PRIOR * _USUAL_SHAPES
        self._shapes = np.zeros((LONGEST, LONGEST))
        self._shapes[*(SHAPES - 1).T] = np.log(counts / counts.sum())
        self._seams_a, self._seams_b = _seam_scores(a, beads[:, :2]), _seam_scores(b, beads[:, 2:])

    def evidence(self, beads: Ints) -> Floats:
        down, across = beads[:, 1] - beads[:, 0] - 1, beads[:, 3] - beads[:, 2] - 1
        scores: Floats = (
            self._shapes[down, across] + self._seams_a[beads[:, 0], down] + self._seams_b[beads[:, 2], across]
        )
        return scores


def _seam_scores(side: Side, spans: Ints) -> Floats:
    """sentences × LONGEST: the log odds of the boundaries inside n + 1 sentences, relative to any boundary's."""
    kinds = side.seams.max() + 1
    ending = np.bincount(side.seams[spans[:, 1] - 1], minlength=kinds)
    inside = np.bincount(side.seams[runs(spans[:, 0], spans[:, 1] - spans[:, 0] - 1)], minlength=kinds)
    usual = (inside.sum() + 1) / (inside.sum() + ending.sum() + 2)
    odds = np.log((inside / usual + _SEAMS_PRIOR) / (ending / (1 - usual) + _SEAMS_PRIOR))
    return np.column_stack([np.zeros(len(side)), sums_from_each(odds[side.seams], LONGEST - 1)])


def align(evidence: Evidence, *, progress: Progress = no_progress) -> Alignment:
    """Every sentence in exactly one bead, in order."""
    a, b = evidence.a, evidence.b
    progress("Aligning sentences", 0, _ROUNDS)
    anchors, habits, before = _seed(evidence), _Habits(a, b, NO_BEADS), NO_BEADS
    for number in range(1, _ROUNDS + 1):
        found = joined(search.best() for search in _searches(evidence, habits, anchors))
        progress("Aligning sentences", number, _ROUNDS)
        sure = found.above(0.9)
        # Beads that were sure, or are now, and have changed. Doubtful ones may swing for ever.
        new = len(sure.beads) - np.isin(_keys(sure.beads), _keys(before)).sum()
        if number > 1 and (number == _ROUNDS or new <= _SETTLED * len(sure.beads)):
            break
        before, habits = found.beads, _Habits(a, b, found.above(0).beads)
        evidence.learn(found.above(0.4).beads)
        # Lengths alone agree along many a wrong path, so an anchor needs the words on its side.
        sure = sure.where(evidence.of_words(sure.beads) > 1.5)
        if len(sure.beads) < 0.7 * min(len(a), len(b)):
            sure = joined([sure, match(evidence, evidence.documents, 3).above(0.7)])
        anchors = ascending(sure)
    if meaning := evidence.meaning:
        searches = _searches(evidence, habits, anchors)
        found = joined(search.revised(meaning.evidence, _WORTH_ENCODING).best() for search in searches)
    progress("Aligning sentences", _ROUNDS, _ROUNDS)
    return found


def _keys(beads: Ints) -> np.ndarray:
    return beads.view("V32").ravel()


def _seed(evidence: Evidence) -> Ints:
    """The first anchors. Pairs too weak to trust alone are still worth learning from if they fall in one order."""
    a, b = evidence.a, evidence.b
    for number in range(_SEED_ROUNDS):
        found = match(evidence, evidence.documents, 3)
        anchors = ascending(found.above(0.7))
        if number == _SEED_ROUNDS - 1 or len(anchors) > 0.3 * min(len(a), len(b)):
            break
        evidence.learn(ascending(found.above(0.2)))
    if len(anchors) < 0.05 * min(len(a), len(b)) or len(anchors) < 20:
        evidence.lengths = LengthModel(a, b, overall_ratio(a, b))
    return anchors


def _searches(evidence: Evidence, habits: _Habits, anchors: Ints) -> Iterator[Search]:
    def score(beads: Ints) -> Floats:
        scores = evidence.lengths.evidence(beads) + habits.evidence(beads)
        # One sentence may be a fragment of the other, which only the words can tell.
        hopeful = (scores > _HOPELESS) | (shapes_of(beads).sum(axis=1) == 2)
        scores[hopeful] += evidence.of_words(beads[hopeful])
        return np.where(hopeful, scores, -np.inf)

    a, b = evidence.a, evidence.b
    alone = np.full(len(a), _GAP_STEP), np.full(len(b), _GAP_STEP)
    starts = anchors[:, 0].copy()
    for document in evidence.documents:
        own = anchors[slice(*np.searchsorted(starts, a.documents[document : document + 2]))]
        yield Search.between(a, b, document, own[:, ::2], _REACH, score, alone, _GAP_OPENING)
