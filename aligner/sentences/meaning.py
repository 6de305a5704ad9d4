"""The evidence of a sentence encoder, which is optional. Each sentence is encoded once, alone."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, unit_rows
from aligner.neighbours.sparse import largest
from aligner.words.corpus import runs, starts_of

from .beads import NO_BEADS, shapes_of
from .lattice import LONGEST
from .side import Side

type Encode = Callable[[Sequence[str]], Floats]
"""Gives a unit row for each text."""

_NEIGHBORS = 4
_BLOCK = 1 << 22
_MARGIN_WEIGHT = 60
_EVEN_MARGIN = 0.14
_WEIGHT = 3
_EVEN_DISTANCE = 0.55
_BEAD = -1.8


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
        odds: Floats = _MARGIN_WEIGHT * (
            (self._cosines(0, beads[:, 0], beads[:, 2:]) - crowding) / self._range - _EVEN_MARGIN
        )
        return odds

    def evidence(self, beads: Ints) -> Floats:
        """Log odds for beads of any shape. Each sentence must itself be like the other side, or it is a stowaway."""
        odds = np.full(len(beads), _BEAD)
        for own, other in (0, 1), (1, 0):
            counts = shapes_of(beads)[:, own]
            sentences, owners = runs(beads[:, 2 * own], counts), np.repeat(np.arange(len(beads)), counts)
            distances = (1 - self._cosines(own, sentences, beads[owners, 2 * other : 2 * other + 2])) / self._range
            odds += _WEIGHT * np.bincount(owners, _EVEN_DISTANCE - distances, len(beads))
        return odds

    def _cosines(self, side: int, sentences: Ints, spans: Ints) -> Floats:
        """Of each sentence with a span of the other side."""
        # Many beads ask about the same sentence and span.
        keys = (sentences * len(self._sides[1 - side]) + spans[:, 0]) * LONGEST + spans[:, 1] - spans[:, 0] - 1
        _, distinct, copies = np.unique(keys, return_index=True, return_inverse=True)
        cosines = np.empty(len(distinct))
        for start in range(0, len(distinct), step := _BLOCK // self._vectors[0].shape[1]):
            block = distinct[start : start + step]
            own, other = self._vectors[side][sentences[block]], self._of(1 - side, spans[block])
            cosines[start : start + step] = np.einsum("ij,ij->i", own, other)
        return cosines[copies]

    def _of(self, side: int, spans: Ints) -> Floats:
        """A weighted sum of the sentences' vectors stands in for encoding them joined."""
        counts = spans[:, 1] - spans[:, 0]
        sentences = runs(spans[:, 0], counts)
        weights = np.sqrt(self._sides[side].lengths[sentences], dtype=np.float32)
        chosen = csr_array((weights, sentences, starts_of(counts)), shape=(len(spans), len(self._sides[side])))
        return unit_rows(chosen @ self._vectors[side])
