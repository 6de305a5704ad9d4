import subprocess
import sys

import numpy as np
import pytest

from aligner.documents.graph import LanguageModels
from aligner.saving import as_arrays, from_arrays
from indexer.counting import count_terms


def test_affinity_is_the_diffusion_kernel_of_whole_texts():
    documents = LanguageModels.of(count_terms(["a a a b", "c", ""]))
    found = documents.affinities(documents.models(count_terms(["a b unseen unseen"])))
    cosine = (3 / 4 * 1 / 4) ** 0.5 + (1 / 4 * 1 / 4) ** 0.5
    assert found.toarray()[0] == pytest.approx([np.exp(-2 * np.arccos(cosine) ** 2), 0, 0], rel=1e-5)


def test_character_pairs_are_left_out():
    documents = LanguageModels.of(count_terms(["京都"]))
    assert documents.affinities(documents.models(count_terms(["都京"]))).toarray()[0] == pytest.approx([1], abs=1e-5)


def test_graph_is_undirected_and_survives_saving():
    saved = as_arrays(LanguageModels.of(count_terms(["a b", "a b c", "c d e f"])))
    edges = from_arrays(LanguageModels, saved).graph(1).toarray()
    assert (edges > 0).tolist() == [[False, True, False], [True, False, True], [False, True, False]]
    assert (edges == edges.T).all()


def test_a_few_queries_do_not_load_numba():
    script = """
import sys
from aligner.documents.graph import LanguageModels
from indexer.counting import count_terms
assert LanguageModels.of(count_terms(["a b", "a c"])).graph().nnz == 2
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
