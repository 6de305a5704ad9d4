import numpy as np

from aligner.arrays import unit_rows
from aligner.neighbours.dense import nearest
from aligner.neighbours.ivf import IvfIndex, nearest_approximately


def test_cells_find_nearly_every_close_partner():
    rng = np.random.default_rng(0)
    base = unit_rows(rng.standard_normal((17_000, 24), np.float32))
    queries = unit_rows(base[:9000] + 0.08 * rng.standard_normal((9000, 24), np.float32))
    assert np.mean(nearest_approximately(queries, base, 4).rows[:, 0] == np.arange(9000)) > 0.99


def test_cells_keep_probing_until_the_lists_are_nearly_exact():
    rng = np.random.default_rng(0)
    queries, base = (unit_rows(rng.standard_normal((rows, 16), np.float32)) for rows in (200, 5000))
    found, exact = IvfIndex(base).nearest(queries, 125), nearest(queries, base, 125)
    assert np.mean([np.isin(*rows).mean() for rows in zip(exact.rows, found.rows, strict=True)]) > 0.98
    assert (np.diff(found.scores, axis=1) <= 0).all()


def test_cells_fill_a_list_that_is_longer_than_the_first_cells_and_pad_one_that_is_longer_than_all():
    rng = np.random.default_rng(0)
    queries, base = (unit_rows(rng.standard_normal((rows, 8), np.float32)) for rows in (5, 1600))
    found, exact = IvfIndex(base).nearest(queries, 1700), nearest(queries, base, 1600)
    assert np.allclose(found.scores[:, :1600], exact.scores, atol=1e-6)
    assert np.allclose(np.take_along_axis(queries @ base.T, found.rows[:, :1600], axis=1), exact.scores, atol=1e-6)
    assert np.isneginf(found.scores[:, 1600:]).all()
