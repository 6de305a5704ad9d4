"""The compiled form of `parallel.sparse_dot`. It uses wider instructions than SciPy, and reads bytes as they are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .compiling import kernel


@kernel
def add_sparse_dense(weights: Floats, columns: Ints, starts: Ints, dense: NDArray[Any], product: Floats) -> None:
    """Add the product of a CSR matrix with `dense`. It adds in the same order as SciPy."""
    for row in range(len(product)):
        total = product[row]
        for place in range(starts[row], starts[row + 1]):
            weight, other = weights[place], dense[columns[place]]
            for column in range(len(total)):
                total[column] += weight * np.float32(other[column])
