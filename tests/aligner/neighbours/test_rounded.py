import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aligner.arrays import unit_rows
from aligner.neighbours.rounded import Rounded, contenders


def left(query, parts, masks, k):
    found = contenders(query, [(Rounded.of(part), mask) for part, mask in zip(parts, masks, strict=True)], k)
    return np.concatenate([np.isin(np.arange(len(part)), rows) for part, rows in zip(parts, found, strict=True)])


@given(
    st.integers(0, 1000),
    st.lists(st.integers(1, 400), min_size=1, max_size=3),
    st.integers(1, 30),
    st.sampled_from([0, 0.1, 0.9]),
    st.sampled_from([0, 0.004, 1]),
    st.sampled_from([2, 33, 96]),
)
def test_no_vector_is_ruled_out_that_is_as_near_as_the_kth(seed, sizes, k, share, spread, width):
    rng = np.random.default_rng(seed)
    centre = rng.standard_normal(width) ** 3
    query, *parts = (
        unit_rows(centre + spread * rng.standard_normal((size, width))).astype(np.float32) for size in (1, *sizes)
    )
    parts[0][0] = 0
    masks = [rng.random(size) < share for size in sizes]
    allowed, products = np.concatenate(masks), np.vstack(parts) @ query[0]
    kept = left(query[0], parts, masks, k)
    assert not kept[~allowed].any()
    assert kept[allowed & (products >= np.sort(products[allowed])[-k:].min(initial=np.inf))].all()


def test_nearly_all_others_are():
    vectors = unit_rows(np.random.default_rng(0).standard_normal((6001, 96), np.float32))
    assert 10 <= left(vectors[0], np.split(vectors[1:], 3), np.ones((3, 2000), bool), 10).sum() < 60
