"""Compiled products that NumPy and SciPy would make by way of large copies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .compiling import fast_kernel, kernel


@kernel
def add_sparse_dense(weights: Floats, columns: Ints, starts: Ints, dense: NDArray[Any], product: Floats) -> None:
    """Add the product of a CSR matrix with `dense`. It adds in the same order as SciPy."""
    for row in range(len(product)):
        total = product[row]
        for place in range(starts[row], starts[row + 1]):
            weight, other = weights[place], dense[columns[place]]
            for column in range(len(total)):
                total[column] += weight * np.float32(other[column])


@fast_kernel
def paired_cosines(vectors: NDArray[Any], left: Ints, right: Ints, cosines: Floats) -> None:
    """Fill in the cosine of each `left` row with each of its `right` rows. Those two are lists × k."""
    for row in range(len(left)):
        a = vectors[left[row]]
        for place in range(right.shape[1]):
            b = vectors[right[row, place]]
            product = of_a = of_b = np.float32(0)
            for column in range(len(a)):
                x, y = np.float32(a[column]), np.float32(b[column])
                product += x * y
                of_a += x * x
                of_b += y * y
            cosines[row, place] = product / (np.sqrt(of_a * of_b) + 1e-12)
