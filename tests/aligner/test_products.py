import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

from aligner import parallel
from aligner.arrays import distinct


@pytest.mark.parametrize("kind", [np.int8, np.float32])
def test_the_compiled_product_is_that_of_scipy(monkeypatch, kind):
    monkeypatch.setattr(parallel, "_WORTH_THREADS", 0)
    rng = np.random.default_rng(0)
    sparse = random_array((70, 90), density=0.2, format="csr", dtype=np.float32, rng=rng)
    dense = (30 * rng.standard_normal((90, 37))).astype(kind)
    np.testing.assert_allclose(parallel.sparse_dot(sparse, dense), sparse @ dense.astype(np.float32), atol=1e-4)


@given(st.lists(st.integers(-5, 5)))
def test_distinct_values_come_once_and_in_order(values):
    assert distinct(np.array(values, int)).tolist() == sorted(set(values))
