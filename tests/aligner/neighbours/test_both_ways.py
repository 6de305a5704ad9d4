import numpy as np
import pytest

from aligner.neighbours import both_ways
from aligner.neighbours.dense import nearest


@pytest.mark.parametrize(("rows_a", "rows_b", "k"), [(1, 1, 3), (5, 700, 16), (1300, 40, 48), (1030, 300, 16)])
def test_one_product_gives_what_two_searches_do(monkeypatch, rows_a, rows_b, k):
    monkeypatch.setattr(both_ways, "_STRIP", 1)
    rng = np.random.default_rng(rows_a)
    a, b = (rng.integers(-3, 4, (rows, 12)).astype(np.float32) for rows in (rows_a, rows_b))
    for found, expected in zip(both_ways.nearest_both_ways(a, b, k), (nearest(a, b, k), nearest(b, a, k)), strict=True):
        np.testing.assert_array_equal(found.rows, expected.rows)
        np.testing.assert_array_equal(found.scores, expected.scores)
