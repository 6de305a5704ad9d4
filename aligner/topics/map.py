"""A flat map: a bounded set of landmarks is laid out once, and any document is put among those nearest to it."""

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Bools, Floats, Ints, slices
from aligner.neighbours.top_k import best_columns

type Places = NDArray[np.complex64]
"""Points of the plane as x + iy, which halves the passes over them."""

_NEIGHBOURS = 6
_STRANGERS = 8
_STEPS = 240
_BLOCK = 512
# How much a neighbour in another topic pulls, and how near (squared) two points get before they stop pushing harder.
_ACROSS_TOPICS = 0.25
_SOFTNESS = 0.05
_SPREADING_STEPS = 40
_COVERED = 0.3


def _squared(places: Places) -> Floats:
    return np.square(places.real) + np.square(places.imag)


def _sums(rows: Ints, values: Places, count: int) -> Places:
    return (np.bincount(rows, values.real, count) + 1j * np.bincount(rows, values.imag, count)).astype(np.complex64)


def _spread(places: Places) -> None:
    """Give each point a disc of its own, so that a tight cluster takes up the room that its size deserves."""
    from scipy.spatial import KDTree

    count = len(places)
    width = float(np.sqrt(8 * _COVERED * _squared(places - places.mean()).mean() / count))
    for _ in range(_SPREADING_STEPS):
        plane = np.column_stack([places.real, places.imag])
        first, second = KDTree(plane).query_pairs(width, output_type="ndarray").T
        gaps = places[first] - places[second]
        pushes = gaps * (0.4 * width / (np.abs(gaps) + 1e-9) - 0.4)
        force = _sums(first, pushes, count) - _sums(second, pushes, count)
        places += force / np.maximum(1, np.abs(force) / width)


def lay_out(points: Floats, languages: Ints, topics: Ints) -> Places:
    """Places within the unit square around 0, by the forces of UMAP (McInnes, Healy and Melville, 2018).

    Half of each point's neighbours are sought in other languages only, so that no language drifts off by itself.
    """
    count = len(points)
    blocks = []
    for rows in slices(count, _BLOCK):
        similarities = points[rows] @ points.T
        apart = similarities - np.float32(4) * (languages[rows, None] == languages)
        blocks.append(
            np.hstack([best_columns(similarities, _NEIGHBOURS + 1).rows, best_columns(apart, _NEIGHBOURS).rows])
        )
    neighbours = np.vstack(blocks)
    pull = np.where(topics[neighbours] == topics[:, None], 1, _ACROSS_TOPICS).astype(np.float32)

    random = np.random.default_rng(0)
    # The leading directions give the overall shape; the noise parts documents that are the same.
    start = points[:, 0] + 1j * points[:, min(1, points.shape[1] - 1)]
    places: Places = (8 * start + random.normal(0, 0.1, (count, 2)) @ [1, 1j]).astype(np.complex64)
    sizes = np.maximum(np.bincount(topics), 1)
    for step in range(_STEPS):
        gaps = places[neighbours] - places[:, None]
        pulls = gaps * (pull / (1 + _squared(gaps)))
        force = pulls.sum(axis=1) - _sums(neighbours.ravel(), pulls.ravel(), count)
        gaps = places[:, None] - places[random.integers(count, size=(count, _STRANGERS))]
        squared = _squared(gaps)
        force += 12 * (gaps / ((_SOFTNESS + squared) * (1 + squared))).sum(axis=1)
        # Faint pulls keep a topic's islands together, and the topics from leaving most of the map empty.
        force += 0.12 * ((_sums(topics, places, len(sizes)) / sizes)[topics] - places) - 0.03 * places
        places += (0.25 * (1 - step / _STEPS) * force / np.maximum(1, np.abs(force) / 6)).astype(np.complex64)

    _spread(places)
    # Turn the long side to the horizontal, as screens are.
    places -= places.mean()
    places *= np.exp(-0.5j * np.angle(np.square(places).sum()))
    return _framed(places)


def lay_out_again(points: Floats, topics: Ints, earlier: Places, stayed: Bools) -> Places:
    """Points that `stayed` in their topic keep their `earlier` places, and the others join them."""
    places = earlier.copy()
    for topic in np.unique(topics):
        settled, moving = (topics == topic) & stayed, (topics == topic) & ~stayed
        if settled.any() and moving.any():
            places[moving] = place(points[moving], points[settled], earlier[settled])
    # A new topic starts where its documents were or, if they are all new, by those most like them.
    if (lost := np.isnan(places)).any():
        places[lost] = place(points[lost], points[~lost], places[~lost])
    places += (np.random.default_rng(0).normal(0, 1e-3, (len(places), 2)) @ [1, 1j]).astype(np.complex64)
    _spread(places)
    return _framed(places)


def _framed(places: Places) -> Places:
    places -= complex(places.real.max() + places.real.min(), places.imag.max() + places.imag.min()) / 2
    places /= max(float(places.real.max()), float(places.imag.max()), 1e-9)
    return places


def place(points: Floats, landmarks: Floats, places: Places) -> Places:
    """Put each point among the landmarks most like it. No point affects another."""
    nearest, similarities = best_columns(points @ landmarks.T, _NEIGHBOURS + 1)
    distances = np.maximum(1 - similarities, 0) + 0.02
    # The last neighbour weighs nothing, so a tie for that rank cannot make a point jump.
    weights = 1 / distances - 1 / distances.max(axis=1, keepdims=True) + 1e-6
    around = places[nearest]
    # A mean would strand a point between two islands: reweighting draws it to the heavier one.
    trust = weights
    for _ in range(4):
        found: Places = ((trust * around).sum(axis=1) / trust.sum(axis=1)).astype(np.complex64)
        trust = weights / (0.003 + _squared(around - found[:, None]))
    return found
