import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.arrays import unit_rows
from aligner.documents.matching.candidates import Pool, _lengths_left

seeds = st.integers(0, 1000)


@given(seeds)
def test_rivals_are_compared_without_either_ones_own_group(seed):
    rng, rows = np.random.default_rng(seed), np.arange(6)
    pools = []
    for own_columns in (rows, rng.permutation(6)):
        vectors = rng.uniform(0.5, 1, (6, 12)).astype(np.float32)
        vectors[rows, own_columns] = 0
        pools.append(Pool(unit_rows(vectors), None, rows, own_columns=own_columns))
    a, b = pools
    lengths = _lengths_left(a, rows[:, None], b, rows) * _lengths_left(b, rows, a, rows[:, None])
    for (i, j), cosine in np.ndenumerate(a.vectors @ b.vectors.T / lengths):
        both = unit_rows(np.delete([a.vectors[i], b.vectors[j]], [a.own_columns[i], b.own_columns[j]], axis=1))
        assert cosine == pytest.approx(both[0] @ both[1], abs=1e-5)
