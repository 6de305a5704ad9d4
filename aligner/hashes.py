"""Terms as sorted 64-bit hashes, so that a saved model is searched straight from its memory map."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from .arrays import Ints

type Hashes = NDArray[np.uint64]


def hash_terms(terms: Sequence[str]) -> Hashes:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), np.uint64, len(terms))


def look_up(vocabulary: Ints, hashes: Ints) -> Ints:
    """The place of each hash in the sorted `vocabulary`, or -1."""
    if not len(vocabulary):
        return np.full(len(hashes), -1)
    places = np.minimum(np.searchsorted(vocabulary, hashes), len(vocabulary) - 1)
    return np.where(vocabulary[places] == hashes, places, -1)


def scrambled(numbers: Ints) -> Hashes:
    """A hash of each number."""
    mixed = numbers.astype(np.uint64)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return mixed


def combined(first: Ints, *more: Ints | np.uint64) -> Hashes:
    """A hash of each row of some columns."""
    mixed = scrambled(first)
    for column in more:
        mixed = scrambled((mixed ^ mixed >> np.uint64(32)) + column.astype(np.uint64, copy=False))
    return mixed
