import numpy as np
import pytest

from aligner.documents.matching.calibration import confidences


@pytest.mark.parametrize("true_share", [0.1, 0.5, 0.9])
def test_confidences_are_probabilities(true_share):
    rng = np.random.default_rng(0)
    true = rng.random(4000) < true_share
    matches, decoys = rng.standard_normal((4000, 7)) + 1.2 * true[:, None], rng.standard_normal((4000, 7))
    found = confidences(matches, decoys, np.ones(4000))
    assert found.mean() == pytest.approx(true_share, abs=0.03)
    assert true[found >= 0.9].mean() >= 0.9
    assert true[found < 0.5].mean() == pytest.approx(found[found < 0.5].mean(), abs=0.1)
