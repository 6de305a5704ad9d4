import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

from aligner import parallel
from aligner.arrays import distinct, unit_rows
from aligner.products import paired_cosines


@pytest.mark.parametrize("kind", [np.int8, np.float32])
def test_the_compiled_product_is_that_of_scipy(monkeypatch, kind):
    monkeypatch.setattr(parallel, "_WORTH_THREADS", 0)
    rng = np.random.default_rng(0)
    sparse = random_array((70, 90), density=0.2, format="csr", dtype=np.float32, rng=rng)
    dense = (30 * rng.standard_normal((90, 37))).astype(kind)
    np.testing.assert_allclose(parallel.sparse_dot(sparse, dense), sparse @ dense.astype(np.float32), atol=1e-4)


def test_paired_cosines_are_those_of_the_rows_and_zero_for_an_empty_one():
    rng = np.random.default_rng(0)
    vectors = rng.integers(-127, 128, (20, 33)).astype(np.int8) * (np.arange(20) > 0)[:, None]
    left, right, found = np.arange(20), rng.integers(0, 20, (20, 4)), np.zeros((20, 4), np.float32)
    paired_cosines(vectors, left, right, found)
    units = unit_rows(vectors.astype(float))
    np.testing.assert_allclose(found, np.vecdot(units[left, None], units[right]), atol=1e-5)


@given(st.lists(st.integers(-5, 5)))
def test_distinct_values_come_once_and_in_order(values):
    assert distinct(np.array(values, int)).tolist() == sorted(set(values))
