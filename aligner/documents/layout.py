"""A flat map: a bounded set of landmarks is laid out once, and any document is put among those nearest to it."""

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints

type Places = NDArray[np.complex64]
"""Points of the plane as x + iy, which halves the passes over them."""

_NEIGHBOURS = 6
_STRANGERS = 8
_STEPS = 240
_BLOCK = 512
# How much a neighbour in another topic pulls, and how near (squared) two points get before they stop pushing harder.
_ACROSS_TOPICS = 0.25
_SOFTNESS = 0.05


def _best(similarities: Floats, k: int) -> Ints:
    return np.argpartition(-similarities, min(k, similarities.shape[1]) - 1, axis=1)[:, :k]


def _squared(places: Places) -> Floats:
    return np.square(places.real) + np.square(places.imag)


def lay_out(points: Floats, languages: Ints, topics: Ints) -> Places:
    """Places within the unit square around 0, by the forces of UMAP (McInnes, Healy and Melville, 2018).

    Half of each point's neighbours are sought in other languages only, so that no language drifts off by itself.
    """
    count = len(points)
    blocks = []
    for start in range(0, count, _BLOCK):
        similarities = points[start : start + _BLOCK] @ points.T
        apart = similarities - np.float32(4) * (languages[start : start + _BLOCK, None] == languages)
        blocks.append(np.hstack([_best(similarities, _NEIGHBOURS + 1), _best(apart, _NEIGHBOURS)]))
    neighbours = np.vstack(blocks)
    pull = np.where(topics[neighbours] == topics[:, None], 1, _ACROSS_TOPICS).astype(np.float32)

    random = np.random.default_rng(0)
    # The leading directions give the overall shape; the noise parts documents that are the same.
    start_at = points[:, 0] + 1j * points[:, min(1, points.shape[1] - 1)]
    places = (8 * start_at + random.normal(0, 0.1, (count, 2)) @ [1, 1j]).astype(np.complex64)
    ends = neighbours.ravel()
    for step in range(_STEPS):
        gaps = places[neighbours] - places[:, None]
        pulls = gaps * (pull / (1 + _squared(gaps)))
        felt = pulls.ravel()
        force = pulls.sum(axis=1) - np.bincount(ends, felt.real, count) - 1j * np.bincount(ends, felt.imag, count)
        gaps = places[:, None] - places[random.integers(count, size=(count, _STRANGERS))]
        squared = _squared(gaps)
        force += 12 * (gaps / ((_SOFTNESS + squared) * (1 + squared))).sum(axis=1)
        # A faint pull to the middle keeps islands from leaving most of the map empty.
        force -= 0.02 * places
        places += (0.25 * (1 - step / _STEPS) * force / np.maximum(1, np.abs(force) / 6)).astype(np.complex64)

    # Turn the long side to the horizontal, as screens are.
    places -= places.mean()
    places *= np.exp(-0.5j * np.angle(np.square(places).sum()))
    places -= complex(places.real.max() + places.real.min(), places.imag.max() + places.imag.min()) / 2
    return places / np.float32(max(places.real.max(), places.imag.max(), 1e-9))


def place(points: Floats, landmarks: Floats, places: Places) -> Places:
    """Put each point among the landmarks most like it. No point affects another."""
    similarities = points @ landmarks.T
    nearest = _best(similarities, _NEIGHBOURS + 1)
    distances = np.maximum(1 - np.take_along_axis(similarities, nearest, axis=1), 0) + 0.02
    # The last neighbour weighs nothing, so a tie for that rank cannot make a point jump.
    weights = 1 / distances - 1 / distances.max(axis=1, keepdims=True) + 1e-6
    around = places[nearest]
    # A mean would strand a point between two islands: reweighting draws it to the heavier one.
    trust = weights
    for _ in range(4):
        found: Places = (trust * around).sum(axis=1) / trust.sum(axis=1)
        trust = weights / (0.003 + _squared(around - found[:, None]))
    return found
