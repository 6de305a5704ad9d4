"""All monotone alignments within a band, as a graph: their probabilities, and the best of them.

Node (i, j) stands after i sentences of one text and j of the other. A bead leads from a node to a later one, and a
sentence with no counterpart is a step along one axis. A run of such steps pays for its opening only once, which is
what lets a whole chapter be missing. One band may hold many documents, each a graph of its own.
"""

import math
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.compiling import kernel, subroutine
from aligner.words.corpus import runs, starts_of

from .beads import Alignment, shapes_of

SHAPES = np.array(
    [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 4), (4, 1), (2, 3), (3, 2), (1, 5), (5, 1), (3, 3)]
)
LONGEST = int(SHAPES.max())
IMPOSSIBLE = -1e30

_BEAD, _GAP_A, _GAP_B = range(3)
_KINDS = len(SHAPES)


class Band(NamedTuple):
    """Row r holds the nodes from (i[r], low[r]) to (i[r], high[r]), numbered from `first[r]`."""

    i: Ints
    low: Ints
    high: Ints
    first: Ints
    below: Ints
    """How many more rows its document has."""


class Scores(NamedTuple):
    """Log weights, or probabilities, of every step."""

    beads: Floats
    """nodes × SHAPES, by the node that the bead leaves."""
    alone_a: Floats
    alone_b: Floats


def band_through(boxes: Ints, anchors: Ints, reach: int) -> Band:
    """A band for each of the `boxes`, which are ascending beads, from corner to corner through its `anchors`.

    It joins the rectangles from each point to the one after next, so that one wrong point does no harm. Each is
    widened by a sentence, and cut to `reach` around its diagonal.
    """
    owners = np.searchsorted(boxes[:, 0], anchors[:, 0], side="right") - 1
    counts = np.bincount(owners, minlength=len(boxes)) + 1
    starts, (heights, widths) = starts_of(counts), shapes_of(boxes).T
    # Each rectangle starts at a corner or an anchor.
    box = np.repeat(np.arange(len(boxes)), counts)
    points = np.insert(anchors, starts[:-1] - np.arange(len(boxes)), boxes[:, ::2], axis=0) - boxes[box, ::2]
    inside = np.arange(len(box)) + 2 < starts[box + 1]
    (top, left), (bottom, right) = points.T, np.where(inside, np.roll(points, -2, 0).T, (heights[box], widths[box]))
    slope = (right - left) / np.maximum(bottom - top, 1)
    sizes = np.minimum(bottom + 1, heights[box]) + 1 - np.maximum(top - 1, 0)
    i, n = runs(np.maximum(top - 1, 0), sizes), np.repeat(np.arange(len(box)), sizes)
    middle, slack = left[n] + slope[n] * (i - top[n]), reach * np.maximum(slope[n], 1)

    owner, rows = np.repeat(np.arange(len(boxes)), heights + 1), starts_of(heights + 1)[box[n]] + i
    low, high = widths[owner], np.zeros(len(owner), np.int64)
    np.minimum.at(low, rows, np.maximum(left[n] - 1, (middle - slack).astype(np.int64)).clip(0))
    np.maximum.at(high, rows, np.minimum(right[n] + 1, (middle + slack).astype(np.int64) + 1))
    low, high = low + boxes[owner, 2], np.minimum(high, widths[owner]) + boxes[owner, 2]
    i = runs(boxes[:, 0], heights + 1)
    return Band(i, low, high, starts_of(high - low + 1), boxes[owner, 1] - i)


def beads_in(band: Band, first_row: int, end_row: int, shapes: int) -> tuple[Ints, Ints]:
    """The beads of the first few shapes that leave these rows, and their places in the flattened `Scores.beads`."""
    most = (band.first[end_row] - band.first[first_row]) * shapes
    beads, places = np.empty((most, 4), np.int64), np.empty(most, np.int64)
    count = _list_beads(band, first_row, end_row, shapes, beads, places)
    return beads[:count], places[:count]


def best_path(band: Band, scores: Scores, opening: float) -> Alignment:
    """The beads of each document's best path, and the probability of each given both texts."""
    onward, chances = np.zeros((band.first[-1], 3)), Scores(*map(np.zeros_like, scores))
    _weigh_onward(band, scores, opening, False, onward)
    _spread(band, scores, opening, onward, np.zeros_like(onward), chances)
    _weigh_onward(band, scores, opening, True, onward)
    most = len(scores.alone_a) + len(scores.alone_b)
    beads, probabilities = np.empty((most, 4), np.int64), np.empty(most)
    count = _follow(band, scores, opening, onward, chances, beads, probabilities)
    return Alignment(beads[:count], probabilities[:count])


@kernel
def _list_beads(band: Band, first_row: int, end_row: int, shapes: int, beads: Ints, places: Ints) -> int:
    count = 0
    for row in range(first_row, end_row):
        i, low = band.i[row], band.low[row]
        for shape in range(shapes):
            down, across = SHAPES[shape, 0], SHAPES[shape, 1]
            if down <= band.below[row]:
                last = min(band.high[row], band.high[row + down] - across)
                for j in range(max(low, band.low[row + down] - across), last + 1):
                    beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, i + down, j, j + across
                    places[count] = (band.first[row] + j - low) * _KINDS + shape
                    count += 1
    return count


@subroutine
def _node(band: Band, row: int, down: int, j: int) -> int:
    """The number of the node so many rows down, or -1 outside the document's band."""
    if down > band.below[row] or not band.low[row + down] <= j <= band.high[row + down]:
        return -1
    node: int = band.first[row + down] + j - band.low[row + down]
    return node


@subroutine
def _either(x: float, y: float, best: bool) -> float:
    larger, gap = max(x, y), abs(x - y)
    return larger if best or gap > 16 else larger + math.log1p(math.exp(-gap))


@kernel
def _weigh_onward(band: Band, scores: Scores, opening: float, best: bool, onward: Floats) -> None:
    """nodes × 3: the weight of all ways, or of the best, from a node to the end, by the kind of step that led to it."""
    for row in range(len(band.low) - 1, -1, -1):
        # The last node of a document keeps its weight of 0.
        for j in range(band.high[row] - (band.below[row] == 0), band.low[row] - 1, -1):
            node, bead = band.first[row] + j - band.low[row], IMPOSSIBLE
            for shape in range(_KINDS):
                if scores.beads[node, shape] > IMPOSSIBLE / 2:
                    end = _node(band, row, SHAPES[shape, 0], j + SHAPES[shape, 1])
                    bead = _either(bead, scores.beads[node, shape] + onward[end, _BEAD], best)
            below = _node(band, row, 1, j)
            gap_a = scores.alone_a[band.i[row]] + onward[below, _GAP_A] if below >= 0 else IMPOSSIBLE
            gap_b = scores.alone_b[j] + onward[node + 1, _GAP_B] if j < band.high[row] else IMPOSSIBLE
            # Where both texts have a gap, the first text's comes first, so that each alignment is one path.
            onward[node, _GAP_B] = _either(bead, gap_b, best)
            bead = _either(bead, gap_b + opening, best)
            onward[node, _GAP_A] = _either(bead, gap_a, best)
            onward[node, _BEAD] = _either(bead, gap_a + opening, best)


@subroutine
def _step(
    band: Band, scores: Scores, opening: float, row: int, j: int, state: int, step: int
) -> tuple[int, int, float]:
    """Where a step ends, in which state, and its score. The steps are SHAPES, then a gap in each text."""
    node = band.first[row] + j - band.low[row]
    if step < _KINDS:
        return _node(band, row, SHAPES[step, 0], j + SHAPES[step, 1]), _BEAD, scores.beads[node, step]
    below = _node(band, row, 1, j)
    if step == _KINDS and state != _GAP_B and below >= 0:
        return below, _GAP_A, scores.alone_a[band.i[row]] + opening * (state != _GAP_A)
    if step > _KINDS and j < band.high[row]:
        return node + 1, _GAP_B, scores.alone_b[j] + opening * (state != _GAP_B)
    return node, state, IMPOSSIBLE


@kernel
def _spread(band: Band, scores: Scores, opening: float, onward: Floats, arrived: Floats, chances: Scores) -> None:
    """Pass each node's probability on along its steps."""
    for row in range(len(band.low)):
        if row == 0 or band.below[row - 1] == 0:
            arrived[band.first[row], _BEAD] = 1
        for node in range(band.first[row], band.first[row + 1]):
            j = band.low[row] + node - band.first[row]
            for state in range(3):
                for step in range(_KINDS + 2 if arrived[node, state] > 1e-9 else 0):
                    end, after, score = _step(band, scores, opening, row, j, state, step)
                    if score > IMPOSSIBLE / 2:
                        share = arrived[node, state] * math.exp(score + onward[end, after] - onward[node, state])
                        arrived[end, after] += share
                        if after == _BEAD:
                            chances.beads[node, step] += share
                        elif after == _GAP_A:
                            chances.alone_a[band.i[row]] += share
                        else:
                            chances.alone_b[j] += share


@kernel
def _follow(
    band: Band, scores: Scores, opening: float, onward: Floats, chances: Scores, beads: Ints, probabilities: Floats
) -> int:
    """List the best steps, each with its entry in `chances`, and count them."""
    row = count = 0
    while row < len(band.low):
        j, state = band.low[row], _BEAD
        while band.below[row] or j < band.high[row]:
            top, chosen, reached = IMPOSSIBLE, 0, _BEAD
            for step in range(_KINDS + 2):
                end, after, score = _step(band, scores, opening, row, j, state, step)
                if score + onward[end, after] > top:
                    top, chosen, reached = score + onward[end, after], step, after
            i, node, state = band.i[row], band.first[row] + j - band.low[row], reached
            if state == _BEAD:
                down, across, probabilities[count] = SHAPES[chosen, 0], SHAPES[chosen, 1], chances.beads[node, chosen]
            elif state == _GAP_A:
                down, across, probabilities[count] = 1, 0, chances.alone_a[i]
            else:
                down, across, probabilities[count] = 0, 1, chances.alone_b[j]
            beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, i + down, j, j + across
            row, j, count = row + down, j + across, count + 1
        row += 1
    return count
