"""Vectors at a byte for each coordinate. One query reads a quarter as much to rule out nearly all documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Bools, Floats, Ints, slices
from aligner.parallel import in_parallel

from .top_k import best_columns

FEWEST_ROUNDED = 4096
"""Fewer vectors are read in no time as they are."""
_FLOAT_ERROR = 1e-4
# Copying a row out takes about as long as two products with it.
_COPYING = 3


@dataclass(frozen=True)
class Rounded:
    codes: NDArray[np.int8]
    scales: Floats
    errors: Floats
    """The distance of each vector from its codes times its scale."""

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        codes, (scales, errors) = np.empty(vectors.shape, np.int8), np.empty((2, len(vectors)), np.float32)
        for rows in slices(len(vectors), 256):
            scales[rows] = np.abs(vectors[rows]).max(axis=1, initial=1e-20) / 127
            scaled = vectors[rows] / scales[rows, None]
            codes[rows] = whole = np.rint(scaled)
            scaled -= whole
            errors[rows] = np.sqrt(np.vecdot(scaled, scaled)) * scales[rows]
        return cls(codes, scales, errors)


def contenders(query: Floats, parts: Sequence[tuple[Rounded, Bools]], k: int) -> list[Ints]:
    """For each part, those of its allowed rows that can be among the k nearest of all parts.

    No vector may be longer than 1. Then, by Cauchy and Schwarz, a product of rounded vectors is off by at most the
    query's error, plus the document's error times the length of the rounded query.
    """
    import numkong

    own = Rounded.of(query[None])
    length = float(np.linalg.norm(query) + own.errors[0])

    def estimate(part: tuple[Rounded, Bools]) -> tuple[Floats, Floats]:
        """The most that each product can be, and the least that k of them are."""
        rounded, allowed = part
        rows = np.flatnonzero(allowed) if _COPYING * np.count_nonzero(allowed) < len(allowed) else slice(None)
        products = np.zeros(len(allowed), np.float32)
        if len(codes := rounded.codes[rows]):
            products[rows] = np.asarray(numkong.cdist(own.codes, codes, "dot"))[0]
        products = np.where(allowed, products * rounded.scales * own.scales, -np.inf)
        doubts = rounded.errors * length + (own.errors + _FLOAT_ERROR)
        return products + doubts, best_columns((products - doubts)[None], k).scores[0]

    ceilings, floors = zip(*in_parallel(estimate, parts), strict=True)
    floor = np.sort(np.concatenate(floors))[-k:][0]
    return [np.flatnonzero(each > floor) for each in ceilings]
