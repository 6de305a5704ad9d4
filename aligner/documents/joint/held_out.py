"""Documents as weights on the groups, each as if it had been left out of the regression."""

import numpy as np

from aligner.arrays import Floats, Ints, unit_rows

from .groups import Groups
from .ridge import Ridge, TfidfFeatures

# From here on it pays to compute a vector for every feature first.
_MANY = 12_000


class HeldOut:
    def __init__(self, language: TfidfFeatures, groups: Groups, lang: str, ridge: Ridge | None, documents: int) -> None:
        self._language, self._groups, self._lang, self._ridge = language, groups, lang, ridge
        many = documents >= _MANY
        self._table = ridge.feature_vectors(np.eye(len(ridge.inverse), dtype=np.float32)) if ridge and many else None
        self.block = 8192 if many else 1024
        """How many rows to ask for at once."""

    def vectors(self, rows: Ints) -> Floats:
        vectors = np.zeros((len(rows), self._groups.count), np.float32)
        if self._ridge is None:
            return vectors
        if self._table is None:
            weights = self._ridge.coefficients(self._language.features(rows))
        else:
            weights = self._language.project(rows, self._table)
        # Without the weight of its own group, a document is exactly what the others would make of it, up to scale.
        _, trained, places = np.intersect1d(rows, self._groups.rows[self._lang], return_indices=True)
        weights[trained, places] = 0
        vectors[:, self._groups.numbers[self._lang]] = unit_rows(weights)
        return vectors
