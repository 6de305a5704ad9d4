"""The lowest eigenvectors of a large Laplacian, by Chebyshev-filtered subspace iteration.

ARPACK multiplies one vector at a time and spends most of its time keeping hundreds of them orthogonal. Here the graph
is read once for a whole panel of vectors, in float32, and a repeated eigenvalue does no harm.
"""

from functools import partial

import numpy as np
from scipy.linalg import eigh, eigvalsh_tridiagonal
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, slices
from aligner.compiling import fast_kernel
from aligner.neighbours.compiled import compiled_parts
from aligner.parallel import in_parallel
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .laplacians import Laplacian

_DENSE_NODES = 1000
_PANEL = 64
_TOLERANCE = 1e-3
_ROUNDS = 60
# A filter may favour one direction over another by this much before float32 loses the weaker.
_GAIN = 1e4
_HIGHEST_DEGREE = 30


def lowest_eigenvectors(laplacian: Laplacian, count: int, progress: Progress = no_progress) -> tuple[Floats, Floats]:
    """The `count` lowest eigenvalues in order, and their eigenvectors as columns."""
    nodes = len(laplacian)
    width = _PANEL * -(-(count + max(count // 5, 16)) // _PANEL)
    if nodes <= max(_DENSE_NODES, 3 * width):
        values, vectors = eigh(laplacian @ np.eye(nodes), subset_by_index=(0, count - 1))
    else:
        values, vectors = _iterate(laplacian, count, width, progress)
    vectors = vectors[:, :count].astype(np.float32)
    vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
    return values[:count], vectors


def _iterate(laplacian: Laplacian, count: int, width: int, progress: Progress) -> tuple[Floats, Floats]:
    random = np.random.default_rng(0)
    top = _upper_bound(laplacian, random)
    product = _Product(laplacian)
    vectors: Floats = random.standard_normal((len(laplacian), width), np.float32)
    images: Floats = np.empty_like(vectors)
    panels = slices(width, _PANEL)
    cut, pending = top / 3, panels

    def advance(panel: slice, cut: float) -> None:
        vectors[:, panel] = filtered = product.filter(vectors[:, panel], cut, top)
        images[:, panel] = product.step(filtered, np.zeros_like(filtered), 1, 0)

    for _ in range(_ROUNDS):
        in_parallel(partial(advance, cut=cut), pending)
        values, rotation = _rayleigh_ritz(vectors, images)
        vectors, images = vectors @ rotation, images @ rotation
        errors = np.concatenate([np.linalg.norm(images[:, p] - vectors[:, p] * values[p], axis=0) for p in panels])
        unsettled = errors[:count] > _TOLERANCE * values[count - 1] + 1e-5
        progress("Finding eigenvectors", count - int(unsettled.sum()), count)
        if not unsettled.any():
            return values, vectors
        pending = panels[unsettled.argmax() // _PANEL :]
        # The margin keeps the filter at work when the whole block lies inside one repeated eigenvalue.
        cut = min(max(float(values[-1]), float(values[count - 1]) + top / 200), 0.99 * top)
    raise PseudoalignError(f"The lowest {count} eigenvectors did not settle. Try another --dimensions.")


def _upper_bound(laplacian: Laplacian, random: np.random.Generator, steps: int = 30) -> float:
    """A little more than the highest eigenvalue, which a few Lanczos steps find."""
    vector = random.standard_normal(len(laplacian))
    vector, previous = vector / np.linalg.norm(vector), np.zeros_like(vector)
    diagonal, beside = [], [0.0]
    for _ in range(steps):
        image = laplacian @ vector - beside[-1] * previous
        diagonal.append(image @ vector)
        image -= diagonal[-1] * vector
        beside.append(float(np.linalg.norm(image)))
        if beside[-1] < 1e-6:
            break
        vector, previous = image / beside[-1], vector
    return 1.03 * float(eigvalsh_tridiagonal(diagonal, beside[1:-1])[-1]) + 1e-3


def _rayleigh_ritz(vectors: Floats, images: Floats) -> tuple[Floats, Floats]:
    """The best eigenvalues within the span of `vectors`, and the mixtures of them that are its eigenvectors."""
    gram, projected = np.zeros((2, vectors.shape[1], vectors.shape[1]))
    for rows in slices(len(vectors), 4096):
        block = vectors[rows].astype(np.float64)
        gram += block.T @ block
        projected += block.T @ images[rows]
    values, rotation = eigh((projected + projected.T) / 2, gram)
    return values.astype(np.float32), rotation.astype(np.float32)


class _Product:
    """A Laplacian in the form that the compiled product reads."""

    def __init__(self, laplacian: Laplacian) -> None:
        self._edges = compiled_parts(laplacian.edges)
        self._cliques: csr_array = laplacian.cliques.astype(np.float32)

    def step(self, current: Floats, previous: Floats, scale: float, shift: float) -> Floats:
        """Overwrite `previous` with scale · (Δ - shift) · current - previous."""
        if self._cliques.nnz:
            previous += self._cliques @ (np.float32(scale) * (self._cliques.T @ current))
        _step(*self._edges, current, previous, np.float32(scale), np.float32(shift))
        return previous

    def filter(self, panel: Floats, cut: float, top: float) -> Floats:
        """Apply the Chebyshev polynomial that is small from `cut` to `top` and grows fastest below."""
        centre, radius = (top + cut) / 2, (top - cut) / 2
        degree = int(np.clip(np.arccosh(_GAIN) / np.arccosh(centre / radius), 2, _HIGHEST_DEGREE))
        previous = panel.copy()
        current = self.step(previous, np.zeros_like(previous), 1 / radius, centre)
        for _ in range(degree - 1):
            current, previous = self.step(current, previous, 2 / radius, centre), current
        return current


@fast_kernel
def _step(
    weights: Floats,
    columns: Ints,
    starts: Ints,
    current: Floats,
    previous: Floats,
    scale: np.float32,
    shift: np.float32,
) -> None:
    total = np.empty(_PANEL, np.float32)
    for row in range(len(current)):
        for j in range(_PANEL):
            total[j] = -shift * current[row, j]
        for place in range(starts[row], starts[row + 1]):
            weight, column = weights[place], columns[place]
            for j in range(_PANEL):
                total[j] += weight * current[column, j]
        for j in range(_PANEL):
            previous[row, j] = scale * total[j] - previous[row, j]
