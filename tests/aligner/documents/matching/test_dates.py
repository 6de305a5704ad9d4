import numpy as np
import pytest

from aligner.documents.matching.dates import fit_lag_prior, lag_bins, reversed_prior


@pytest.mark.parametrize("lag", [0, -3, 40])
def test_the_date_prior_peaks_at_the_true_lag_both_ways(lag):
    days = np.random.default_rng(0).integers(1000, 3000, 500)
    prior = fit_lag_prior(days, days + lag, np.column_stack([np.arange(500)] * 2))
    assert prior[lag_bins(days, days + lag)].min() == prior.max() > 2
    assert reversed_prior(prior)[lag_bins(days + lag, days)].min() == prior.max()
    assert not prior[lag_bins(days * 0, days)].any()
