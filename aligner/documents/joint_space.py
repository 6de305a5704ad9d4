"""The fitted `joint` space: one vector for each subword feature of each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, scale_columns, unit_rows
from aligner.parallel import sparse_dot

from .features import damped, subwords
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
        used = np.unique(of_terms.indices)
        features = damped(collection.counts.matrix.astype(np.float32) @ of_terms[:, used])
        return unit_rows(sparse_dot(scale_columns(features, scales[used]), vectors[used]))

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
