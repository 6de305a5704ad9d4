"""The search for one document's beads: a band through its anchors, with a score on every step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from aligner.arrays import Floats, Ints

from .beads import Alignment
from .lattice import IMPOSSIBLE, SHAPES, Band, Scores, band_through, beads_in, best_path, probabilities
from .side import Side

type Score = Callable[[Ints], Floats]

_NODES_AT_ONCE = 10_000


@dataclass(frozen=True)
class Search:
    band: Band
    corner: Ints
    """What turns a bead of this document into one numbered through all of them."""
    scores: Scores
    opening: float

    @staticmethod
    def between(
        a: Side,
        b: Side,
        document: int,
        anchors: Ints,
        reach: int,
        score: Score,
        alone: tuple[Floats, Floats],
        opening: float,
        shapes: int = len(SHAPES),
    ) -> "Search":
        """`anchors` are rows of two sentence numbers. `alone` scores each sentence as one with no counterpart."""
        (top, bottom), (left, right) = a.documents[document : document + 2], b.documents[document : document + 2]
        band = band_through(np.vstack([(top, left), anchors, (bottom, right)]) - (top, left), 2, 1, reach)
        table = np.full((band.first[-1], len(SHAPES)), IMPOSSIBLE, np.float32)
        scores = Scores(table, alone[0][top:bottom], alone[1][left:right])
        search = Search(band, np.array([top, top, left, left]), scores, opening)
        for beads, places in search._beads(shapes):
            table.ravel()[places] = np.maximum(score(beads), IMPOSSIBLE)
        return search

    def revised(self, score: Score, least: float) -> "Search":
        """With only the beads whose probability is at least `least`, and a further score added to them."""
        chances = probabilities(self.band, self.scores, self.opening).beads.ravel()
        table = np.full_like(self.scores.beads, IMPOSSIBLE)
        for beads, places in self._beads(len(SHAPES)):
            likely = chances[places] >= least
            table.ravel()[places[likely]] = self.scores.beads.ravel()[places[likely]] + score(beads[likely])
        return replace(self, scores=self.scores._replace(beads=table))

    def best(self) -> Alignment:
        chances = probabilities(self.band, self.scores, self.opening)
        beads, found = best_path(self.band, self.scores, self.opening, chances)
        return Alignment(beads + self.corner, np.minimum(found, 1))

    def _beads(self, shapes: int) -> Iterator[tuple[Ints, Ints]]:
        first = self.band.first
        cuts = np.searchsorted(first, np.arange(0, first[-1], _NODES_AT_ONCE))
        for start, end in pairwise([*cuts.tolist(), len(first) - 1]):
            beads, places = beads_in(self.band, start, end, shapes)
            yield beads + self.corner, places
