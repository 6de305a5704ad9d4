"""Spherical k-means."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, unit_rows

from .dense import closest


def members(clusters: Ints, count: int) -> csr_array:
    """Clusters × points, with a 1 where the point belongs."""
    places = clusters, np.arange(len(clusters))
    return csr_array((np.ones(len(clusters), np.float32), places), (count, len(clusters)))


def refined(points: Floats, centres: Floats, rounds: int) -> Floats:
    """Lloyd's iterations. A centre that loses all its points becomes zero."""
    for _ in range(rounds):
        centres = unit_rows(members(closest(points, centres), len(centres)) @ points)
    return centres
