"""The dynamic programs against enumeration."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.sentences.anchors import ascending
from aligner.sentences.beads import Alignment, joined, shapes_of
from aligner.sentences.lattice import IMPOSSIBLE, SHAPES, Scores, band_through, beads_in, best_path
from aligner.sentences.mining import one_to_one
from aligner.sentences.search import Steps, search

OPENING = -1.5
NO_ANCHORS = np.zeros((0, 2), np.int64)


def paths(weights, scores, end, at=(0, 0), last=None):
    """Each alignment as (steps, log weight)."""
    if at == end:
        yield (), 0.0
        return
    i, j = at
    steps = [(bead, weight, None) for bead, weight in weights.items() if bead[::2] == at]
    if i < end[0] and last != "b":
        steps.append(((i, i + 1, j, j), scores.alone_a[i] + OPENING * (last != "a"), "a"))
    if j < end[1]:
        steps.append(((i, i, j, j + 1), scores.alone_b[j] + OPENING * (last != "b"), "b"))
    for bead, weight, kind in steps:
        for rest, more in paths(weights, scores, end, bead[1::2], kind):
            yield (bead, *rest), weight + more


@given(st.integers(0, 5), st.integers(0, 4), st.integers(0, 1000))
def test_probabilities_and_best_path_equal_those_of_all_paths(rows, columns, seed):
    rng, band = np.random.default_rng(seed), band_through(np.array([(0, rows, 0, columns)]), NO_ANCHORS, 50)
    beads, places = beads_in(band, 0, rows + 1, len(SHAPES))
    table = np.full((band.first[-1], len(SHAPES)), IMPOSSIBLE, np.float32)
    table.ravel()[places] = rng.normal(size=len(places))
    scores = Scores(table, rng.normal(size=rows), rng.normal(size=columns))
    weights = dict(zip(map(tuple, beads.tolist()), table.ravel()[places].tolist(), strict=True))
    every = dict(paths(weights, scores, (rows, columns)))
    total, chances = sum(map(math.exp, every.values())), Counter()

    def name(bead):
        return ("a", bead[0]) if bead[2] == bead[3] else ("b", bead[2]) if bead[0] == bead[1] else tuple(bead)

    for path, weight in every.items():
        for bead in path:
            chances[name(bead)] += math.exp(weight) / total
    best, found = best_path(band, scores, OPENING)
    assert tuple(map(tuple, best.tolist())) == max(every, key=every.get)
    assert found == pytest.approx([chances[name(bead)] for bead in best.tolist()], abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 3000)), min_size=1, max_size=6))
def test_a_band_is_connected_and_of_linear_size(steps):
    points = np.cumsum([(0, 0), *steps], axis=0)
    anchors = points[1:-1][points[1:-1, 0] < points[-1, 0]]
    _, low, high, first, _ = band_through(np.array([(0, points[-1, 0], 0, points[-1, 1])]), anchors, 10)
    assert (low[0], high[-1]) == (0, points[-1, 1])
    assert (low <= high).all()
    assert (low[1:] <= high[:-1]).all()
    if len(steps) == 1:
        assert first[-1] <= 30 * (points[-1].sum() + 1)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=6), st.integers(0, 100))
def test_documents_searched_together_get_the_beads_that_each_gets_alone(sizes, seed):
    rng, corners = np.random.default_rng(seed), np.cumsum([(0, 0), *sizes], axis=0)
    boxes = np.column_stack([corners[:-1, 0], corners[1:, 0], corners[:-1, 1], corners[1:, 1]])
    anchors = [
        np.column_stack([np.sort(rng.choice(size, min(pair) // 2, replace=False)) for size in pair]) + corner
        for pair, corner in zip(sizes, corners, strict=False)
    ]
    mix = rng.normal(size=4)
    steps = Steps(lambda beads: np.sin(beads @ mix), *(rng.normal(size=size) for size in corners[-1]), OPENING)
    together = search(boxes, np.concatenate(anchors), steps, 2)
    alone = joined(search(box[None], own, steps, 2) for box, own in zip(boxes, anchors, strict=True))
    assert together.beads.tolist() == alone.beads.tolist()
    assert together.probabilities == pytest.approx(alone.probabilities)
    assert shapes_of(together.beads).sum(axis=0).tolist() == corners[-1].tolist()


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9), st.integers(0, 100))
def test_the_chain_of_anchors_is_the_heaviest(cells, seed):
    weights = dict(zip(sorted(cells), np.random.default_rng(seed).random(len(cells)), strict=True))
    chains = (chain for size in range(7) for chain in itertools.combinations(weights, size))
    rising = (chain for chain in chains if all(p[0] < q[0] and p[1] < q[1] for p, q in itertools.pairwise(chain)))
    beads = np.array([(i, i + 1, j, j + 1) for i, j in weights], np.int64).reshape(-1, 4)
    found = ascending(Alignment(beads, np.array([*weights.values()])))
    assert tuple(map(tuple, found[:, ::2].tolist())) == max(rising, key=lambda chain: sum(map(weights.get, chain)))


def test_rivals_share_a_sentence_by_their_odds():
    found = one_to_one(np.array([0, 1, 1]), np.array([0, 0, 1]), np.log([6.0, 3.0, 1.0]))
    # The matchings weigh 1 (none), 6, 3, 1, and 6 (the first pair with the third).
    assert found == pytest.approx(np.array([12, 3, 7]) / 17)
