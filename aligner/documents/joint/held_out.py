"""Documents as weights on the training documents, each as if it had been left out of the regression."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, unit_rows

from .ridge import Ridge, TfidfFeatures, ridge_inverse

# From here on it pays to compute a vector for every feature first.
_MANY = 12_000
_KEPT_PRODUCTS = 24_000_000
_CAP = 0.3
"""A document that leans on one training document says little by that alone. Tuned on wiki-concepts."""


def capped(weights: Floats) -> Floats:
    return unit_rows(np.tanh(unit_rows(weights) / np.float32(_CAP)))


class Kernel:
    """The products of a language's documents with those that were learnt from. Most of those are learnt from again."""

    def __init__(self, features: TfidfFeatures) -> None:
        self.features = features
        self.clear()

    def clear(self) -> None:
        self._rows: dict[int, Floats] = {}
        self._postings: csr_array | None = None

    def of(self, trained: Ints) -> Floats:
        """`trained` × all documents."""
        features, asked = self.features, trained.tolist()
        if self._postings is None:
            self._postings = features.features(np.arange(len(features))).T.tocsr()
        if new := [row for row in asked if row not in self._rows]:
            if (len(self._rows) + len(new)) * len(features) > _KEPT_PRODUCTS:
                self._rows = {row: self._rows[row].copy() for row in asked if row in self._rows}
            self._rows.update(zip(new, features.kernel(features.features(np.array(new)), self._postings), strict=True))
        return np.array([self._rows[row] for row in asked])


class HeldOut:
    def __init__(self, kernel: Kernel, trained: Ints) -> None:
        self._features, self._many = kernel.features, len(kernel.features) >= _MANY
        self.places = np.full(len(self._features), -1)
        """For each document, its place among the training documents, or -1."""
        self.places[trained] = np.arange(len(trained))
        self.block = 8192 if self._many else 512
        """How many rows to ask for at once."""
        if not len(trained):
            self._inverse = np.zeros((0, 0), np.float32)
        elif self._many:
            ridge = Ridge.of(self._features, trained)
            self._inverse, self._table = ridge.inverse, ridge.feature_vectors(np.eye(len(trained), dtype=np.float32))
        else:
            self._products = kernel.of(trained)
            self._inverse = ridge_inverse(self._products.take(trained, axis=1))

    def vectors(self, rows: Ints) -> Floats:
        """Rows × training documents."""
        weights, places = np.zeros((len(rows), len(self._inverse)), np.float32), self.places[rows]
        if len(self._inverse) and len(others := np.flatnonzero(places < 0)):
            if self._many:
                weights[others] = self._features.project(rows[others], self._table)
            else:
                weights[others] = self._products.take(rows[others], axis=1).T @ self._inverse
        # Without its weight on itself, a training document is exactly what the others would make of it, up to scale.
        own = np.flatnonzero(places >= 0)
        weights[own] = -self._inverse[places[own]]
        weights[own, places[own]] = 0
        return capped(weights)
