"""Documents as weights on the training documents, each as if it had been left out of the regression."""

import numpy as np

from aligner.arrays import Floats, Ints, unit_rows

from .ridge import Ridge, TfidfFeatures

# From here on it pays to compute a vector for every feature first.
_MANY = 12_000
_CAP = 0.3
"""A document that leans on one training document says little by that alone. Tuned on wiki-concepts."""


def capped(weights: Floats) -> Floats:
    return unit_rows(np.tanh(unit_rows(weights) / np.float32(_CAP)))


class HeldOut:
    def __init__(self, features: TfidfFeatures, trained: Ints, documents: int) -> None:
        """`trained` are the rows that are learnt from, and `documents` is how many rows will be asked for."""
        self._features, self._trained = features, trained
        self._ridge = ridge = Ridge.of(features, trained) if len(trained) else None
        many = documents >= _MANY
        self._table = ridge.feature_vectors(np.eye(len(trained), dtype=np.float32)) if ridge and many else None
        self.block = 8192 if many else 512
        """How many rows to ask for at once."""

    def vectors(self, rows: Ints) -> Floats:
        """Rows × training documents."""
        if self._ridge is None:
            return np.zeros((len(rows), 0), np.float32)
        if self._table is None:
            weights = self._ridge.coefficients(self._features.features(rows))
        else:
            weights = self._features.project(rows, self._table)
        # Without its weight on itself, a document is exactly what the others would make of it, up to scale.
        weights[np.intersect1d(rows, self._trained, return_indices=True)[1:]] = 0
        return capped(weights)
