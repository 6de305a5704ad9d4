import numpy as np
import pytest

from aligner.documents.matching.dates import DatePriors, fit_lag_prior
from aligner.stories.timing import Timing
from pseudoalign_types import NO_DAY


def timing(lags):
    days = 700_000 + np.arange(len(lags))
    rows = np.column_stack([np.arange(len(lags))] * 2)
    dates = DatePriors({("en", "ru"): fit_lag_prior(days, days + lags, rows)}, 1)
    return Timing.fit(("en", "ru"), dates, np.column_stack([days, days + lags]))


def test_the_usual_lag_is_best_across_languages_and_the_same_day_within_one():
    days = 700_000 + np.array([[0, 0], [0, 1], [0, 40], [0, NO_DAY - 700_000]])
    across, within = (timing(np.ones(300, int)).log_odds(np.tile(langs, (4, 1)), days)[1] for langs in ([0, 1], [1, 1]))
    assert across[1] == across[3] == 0 > across[0] > across[2]
    assert within[0] == 0 > within[2]


@pytest.mark.parametrize(("longest", "reach"), [(1, 3), (12, 15), (900, None)])
def test_the_reach_follows_the_lags_of_the_pairs(longest, reach):
    assert timing(np.random.default_rng(0).integers(longest + 1, size=300)).reach == reach
