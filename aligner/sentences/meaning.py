"""The evidence of a sentence encoder, which is optional. Each sentence is encoded once, alone."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, unit_rows
from aligner.documents.graph import largest
from aligner.words.corpus import runs, starts_of

from .beads import NO_BEADS, shapes_of
from .side import Side

type Encode = Callable[[Sequence[str]], Floats]
"""Gives a unit row for each text."""

_NEIGHBORS = 4
_BLOCK = 1 << 22
_MARGIN_WEIGHT = 40
_EVEN_MARGIN = 0.12
_WEIGHT = 10
_EVEN_DISTANCE = 0.5
_MERGING = 0.2


class Meaning:
    """Cosines count relative to that of two random sentences, which differs much between encoders."""

    def __init__(self, a: Side, b: Side, encode: Encode) -> None:
        self._sides = a, b
        self._vectors = encode(a.sentences), encode(b.sentences)
        self._range = max(1 - float(self._vectors[0].mean(axis=0) @ self._vectors[1].mean(axis=0)), 0.05)
        # Each sentence's mean cosine with its nearest in the other document, for Artetxe and Schwenk's margin.
        self._crowding = np.full(len(a), 1 - self._range), np.full(len(b), 1 - self._range)
        self.nearest = np.concatenate([NO_BEADS, *map(self._nearest, range(len(a.documents) - 1))])
        """1-1 beads of each sentence with its nearest."""

    def _nearest(self, document: int) -> Ints:
        found = [NO_BEADS]
        bounds = [side.documents[document : document + 2] for side in self._sides]
        for own, other in (0, 1), (1, 0):
            (first, last), (low, high) = bounds[own], bounds[other]
            step = max(_BLOCK // max(high - low, 1), 1)
            for start in range(first, last if high > low else first, step):
                rows = slice(start, min(start + step, last))
                top = largest(self._vectors[own][rows] @ self._vectors[other][low:high].T, _NEIGHBORS).tocoo()
                absent = _NEIGHBORS - np.bincount(top.row, minlength=top.shape[0])
                self._crowding[own][rows] = (top.sum(axis=1) + absent * (1 - self._range)) / _NEIGHBORS
                pairs = np.column_stack([top.row + start, top.col + low])
                found.append(pairs[:, [own, own, other, other]] + [0, 1, 0, 1])
        return np.concatenate(found)

    def margins(self, beads: Ints) -> Floats:
        """Log odds for 1-1 beads, by how much closer the two are than their other neighbours."""
        crowding = (self._crowding[0][beads[:, 0]] + self._crowding[1][beads[:, 2]]) / 2
        odds: Floats = _MARGIN_WEIGHT * ((self._cosines(beads) - crowding) / self._range - _EVEN_MARGIN)
        return odds

    def evidence(self, beads: Ints) -> Floats:
        """Log odds for beads of any shape."""
        distances, sizes = (1 - self._cosines(beads)) / self._range, shapes_of(beads).mean(axis=1)
        # Longer passages look more alike, right or wrong, which would favour merging.
        odds: Floats = _WEIGHT * ((_EVEN_DISTANCE - distances) * sizes - _MERGING * (sizes - 1))
        return odds

    def _cosines(self, beads: Ints) -> Floats:
        cosines = np.empty(len(beads))
        for start in range(0, len(beads), step := _BLOCK // self._vectors[0].shape[1]):
            block = beads[start : start + step]
            cosines[start : start + step] = np.einsum("ij,ij->i", self._of(0, block[:, :2]), self._of(1, block[:, 2:]))
        return cosines

    def _of(self, side: int, spans: Ints) -> Floats:
        """A weighted sum of the sentences' vectors aligns as well as encoding them joined, and costs nothing."""
        counts = spans[:, 1] - spans[:, 0]
        sentences = runs(spans[:, 0], counts)
        weights = np.sqrt(self._sides[side].lengths[sentences], dtype=np.float32)
        chosen = csr_array((weights, sentences, starts_of(counts)), shape=(len(spans), len(self._sides[side])))
        return unit_rows(chosen @ self._vectors[side])
