"""Translations, whose sentences keep their order: anchor, align between the anchors, learn, and align again."""

from collections.abc import Callable
from functools import partial

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.words.corpus import runs
from pseudoalign_types import Progress, no_progress

from .anchors import ascending
from .beads import NO_BEADS, Alignment, joined, shapes_of
from .lattice import LONGEST, SHAPES
from .lengths import LengthModel, overall_ratio, sums_from_each
from .mining import match
from .scorer import BeadScorer
from .search import Steps, search
from .side import Side, boxes

CHANCE_EVIDENCE = 2
"""What the best path through two unrelated texts often finds for a bead."""

_USUAL_SHAPES = np.array([0.75, 0.08, 0.08, 0.02, 0.015, 0.015, 0.004, 0.004, 0.004, 0.004, 0.001, 0.001, 0.001])
_SHAPES_PRIOR = 50
_SEAMS_PRIOR = 10
_GAP_OPENING = -4.0
_GAP_STEP = -0.7
_HOPELESS = -9
"""A bead whose lengths and shape score below this is not worth reading."""
_REACH = 50
_END = 250
_SEED_ROUNDS = 4
_ROUNDS = 8
_SETTLED = 0.04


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


def align(scorer: BeadScorer, *, progress: Progress = no_progress) -> Alignment:
    """Every sentence in exactly one bead, in order."""
    a, b = scorer.a, scorer.b
    progress("Aligning sentences", 0, _ROUNDS)
    habits, before = _Habits(a, b, NO_BEADS), NO_BEADS
    anchors = _seed(scorer, habits)
    for number in range(1, _ROUNDS + 1):
        found = _aligned(scorer, habits, anchors)
        progress("Aligning sentences", number, _ROUNDS)
        sure = found.above(0.9)
        # Only sure beads count as news, since doubtful ones may swing for ever.
        new = len(sure.beads) - np.isin(_keys(sure.beads), _keys(before)).sum()
        if number > 1 and (number == _ROUNDS or new <= _SETTLED * len(sure.beads)):
            break
        before, habits = found.beads, _Habits(a, b, found.above(0).beads)
        scorer.learn(found.above(0.4).beads)
        # Lengths alone agree along many a wrong path, so an anchor needs the content on its side.
        sure = sure.where(scorer.of_words(sure.beads) > 1.5)
        if len(sure.beads) < 0.7 * min(len(a), len(b)):
            sure = joined([sure, match(scorer, scorer.documents, 3).above(0.7)])
        anchors = ascending(sure)
    progress("Aligning sentences", _ROUNDS, _ROUNDS)
    return found


def unconvincing(scorer: BeadScorer, found: Alignment) -> bool:
    """Whether the beads are no better than those of two unrelated texts. A few beads are too few to tell."""
    beads = found.above(0).beads
    if len(found.beads) < 50:
        return False
    return not len(beads) or bool(np.median(scorer.of_words(beads) + scorer.lengths.evidence(beads)) < CHANCE_EVIDENCE)


def _keys(beads: Ints) -> np.ndarray:
    return beads.view("V32").ravel()


def _seed(scorer: BeadScorer, habits: _Habits) -> Ints:
    """The first anchors. Pairs too weak to trust alone are still worth learning from if they fall in one order."""
    a, b = scorer.a, scorer.b
    for number in range(_SEED_ROUNDS):
        found = match(scorer, scorer.documents, 3)
        anchors = ascending(found.above(0.7))
        share = len(anchors) / min(len(a), len(b))
        if number == _SEED_ROUNDS - 1 or share > 0.3:
            break
        likely = found.above(0.2)
        if number == 0 and share < 0.02:
            likely = joined([likely, _ends_by_length(scorer, habits)])
        scorer.learn(ascending(likely))
    if share < 0.05 or len(anchors) < 20:
        scorer.lengths = LengthModel(a, b, overall_ratio(a, b))
    return anchors


def _ends_by_length(scorer: BeadScorer, habits: _Habits) -> Alignment:
    """For texts with no word in common. Whatever a long document lacks, one of its ends is likely to be in step."""
    a, b = scorer.a, scorer.b
    top, bottom, left, right = max(boxes(a, b), key=lambda box: min(box[1] - box[0], box[3] - box[2]))
    if min(bottom - top, right - left) < _END:
        return joined([])
    size = min(_END, min(bottom - top, right - left) // 2)
    attempts = []
    for ratio in scorer.lengths.ratio * np.geomspace(0.6, 1 / 0.6, 7):
        lengths = LengthModel(a, b, ratio)
        steps = _steps(a, b, partial(_of_form, lengths, habits))
        head = np.searchsorted(np.cumsum(b.lengths[left:right]), ratio * a.lengths[top : top + size].sum())
        tail = np.searchsorted(np.cumsum(b.lengths[left:right][::-1]), ratio * a.lengths[bottom - size : bottom].sum())
        for box in np.array([(top, top + size, left, left + head), (bottom - size, bottom, right - tail, right)]):
            found = search(box[None], NO_BEADS[:, ::2], steps, _REACH).above(0)
            alone = shapes_of(box[None]).sum() - shapes_of(found.beads).sum()
            attempts.append((steps.of_beads(found.beads).sum() + _GAP_STEP * alone, found, lengths))
    _, found, scorer.lengths = max(attempts, key=lambda attempt: attempt[0])
    return found.above(0.3)


def _of_form(lengths: LengthModel, habits: _Habits, beads: Ints) -> Floats:
    return lengths.evidence(beads) + habits.evidence(beads)


def _steps(a: Side, b: Side, of_beads: Callable[[Ints], Floats]) -> Steps:
    return Steps(of_beads, np.full(len(a), _GAP_STEP), np.full(len(b), _GAP_STEP), _GAP_OPENING)


def _aligned(scorer: BeadScorer, habits: _Habits, anchors: Ints) -> Alignment:
    def score(beads: Ints) -> Floats:
        scores = _of_form(scorer.lengths, habits, beads)
        # One sentence may be a fragment of the other, which only the words can tell.
        hopeful = (scores > _HOPELESS) | (shapes_of(beads).sum(axis=1) == 2)
        scores[hopeful] += scorer.of_words(beads[hopeful])
        return np.where(hopeful, scores, -np.inf)

    return search(boxes(scorer.a, scorer.b), anchors[:, ::2], _steps(scorer.a, scorer.b, score), _REACH)
