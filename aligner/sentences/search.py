"""The search for one document's beads: a band through its anchors, with a score on every step."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints

from .beads import Alignment
from .lattice import IMPOSSIBLE, SHAPES, Scores, band_through, beads_in, best_path, probabilities

_NODES_AT_ONCE = 10_000


class Steps(NamedTuple):
    """The log weight of all that an alignment can do."""

    of_beads: Callable[[Ints], Floats]
    alone_a: Floats
    alone_b: Floats
    """Of each sentence, if it has no counterpart."""
    opening: float = 0.0
    """Of starting a run of such sentences."""
    shapes: int = len(SHAPES)
    """How many of SHAPES are allowed."""


def search(box: Ints, anchors: Ints, steps: Steps, reach: int) -> Alignment:
    """The best alignment of `box`, itself a bead, that passes near the anchors: ascending rows of two sentences."""
    top, bottom, left, right = box
    band = band_through(np.vstack([(top, left), anchors, (bottom, right)]) - (top, left), reach)
    corner = np.array([top, top, left, left])
    table = np.full((band.first[-1], len(SHAPES)), IMPOSSIBLE, np.float32)
    cuts = np.searchsorted(band.first, np.arange(0, len(table), _NODES_AT_ONCE))
    for start, end in pairwise([*cuts.tolist(), len(band.low)]):
        beads, places = beads_in(band, start, end, steps.shapes)
        table.ravel()[places] = np.maximum(steps.of_beads(beads + corner), IMPOSSIBLE)
    scores = Scores(table, steps.alone_a[top:bottom], steps.alone_b[left:right])
    beads, chances = best_path(band, scores, steps.opening, probabilities(band, scores, steps.opening))
    return Alignment(beads + corner, np.minimum(chances, 1))
