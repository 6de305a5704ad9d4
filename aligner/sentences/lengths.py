"""The evidence of sentence lengths (Gale and Church 1993), as a log ratio against unrelated sentences."""

import math

import numpy as np
from scipy.special import gammaln

from aligner.arrays import Floats, Ints
from aligner.compiling import fast_kernel

from .lattice import LONGEST
from .side import Side

_TAILS = 6.0
"""Student's degrees of freedom: a clause added or left out is far commoner than a normal curve allows."""
_PEAK = math.lgamma((_TAILS + 1) / 2) - math.lgamma(_TAILS / 2) - math.log(_TAILS * math.pi) / 2
_PRIOR_BEADS = 10
_VARIANCE = 0.04
_LEAST_VARIANCE, _MOST_VARIANCE = 0.005, 0.12
"""Unbounded, the variance grows until any two sentences agree. The freest translations measured have 0.1."""


class LengthModel:
    """Lengths are in units of an average sentence of a, so that one variance serves every script."""

    def __init__(self, a: Side, b: Side, ratio: float, variance: float = _VARIANCE) -> None:
        """`ratio` is the characters of b for each of a, and `variance` that of their difference for each unit."""
        self._a, self._b, self.ratio, self._variance = a, b, ratio, variance
        self._unit = a.lengths.mean() + 1
        self.sizes_a, self._surprise_a = _spans(a, self._unit)
        self.sizes_b, self._surprise_b = _spans(b, self._unit * ratio)

    def refitted(self, beads: Ints) -> "LengthModel":
        """To beads that are thought right. A few of them move it little."""
        x, y = self._a.characters(beads[:, :2]) / self._unit, self._b.characters(beads[:, 2:]) / self._unit
        ratio = (y.sum() + _PRIOR_BEADS * self.ratio) / (x.sum() + _PRIOR_BEADS)
        squares = np.minimum(2 * (x - y / ratio) ** 2 / (x + y / ratio + 0.1), 9 * self._variance)
        variance = (squares.sum() + _PRIOR_BEADS * _VARIANCE) / (len(beads) + _PRIOR_BEADS)
        return LengthModel(self._a, self._b, float(ratio), float(np.clip(variance, _LEAST_VARIANCE, _MOST_VARIANCE)))

    def evidence(self, beads: Ints) -> Floats:
        found = np.empty(len(beads))
        _evidence(beads, (self.sizes_a, self.sizes_b), (self._surprise_a, self._surprise_b), self._variance, found)
        return found


def overall_ratio(a: Side, b: Side) -> float:
    return float((b.lengths.sum() + 1) / (a.lengths.sum() + 1))


def sums_from_each(values: Floats, longest: int) -> Floats:
    """values × `longest`: the sum of 1, 2 and more values, starting at each."""
    padded = np.concatenate([values, np.zeros(longest - 1)])
    sums: Floats = np.lib.stride_tricks.sliding_window_view(padded, longest).cumsum(axis=1)
    return sums


def _spans(side: Side, unit: float) -> tuple[Floats, Floats]:
    """Two arrays of sentences × LONGEST: the length of n + 1 sentences from each one, and its surprise by chance."""
    single = (side.lengths + 1) / unit
    mean = single.mean()
    # Sentence lengths follow a gamma distribution, and so do their sums.
    shape = mean**2 * (len(single) + _PRIOR_BEADS) / (single.var() * len(single) + _PRIOR_BEADS * mean**2 / 2)
    sizes = sums_from_each(single, LONGEST)
    shapes, scale = shape * np.arange(1, LONGEST + 1), mean / shape
    surprise = gammaln(shapes) + shapes * np.log(scale) - (shapes - 1) * np.log(sizes) + sizes / scale
    return sizes, np.minimum(surprise, 8)


@fast_kernel
def _evidence(
    beads: Ints, sizes: tuple[Floats, Floats], surprise: tuple[Floats, Floats], variance: float, found: Floats
) -> None:
    for n in range(len(beads)):
        in_a, in_b = (beads[n, 0], beads[n, 1] - beads[n, 0] - 1), (beads[n, 2], beads[n, 3] - beads[n, 2] - 1)
        x, y = sizes[0][in_a], sizes[1][in_b]
        spread = variance * ((x + y) / 2 + 0.1)
        agreement = _PEAK - math.log(spread) / 2 - (_TAILS + 1) / 2 * math.log(1 + (x - y) ** 2 / (spread * _TAILS))
        found[n] = agreement + (surprise[0][in_a] + surprise[1][in_b]) / 2
