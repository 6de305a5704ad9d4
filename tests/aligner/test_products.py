import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from aligner import parallel
from aligner.arrays import distinct
from aligner.documents.terms import signatures
from aligner.translation import postings


@pytest.mark.parametrize("kind", [np.int8, np.float32])
def test_the_compiled_product_is_that_of_scipy(monkeypatch, kind):
    monkeypatch.setattr(parallel, "_WORTH_THREADS", 0)
    monkeypatch.setattr(parallel, "numba_pays", lambda saved: True)
    rng = np.random.default_rng(0)
    sparse = random_array((70, 90), density=0.2, format="csr", dtype=np.float32, rng=rng)
    dense = (30 * rng.standard_normal((90, 37))).astype(kind)
    np.testing.assert_allclose(parallel.sparse_dot(sparse, dense), sparse @ dense.astype(np.float32), atol=1e-4)


def test_compiled_sketch_errors_are_the_plain_ones(monkeypatch):
    rng, made, found = np.random.default_rng(0), np.zeros((20, 9), signatures.SIGNATURE), []
    made["ids"], made["weights"] = rng.integers(0, 2000, made["ids"].shape) * 31, rng.normal(0, 0.1, made["ids"].shape)
    for pays in (True, False):
        monkeypatch.setattr(signatures, "numba_pays", lambda saved, pays=pays: pays)
        found.append(signatures.sketch_errors(made[:, 0], made[:, 1:]))
    assert found[0].all()
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("documents", [200, 300])  # Their numbers take one byte, and two.
def test_compiled_sums_of_postings_are_the_plain_ones(monkeypatch, documents):
    rng = np.random.default_rng(0)
    inverted = random_array((50, documents), density=0.2, format="csr", rng=rng)
    lists = inverted.indptr, inverted.indices.astype(np.min_scalar_type(documents)), inverted.data.astype(np.float16)
    made = postings.Postings(None, *lists, np.ones(documents))
    weights, rows = random_array((9, 50), density=0.1, format="csr", dtype=np.float32, rng=rng), np.array([7, 0, 3, 7])
    monkeypatch.setattr(postings, "_FEWEST_COMPILED", 0)
    found = []
    for pays in (True, False):
        monkeypatch.setattr(postings, "numba_pays", lambda saved, pays=pays: pays)
        found.append(made.sums(weights, rows))
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(found[0], (weights[rows] @ inverted).toarray(), atol=1e-3)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(("end", "document"), [(2, 3), (3, 1)])
def test_postings_that_point_past_an_array_are_an_error(monkeypatch, compiled, end, document):
    lists = np.array([0, end], np.int32), np.array([0, document], np.uint8), np.ones(2, np.float16)
    monkeypatch.setattr(postings, "_FEWEST_COMPILED", 0)
    monkeypatch.setattr(postings, "numba_pays", lambda saved: compiled)
    with pytest.raises(IndexError):
        postings.Postings(None, *lists, np.ones(3)).sums(csr_array(np.ones((1, 1), np.float32)), np.array([0]))


@given(st.lists(st.integers(-5, 5)))
def test_distinct_values_come_once_and_in_order(values):
    assert distinct(np.array(values, int)).tolist() == sorted(set(values))
