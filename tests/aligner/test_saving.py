from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from aligner.arrays import Floats
from aligner.saving import as_arrays, from_arrays


class Part(NamedTuple):
    name: str
    size: int | None


@dataclass(frozen=True)
class Whole:
    parts: Mapping[tuple[str, str], Part | None]
    names: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class Matrices:
    dense: Floats
    sparse: csr_array


names = st.text("ab/.0 é", max_size=4)
parts = st.builds(Part, names, st.none() | st.integers(-9, 9))


@given(
    st.builds(
        Whole, st.dictionaries(st.tuples(names, names), st.none() | parts), st.lists(names).map(tuple), st.floats(0, 1)
    )
)
def test_an_object_comes_back_equal_and_in_order(whole):
    back = from_arrays(Whole, as_arrays(whole))
    assert (back, list(back.parts)) == (whole, list(whole.parts))


def test_matrices_come_back_and_a_missing_array_is_an_error():
    saved = as_arrays(Matrices(np.ones((1, 1)), csr_array(np.eye(2, 3))))
    back = from_arrays(Matrices, saved)
    assert (back.dense.tolist(), back.sparse.toarray().tolist()) == ([[1]], [[1, 0, 0], [0, 1, 0]])
    for name in saved:
        with pytest.raises(KeyError):
            from_arrays(Matrices, {key: array for key, array in saved.items() if key != name})
