"""The fitted `joint` space: one vector for each subword feature of each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, unit_rows

from .features import subwords, text_vectors
from .space import Arrays, Collection
from .vocabulary import Hashes


@dataclass(frozen=True)
class JointSpace:
    languages: tuple[str, ...]
    tables: Arrays

    def embed(self, lang: str, collection: Collection) -> Floats:
        vocabulary, scales, vectors = (
            self.tables[f"joint.{lang}.{part}"] for part in ("features", "scales", "vectors")
        )
        of_terms = subwords(collection.counts.terms).matrix(vocabulary)
        used, columns = np.unique(of_terms.indices, return_inverse=True)
        weights = csr_array(
            (of_terms.data * scales[of_terms.indices], columns, of_terms.indptr), (of_terms.shape[0], len(used))
        )
        return unit_rows(text_vectors(collection.counts.matrix, weights, vectors[used]))

    def arrays(self) -> Arrays:
        return {"joint.languages": np.array(self.languages), **self.tables}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        tables = {name: array for name, array in arrays.items() if name.startswith("joint.")}
        return cls(tuple(arrays["joint.languages"].tolist()), tables)


def language_tables(lang: str, features: Hashes, idf: Floats, vectors: Floats) -> Mapping[str, NDArray[Any]]:
    """A byte for each coordinate and a scale for each feature. `vectors` is used up."""
    scales = np.maximum(vectors.max(axis=1, initial=1e-20), -vectors.min(axis=1, initial=0)) / 127
    vectors /= scales[:, None]
    tables: Arrays = {
        "features": features,
        "scales": scales * idf,
        "vectors": np.rint(vectors, out=vectors).astype(np.int8),
    }
    return {f"joint.{lang}.{part}": array for part, array in tables.items()}
