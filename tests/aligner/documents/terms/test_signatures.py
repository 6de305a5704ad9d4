import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.terms.signatures import KINDS, SIGNATURE, agreement, sketch_errors, sketches

seeds = st.integers(0, 1000)


@given(seeds)
def test_sketch_errors_restore_the_exact_product(seed):
    rng = np.random.default_rng(seed)
    signatures = np.zeros(6, SIGNATURE)
    signatures["ids"] = rng.integers(2000, size=signatures["ids"].shape) * 31
    signatures["weights"] = rng.standard_normal(signatures["weights"].shape) / 10
    dense = np.stack([np.bincount(each["ids"], each["weights"], 1 << 16) for each in signatures])
    errors = sketch_errors(signatures, np.tile(signatures, (6, 1)))
    np.testing.assert_allclose(sketches(signatures) @ sketches(signatures).T + errors, dense @ dense.T, atol=1e-4)


@given(seeds)
def test_agreement_is_what_two_signatures_share_less_what_only_one_has(seed):
    rng, slots = np.random.default_rng(seed), KINDS["concepts"].slots
    a, b = signatures = np.zeros((2, 3), SIGNATURE)
    signatures["ids"] = rng.integers(200, size=signatures["ids"].shape)
    signatures["weights"] = rng.standard_normal(signatures["weights"].shape) / 10
    for of_a, of_b, found in zip(a, b, agreement(a, b, "concepts"), strict=True):
        dense = [np.bincount(each["ids"][slots], each["weights"][slots], 200) for each in (of_a, of_b)]
        squares = sum(np.square(each["weights"][slots], dtype=float).sum() for each in (of_a, of_b)) / 2
        assert found == pytest.approx((dense[0] @ dense[1] - squares / 2) / (squares + 0.02), abs=1e-4)
