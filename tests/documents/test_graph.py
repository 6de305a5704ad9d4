import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from aligner.documents import graph, graph_search
from aligner.documents.graph import Landmarks, nearest
from indexer.counting import count_terms


def small_integers(rows):
    """Whole numbers, so that dot products are exact and ties are common."""
    return arrays(np.float32, st.tuples(rows, st.just(12)), elements=st.sampled_from([0, 0, 0, 1, 2, 3]))


@pytest.mark.parametrize(("few_steps", "common"), [(10**9, 0), (-1, 0), (-1, 0.3), (-1, 2)])
@given(small_integers(st.integers(0, 70)), small_integers(st.integers(0, 150)), st.integers(1, 9), st.booleans())
def test_every_path_agrees_with_sorting(few_steps, common, queries, documents, k, skipping):
    skip = np.arange(len(queries)) % (len(documents) + 1) - 1 if skipping else np.full(len(queries), -1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph, "_FEW_STEPS", few_steps)
        patch.setattr(graph_search, "_COMMON", common)
        patch.setattr(graph_search, "_BLOCK_SCORES", 1)
        found = nearest(csr_array(queries), csr_array(documents.T), k, skip=skip)
    assert found.shape == (len(queries), len(documents))
    for query, scores in enumerate(queries @ documents.T):
        best = sorted((-score, row) for row, score in enumerate(scores) if score > 0 and row != skip[query])[:k]
        span = slice(*found.indptr[query : query + 2])
        assert list(zip(-found.data[span], found.indices[span], strict=True)) == best


def test_affinity_is_the_diffusion_kernel_of_whole_texts():
    landmarks = Landmarks.of(count_terms(["a a a b", "c", ""]))
    found = landmarks.affinities(landmarks.models(count_terms(["a b unseen unseen"])))
    cosine = (3 / 4 * 1 / 4) ** 0.5 + (1 / 4 * 1 / 4) ** 0.5
    assert found.toarray()[0] == pytest.approx([np.exp(-2 * np.arccos(cosine) ** 2), 0, 0], rel=1e-5)


def test_character_pairs_are_left_out():
    landmarks = Landmarks.of(count_terms(["京都"]))
    assert landmarks.affinities(landmarks.models(count_terms(["都京"]))).toarray()[0] == pytest.approx([1], abs=1e-5)


def test_graph_is_undirected_and_survives_saving():
    saved = Landmarks.of(count_terms(["a b", "a b c", "c d e f"])).arrays("en")
    edges = Landmarks.from_arrays(saved, "en").graph(1).toarray()
    assert (edges > 0).tolist() == [[False, True, False], [True, False, True], [False, True, False]]
    assert (edges == edges.T).all()


def test_a_few_queries_do_not_load_numba():
    script = """
import sys
from aligner.documents.graph import Landmarks
from indexer.counting import count_terms
assert Landmarks.of(count_terms(["a b", "a c"])).graph().nnz == 2
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
