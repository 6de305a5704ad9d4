"""A neural encoder's vectors as one more block of the space."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aligner.arrays import Floats, unit_rows

from .space import Collection

# With few documents, their mean is mostly their own content.
_IMAGINED_DOCUMENTS = 4


@dataclass(frozen=True)
class EncoderView:
    name: str
    means: Mapping[str, Floats]
    """Each language's mean vector, which says only what the language is."""
    weights: Mapping[str, float]

    @classmethod
    def fit(cls, name: str, collections: Mapping[str, Collection]) -> Self:
        means = {lang: _encoded(c).sum(axis=0) / (len(c) + _IMAGINED_DOCUMENTS) for lang, c in collections.items()}
        return cls(name, means, dict.fromkeys(means, 1.0))

    def reweighed(self, weights: Mapping[str, float]) -> Self:
        return replace(self, weights={**self.weights, **weights})

    def block(self, lang: str, collection: Collection) -> Floats:
        """Texts × the encoder's dimensions. A text with no words gets zeros."""
        scales = np.float32(self.weights[lang] ** 0.5) * (np.diff(collection.counts.matrix.indptr) > 0)
        block: Floats = unit_rows(_encoded(collection) - self.means[lang]) * scales[:, None]
        return block


def _encoded(collection: Collection) -> Floats:
    if collection.encoded is None:
        raise ValueError("These texts have not been encoded.")
    return collection.encoded
