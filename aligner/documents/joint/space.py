"""The fitted `joint` space: one vector for each subword feature of each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, unit_rows
from aligner.documents.space import Collection
from aligner.documents.terms.features import subwords, text_vectors
from aligner.hashes import Hashes


@dataclass(frozen=True)
class FeatureVectors:
    """One language's, with a byte for each coordinate."""

    features: Hashes
    scales: Floats
    """What each feature's bytes are multiplied by, its idf included."""
    vectors: NDArray[np.int8]
    """Features × d."""

    @classmethod
    def of(cls, features: Hashes, idf: Floats, vectors: Floats) -> Self:
        """`vectors` is used up."""
        scales = np.maximum(vectors.max(axis=1, initial=1e-20), -vectors.min(axis=1, initial=0)) / 127
        vectors /= scales[:, None]
        return cls(features, scales * idf, np.rint(vectors, out=vectors).astype(np.int8))


@dataclass(frozen=True)
class JointSpace:
    tables: Mapping[str, FeatureVectors]

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.tables)

    def embed(self, lang: str, collection: Collection) -> Floats:
        table = self.tables[lang]
        of_terms = subwords(collection.counts.terms).matrix(table.features)
        used, columns = np.unique(of_terms.indices, return_inverse=True)
        weights = csr_array(
            (of_terms.data * table.scales[of_terms.indices], columns, of_terms.indptr), (of_terms.shape[0], len(used))
        )
        return unit_rows(text_vectors(collection.counts.prominence, weights, table.vectors[used]))
