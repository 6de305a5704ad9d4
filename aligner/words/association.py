"""Counting pairs, and telling whether they meet more often than chance would have it."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from aligner.arrays import Floats, Ints, row_numbers, with_values


def pair_counts(rows: Ints, columns: Ints, shape: tuple[int, int], weights: Floats | None = None) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32) if weights is None else weights, (rows, columns)), shape=shape)


def values_at(matrix: csr_array, rows: Ints, columns: Ints) -> Floats:
    values: Floats = matrix[rows, columns] if len(rows) else np.empty(0, matrix.dtype)
    return values


def log_likelihood(counts: csr_array, rows: Floats | Ints, columns: Floats | Ints, total: float) -> csr_array:
    """Dunning's G² for each count, given how often each row and column occurs. Negative if rarer than chance."""
    both = counts.data.astype(np.float64)
    a, b = rows[row_numbers(counts)].astype(np.float64), columns[counts.indices].astype(np.float64)

    def spread(*cells: Floats | float) -> Floats:
        return sum((xlogy(cell, np.maximum(cell, 1e-9)) for cell in cells), np.zeros(len(both)))

    ratio = 2 * (spread(both, a - both, b - both, total - a - b + both, total) - spread(a, total - a, b, total - b))
    return with_values(counts, np.maximum(ratio, 0) * np.sign(both * total - a * b))
