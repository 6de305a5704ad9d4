"""A bead is a row of (start a, end a, start b, end b), with sentences numbered through all documents."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints

NO_BEADS: Ints = np.zeros((0, 4), np.int64)


class Alignment(NamedTuple):
    beads: Ints
    probabilities: Floats

    def where(self, chosen: Bools | Ints) -> "Alignment":
        return Alignment(self.beads[chosen], self.probabilities[chosen])

    def above(self, probability: float) -> "Alignment":
        """The beads with sentences on both sides that are likelier than this."""
        return self.where((shapes_of(self.beads).min(axis=1) > 0) & (self.probabilities > probability))


def shapes_of(beads: Ints) -> Ints:
    """How many sentences each bead has on each side."""
    return beads[:, 1::2] - beads[:, ::2]


def joined(parts: Iterable[Alignment]) -> Alignment:
    beads, probabilities = zip(Alignment(NO_BEADS, np.zeros(0)), *parts, strict=True)
    return Alignment(np.concatenate(beads), np.concatenate(probabilities))
