import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from aligner.neighbours import compiled, sparse
from aligner.neighbours.sparse import nearest_sparse


def small_integers(rows):
    """Whole numbers, so that dot products are exact and ties are common."""
    return arrays(np.float32, st.tuples(rows, st.just(12)), elements=st.sampled_from([0, 0, 0, 1, 2, 3]))


@pytest.mark.parametrize(("few_steps", "common"), [(10**9, 0), (-1, 0), (-1, 0.3), (-1, 2)])
@given(small_integers(st.integers(0, 70)), small_integers(st.integers(0, 150)), st.integers(1, 9), st.booleans())
def test_every_path_agrees_with_sorting(few_steps, common, queries, documents, k, skipping):
    skip = np.arange(len(queries)) % (len(documents) + 1) - 1 if skipping else np.full(len(queries), -1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sparse, "_FEW_STEPS", few_steps)
        patch.setattr(compiled, "_COMMON", common)
        patch.setattr(compiled, "_BLOCK_SCORES", 1)
        found = nearest_sparse(csr_array(queries), csr_array(documents.T), k, skip=skip)
    assert found.shape == (len(queries), len(documents))
    for query, scores in enumerate(queries @ documents.T):
        best = sorted((-score, row) for row, score in enumerate(scores) if score > 0 and row != skip[query])[:k]
        span = slice(*found.indptr[query : query + 2])
        assert list(zip(-found.data[span], found.indices[span], strict=True)) == best
