"""The compiled forms of three products, for work that repays loading Numba. They round as the plain forms do."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .compiling import kernel

type Words = NDArray[np.uint16]


@cache
def half_values() -> Floats:
    """The value of each float16, by its bits. Numba has no such type, so a kernel takes this table as `halves`."""
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@kernel
def add_sparse_dense(weights: Floats, columns: Ints, starts: Ints, dense: NDArray[Any], product: Floats) -> None:
    """Add the product of a CSR matrix with `dense`. It adds in the same order as SciPy."""
    for row in range(len(product)):
        total = product[row]
        for place in range(starts[row], starts[row + 1]):
            weight, other = weights[place], dense[columns[place]]
            for column in range(len(total)):
                total[column] += weight * np.float32(other[column])


@kernel
def fill_sketch_errors(sketches: Floats, queries: Words, candidates: Words, halves: Floats, errors: Floats) -> None:
    """Signatures are rows of 16-bit words, the ids and then the weights."""
    slots, width, table = queries.shape[1] // 2, sketches.shape[1], np.zeros(1 << 16, np.float32)
    for row in range(len(queries)):
        own, sketch = queries[row], sketches[row]
        for slot in range(slots):
            table[own[slot]] += halves[own[slots + slot]]
        for place in range(candidates.shape[1]):
            other, total = candidates[row, place], 0.0
            for slot in range(slots):
                id = other[slot]
                total += np.float64(table[id] - sketch[id & np.uint16(width - 1)]) * halves[other[slots + slot]]
            errors[row, place] = total
        for slot in range(slots):
            table[own[slot]] = 0


@kernel
def add_postings(
    factors: Floats,
    terms: Ints,
    bounds: Ints,
    starts: Ints,
    documents: Ints,
    weights: Words,
    halves: Floats,
    sums: Floats,
) -> None:
    """The first three make a CSR matrix of rows × terms, and the next three one of terms × documents, in float16."""
    for row in range(len(sums)):
        total = sums[row]
        for entry in range(bounds[row], bounds[row + 1]):
            factor, term = factors[entry], terms[entry]
            for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                if place >= len(documents) or documents[place] >= len(total):
                    raise IndexError("damaged postings")
                total[documents[place]] += halves[weights[place]] * factor
