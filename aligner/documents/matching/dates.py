"""The date prior: how much more often counterparts lie a given number of days apart than unrelated documents do."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aligner.arrays import Floats, Ints
from pseudoalign_types import NO_DAY

_OCTAVES = 16
_UNDATED = 2 * _OCTAVES + 1
NO_PRIOR = np.zeros(_UNDATED + 1, np.float32)
# Imagined pairs with chance lags. They keep a few real ones from making any lag look impossible.
_CHANCE_PAIRS = 8


def lag_bins(days_a: Ints, days_b: Ints) -> Ints:
    """Signed, logarithmic bins: the same day, 1 day, 2 to 3, 4 to 7 and so on. The last is for a missing date."""
    lags = days_b - days_a
    bins = _OCTAVES + np.sign(lags) * np.minimum(np.frexp(lags)[1], _OCTAVES)
    return np.where((days_a == NO_DAY) | (days_b == NO_DAY), _UNDATED, bins)


def fit_lag_prior(days_a: Ints, days_b: Ints, pairs: Ints) -> Floats:
    """The log likelihood ratio of each bin. Dates that say nothing about the pairs give about zero throughout."""
    seen = np.bincount(lag_bins(days_a[pairs[:, 0]], days_b[pairs[:, 1]]), minlength=len(NO_PRIOR))[:_UNDATED]
    if not (total := seen.sum()):
        return NO_PRIOR
    rng = np.random.default_rng(0)
    chance = lag_bins(*(rng.choice(days[days != NO_DAY], 100_000) for days in (days_a, days_b)))
    expected = (np.bincount(chance, minlength=_UNDATED) + 0.1) / len(chance)
    observed = (seen + _CHANCE_PAIRS * expected) / (total + _CHANCE_PAIRS)
    # A bin in which chance would put less than one pair must not gain much from holding one.
    ratios = (observed + 1 / total / _CHANCE_PAIRS) / (expected + 1 / total / _CHANCE_PAIRS)
    return np.append(np.log(ratios), 0).astype(np.float32)


def reversed_prior(prior: Floats) -> Floats:
    """The same prior for lags measured the other way."""
    return np.append(prior[:_UNDATED][::-1], prior[_UNDATED])


@dataclass(frozen=True)
class DatePriors:
    priors: Mapping[tuple[str, str], Floats]
    """For two languages in sorted order, if they have pairs."""
    scale: float
    """Below 1 for a method whose scores lie so close together that dates would drown them out."""

    def between(self, a: str, b: str) -> Floats:
        prior = self.priors.get((min(a, b), max(a, b)), NO_PRIOR)
        return prior if a < b else reversed_prior(prior)
