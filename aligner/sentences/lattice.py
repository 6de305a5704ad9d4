"""All monotone alignments within a band, as a graph: their probabilities, and the best of them.

Node (i, j) stands after i sentences of one text and j of the other. A bead leads from a node to a later one, and a
sentence with no counterpart is a step along one axis. A run of such steps pays for its opening only once, which is
what lets a whole chapter be missing.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.arrays import Floats, Ints

SHAPES = np.array(
    [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 4), (4, 1), (2, 3), (3, 2), (1, 5), (5, 1), (3, 3)]
)
LONGEST = int(SHAPES.max())
IMPOSSIBLE = -1e30

_BEAD, _GAP_A, _GAP_B = range(3)


class Band(NamedTuple):
    """Row i holds the nodes from (i, low[i]) to (i, high[i]), numbered from `first[i]`."""

    low: Ints
    high: Ints
    first: Ints


class Scores(NamedTuple):
    """Log weights, or probabilities, of every step."""

    beads: Floats
    """nodes × SHAPES, by the node that the bead leaves."""
    alone_a: Floats
    alone_b: Floats


@njit(cache=True)
def band_through(points: Ints, reach: int) -> Band:
    """The rectangles from each ascending point to the one after next, so that one wrong point does no harm.

    Each is widened by a sentence, and cut to `reach` around its diagonal.
    """
    rows, columns = points[-1]
    low, high = np.full(rows + 1, columns), np.zeros(rows + 1, np.int64)
    for n in range(len(points) - 1):
        (top, left), (bottom, right) = points[n], points[min(n + 2, len(points) - 1)]
        slope = (right - left) / max(bottom - top, 1)
        slack = reach * max(slope, 1.0)
        for i in range(max(top - 1, 0), min(bottom + 1, rows) + 1):
            middle = left + slope * (i - top)
            low[i] = min(low[i], max(left - 1, int(middle - slack), 0))
            high[i] = max(high[i], min(right + 1, int(middle + slack) + 1, columns))
    first = np.zeros(rows + 2, np.int64)
    first[1:] = np.cumsum(high - low + 1)
    return Band(low, high, first)


@njit(cache=True)
def node_at(band: Band, i: int, j: int) -> int:
    """The node's number, or -1 outside the band."""
    inside = 0 <= i < len(band.low) and band.low[i] <= j <= band.high[i]
    return band.first[i] + j - band.low[i] if inside else -1


@njit(cache=True)
def beads_in(band: Band, first_row: int, end_row: int, shapes: int) -> tuple[Ints, Ints]:
    """The beads of the first few shapes that leave these rows, and their places in the flattened `Scores.beads`."""
    most = (band.first[end_row] - band.first[first_row]) * shapes
    beads, places, count = np.empty((most, 4), np.int64), np.empty(most, np.int64), 0
    low, high, first = band
    for i in range(first_row, end_row):
        for shape in range(shapes):
            down, across = SHAPES[shape, 0], SHAPES[shape, 1]
            if i + down < len(low):
                for j in range(max(low[i], low[i + down] - across), min(high[i], high[i + down] - across) + 1):
                    beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, i + down, j, j + across
                    places[count] = (first[i] + j - low[i]) * len(SHAPES) + shape
                    count += 1
    return beads[:count], places[:count]


@njit(cache=True)
def _either(x: float, y: float, best: np.bool_) -> float:
    larger, gap = max(x, y), abs(x - y)
    return larger if best or gap > 16 else larger + math.log1p(math.exp(-gap))


@njit(cache=True)
def _onward(band: Band, scores: Scores, opening: float, best: np.bool_) -> Floats:
    """nodes × 3: the weight of all ways, or of the best, from a node to the end, by the kind of step that led to it."""
    onward = np.zeros((band.first[-1], 3))
    for i in range(len(band.low) - 1, -1, -1):
        for j in range(band.high[i], band.low[i] - 1, -1):
            node = node_at(band, i, j)
            if node == len(onward) - 1:
                continue
            bead = IMPOSSIBLE
            for shape in range(len(SHAPES)):
                if scores.beads[node, shape] > IMPOSSIBLE / 2:
                    end = node_at(band, i + SHAPES[shape, 0], j + SHAPES[shape, 1])
                    bead = _either(bead, scores.beads[node, shape] + onward[end, _BEAD], best)
            below = node_at(band, i + 1, j)
            gap_a = scores.alone_a[i] + onward[below, _GAP_A] if below >= 0 else IMPOSSIBLE
            gap_b = scores.alone_b[j] + onward[node + 1, _GAP_B] if j < band.high[i] else IMPOSSIBLE
            # Where both texts have a gap, the first text's comes first, so that each alignment is one path.
            onward[node, _GAP_B] = _either(bead, gap_b, best)
            bead = _either(bead, gap_b + opening, best)
            onward[node, _GAP_A] = _either(bead, gap_a, best)
            onward[node, _BEAD] = _either(bead, gap_a + opening, best)
    return onward


@njit(cache=True)
def probabilities(band: Band, scores: Scores, opening: float) -> Scores:
    """The probability of each step given both texts."""
    onward = _onward(band, scores, opening, np.bool_(False))
    found = Scores(np.zeros_like(scores.beads), np.zeros_like(scores.alone_a), np.zeros_like(scores.alone_b))
    arrived = np.zeros_like(onward)
    arrived[0, _BEAD] = 1
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i] + 1):
            node = node_at(band, i, j)
            for state in range(3):
                if arrived[node, state] > 1e-9:
                    _pass_on(band, scores, opening, onward, arrived, found, i, j, state)
    return found


@njit(cache=True)
def _step(band: Band, scores: Scores, opening: float, i: int, j: int, state: int, step: int) -> tuple[int, int, float]:
    """Where a step ends, in which state, and its score. The steps are SHAPES, then a gap in each text."""
    node = node_at(band, i, j)
    if step < len(SHAPES):
        return node_at(band, i + SHAPES[step, 0], j + SHAPES[step, 1]), _BEAD, scores.beads[node, step]
    if step == len(SHAPES):
        end = node_at(band, i + 1, j)
        allowed = end >= 0 and state != _GAP_B
        return end, _GAP_A, scores.alone_a[i] + opening * (state != _GAP_A) if allowed else IMPOSSIBLE
    end = node_at(band, i, j + 1)
    return end, _GAP_B, scores.alone_b[j] + opening * (state != _GAP_B) if end >= 0 else IMPOSSIBLE


@njit(cache=True)
def _pass_on(
    band: Band,
    scores: Scores,
    opening: float,
    onward: Floats,
    arrived: Floats,
    found: Scores,
    i: int,
    j: int,
    state: int,
) -> None:
    node = node_at(band, i, j)
    for step in range(len(SHAPES) + 2):
        end, after, score = _step(band, scores, opening, i, j, state, step)
        if score > IMPOSSIBLE / 2:
            share = arrived[node, state] * math.exp(score + onward[end, after] - onward[node, state])
            arrived[end, after] += share
            if after == _BEAD:
                found.beads[node, step] += share
            elif after == _GAP_A:
                found.alone_a[i] += share
            else:
                found.alone_b[j] += share


@njit(cache=True)
def best_path(band: Band, scores: Scores, opening: float, chances: Scores) -> tuple[Ints, Floats]:
    """The beads of the best path, as rows of (start a, end a, start b, end b), and each one's entry in `chances`."""
    onward = _onward(band, scores, opening, np.bool_(True))
    beads = np.zeros((len(scores.alone_a) + len(scores.alone_b), 4), np.int64)
    chance = np.zeros(len(beads))
    i, j, count, state = 0, 0, 0, _BEAD
    while i + j < len(beads):
        node = node_at(band, i, j)
        top, chosen, reached = IMPOSSIBLE, 0, _BEAD
        for step in range(len(SHAPES) + 2):
            end, after, score = _step(band, scores, opening, i, j, state, step)
            if score + onward[end, after] > top:
                top, chosen, reached = score + onward[end, after], step, after
        state = reached
        if state == _BEAD:
            down, across, chance[count] = SHAPES[chosen, 0], SHAPES[chosen, 1], chances.beads[node, chosen]
        elif state == _GAP_A:
            down, across, chance[count] = 1, 0, chances.alone_a[i]
        else:
            down, across, chance[count] = 0, 1, chances.alone_b[j]
        beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, i + down, j, j + across
        i, j, count = i + down, j + across, count + 1
    return beads[:count], chance[:count]
