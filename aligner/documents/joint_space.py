"""The fitted `joint` space: one vector for each subword feature of each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, column_counts, scale_columns, slices, unit_rows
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
        of_terms = scale_columns(subwords(collection.counts.terms).matrix(vocabulary), scales)
        used = np.unique(of_terms.indices)
        return unit_rows(project(damped(collection.counts.matrix), of_terms[:, used], vectors[used].astype(np.float32)))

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
    tables = {"features": features, "scales": scales * idf, "vectors": np.rint(vectors, out=vectors).astype(np.int8)}
    return {f"joint.{lang}.{part}": array for part, array in tables.items()}


def project(counts: csr_array, of_terms: csr_array, feature_vectors: Floats) -> Floats:
    """`counts @ of_terms @ feature_vectors`, through the vectors of the terms that each block of texts uses."""
    vectors = np.empty((counts.shape[0], feature_vectors.shape[1]), np.float32)
    for rows in slices(len(vectors), 32_768):
        block = counts[rows]
        used = np.flatnonzero(column_counts(block))
        vectors[rows] = sparse_dot(block[:, used], sparse_dot(of_terms[used], feature_vectors))
    return vectors
