"""The search for documents' beads: a band through their anchors, with a score on every step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.parallel import in_parallel
from aligner.words.corpus import starts_of, stretches

from .beads import Alignment, joined, shapes_of
from .lattice import IMPOSSIBLE, SHAPES, Scores, band_through, beads_in, best_path

_SENTENCES_AT_ONCE = 2000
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


def search(boxes: Ints, anchors: Ints, steps: Steps, reach: int) -> Alignment:
    """The best alignment of each of `boxes`, ascending beads, near the anchors: ascending rows of two sentences."""

    def some(part: tuple[int, int]) -> Alignment:
        own = boxes[slice(*part)]
        return _search(own, anchors[slice(*np.searchsorted(rows, (own[0, 0], own[-1, 1])))], steps, reach)

    rows = np.ascontiguousarray(anchors[:, 0])
    return joined(in_parallel(some, stretches(starts_of(shapes_of(boxes).sum(axis=1)), _SENTENCES_AT_ONCE)))


def _search(boxes: Ints, anchors: Ints, steps: Steps, reach: int) -> Alignment:
    (top, left), (bottom, right) = boxes[0, ::2], boxes[-1, 1::2]
    corner = np.array([top, top, left, left])
    band = band_through(boxes - corner, anchors - (top, left), reach)
    table = np.full((band.first[-1], len(SHAPES)), IMPOSSIBLE, np.float32)

    def score(rows: tuple[int, int]) -> None:
        beads, places = beads_in(band, *rows, steps.shapes)
        table.ravel()[places] = np.maximum(steps.of_beads(beads + corner), IMPOSSIBLE)

    in_parallel(score, stretches(band.first, _NODES_AT_ONCE))
    beads, chances = best_path(band, Scores(table, steps.alone_a[top:bottom], steps.alone_b[left:right]), steps.opening)
    return Alignment(beads + corner, np.minimum(chances, 1))
