"""Array types, and the few operations on them that every level uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]


def unit_rows(matrix: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
    scaled: Floats = matrix / np.where(lengths > 0, lengths, 1)
    return scaled


def row_numbers(matrix: csr_array) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same pattern holding other values, in float32."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_sparse_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(with_values(matrix, np.square(matrix.data)) @ np.ones(matrix.shape[1], np.float32))
    return with_values(matrix, matrix.data / np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr)))


def scale_columns(matrix: csr_array, weights: Floats) -> csr_array:
    return with_values(matrix, matrix.data * weights[matrix.indices])


def column_counts(matrix: csr_array) -> Ints:
    """In how many rows each column has a value."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def sample_rows(length: int, most: int) -> Ints:
    """All rows, or a repeatable random `most` of them, in order."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.default_rng(0).choice(length, most, replace=False))


def distinct[T: np.integer[Any]](values: NDArray[T]) -> NDArray[T]:
    """`np.unique`, which by itself uses a hash table that is many times slower than a sort."""
    ordered = np.sort(values, axis=None)
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def first_of_both(pairs: Ints) -> Ints:
    """The places of the pairs that are the first to hold their left value, and the first to hold their right one."""
    left, right = (np.unique(side, return_index=True)[1] for side in pairs.T)
    return np.intersect1d(left, right, assume_unique=True)
