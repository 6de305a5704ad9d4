"""What the days between two documents say about their story, learnt from the lags of the pairs."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.matching.dates import NO_PRIOR, DatePriors, lag_bins, reversed_prior
from pseudoalign_types import NO_DAY

# Tuned on lanka-outlets.
_STEEPEST = 2.0
"""The most that the log odds fall from one bin of lags to the next: updates come later than counterparts do."""
_REACHES = (3, 7, 15, 31)
_WITHIN_REACH = 0.85


@dataclass(frozen=True)
class Timing:
    odds: Floats
    """Languages × languages × bins of lags: the log likelihood ratio, which is 0 for a missing date."""
    reach: int | None
    """How many days from a document to look for its story. None if counterparts may lie at any distance."""

    @classmethod
    def fit(cls, languages: tuple[str, ...], dates: DatePriors, pair_days: Ints) -> Self:
        """`pair_days` is (m, 2): the days of the pairs."""
        learnt = [prior for a, b in combinations(languages, 2) if (prior := dates.between(a, b)).any()]
        usual = np.mean([np.maximum(prior, reversed_prior(prior)) for prior in learnt] or [NO_PRIOR], axis=0)
        usual[lag_bins(np.array(1), np.array(1))] = usual.max()
        lags = np.abs(np.diff(pair_days[(pair_days != NO_DAY).all(axis=1)]))
        reaches = (days for days in _REACHES if not len(lags) or np.mean(lags <= days) >= _WITHIN_REACH)
        priors = [[dates.between(a, b) for b in languages] for a in languages]
        odds = [[_odds(prior if prior.any() else usual) for prior in row] for row in priors]
        return cls(np.array(odds, np.float32), next(reaches, None))

    def log_odds(self, langs: Ints, days: Ints) -> tuple[Floats, Floats]:
        """Of (m, 2) languages and days: the ratio of the likeliest lag, and how far their own falls short of it."""
        bins = lag_bins(days[:, 0], days[:, 1])
        likeliest = np.where((days == NO_DAY).any(axis=1), 0, self.odds.max(axis=2)[*langs.T])
        return likeliest, self.odds[*langs.T, bins] - likeliest

    def apart(self, days_a: Ints, days_b: Ints) -> Bools:
        """Whether the dates show that two documents are not of one story."""
        apart: Bools = (days_a != NO_DAY) & (days_b != NO_DAY) & (np.abs(days_a - days_b) > (self.reach or np.inf))
        return apart


def _odds(prior: Floats) -> Floats:
    dated, bins = prior[:-1], np.arange(len(prior) - 1)
    smooth = (dated - _STEEPEST * np.abs(bins[:, None] - bins)).max(axis=1)
    return np.append(smooth, 0)
