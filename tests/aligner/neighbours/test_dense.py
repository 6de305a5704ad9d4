import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aligner.neighbours.dense import nearest

seeds = st.integers(0, 1000)


@given(seeds, st.integers(0, 2500), st.integers(1, 40), st.sampled_from([None, 0.02, 0.95]), st.sampled_from([1, 300]))
def test_nearest_is_exact_and_breaks_ties_by_row(seed, size, k, share, count):
    rng = np.random.default_rng(seed)
    queries, base = (rng.integers(-9, 10, (rows, 6)).astype(np.float32) for rows in (count, size))
    allowed = None if share is None else rng.random(size) < share
    products = np.where(True if allowed is None else allowed, queries @ base.T, -np.inf)
    rows, scores = nearest(queries, base, k, allowed)
    expected = -np.sort(-products, axis=1)[:, :k]
    assert np.array_equal(scores[np.isfinite(scores)], expected[np.isfinite(expected)])
    assert np.array_equal(np.take_along_axis(products, rows, axis=1), scores)
    in_order = np.argsort(-products, axis=1, kind="stable")[:, :k]
    assert np.array_equal(rows[np.isfinite(scores)], in_order[np.isfinite(expected)])
