"""Language-independent evidence: numbers, names and borrowed words that several languages write alike.

Each text keeps its strongest shared features as a *signature*. A short *sketch* of the signature goes into the
vector, so that plain kNN sees it, and reranking replaces the sketches' noisy product with the exact one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, column_counts, row_numbers, slices, with_values
from pseudoalign_types import TermCounts

from .features import Features, damped, skeletons, whole_terms
from .space import Arrays
from .vocabulary import Hashes, look_up

SKETCH_DIMENSIONS = 128
_IDS = 1 << 16
# A text with a single shared term would otherwise match any other with that term perfectly.
_LENGTH_FLOOR = 2.0


class _Kind(NamedTuple):
    features: Callable[[Sequence[str]], Features]
    slots: int
    weight: float


_KINDS = {"terms": _Kind(whole_terms, 40, 0.4), "sounds": _Kind(skeletons, 24, 0.3)}
SLOTS = sum(kind.slots for kind in _KINDS.values())
SIGNATURE = np.dtype([("ids", np.uint16, SLOTS), ("weights", np.float16, SLOTS)])

type Signatures = NDArray[Any]
"""Records with the fields of SIGNATURE."""


def fit_shared_terms(samples: Mapping[str, TermCounts]) -> dict[str, NDArray[Any]]:
    """Weigh each feature by its rarity, and by how alike its frequency is in the language and in the others."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, kind in _KINDS.items():
        features = {lang: kind.features(counts.terms) for lang, counts in samples.items()}
        vocabulary = np.unique(np.concatenate([found.hashes for found in features.values()]))
        counted = {lang: damped(samples[lang].matrix) @ found.matrix(vocabulary) for lang, found in features.items()}
        shares = np.stack([column_counts(m) / (m.shape[0] + 1) for m in counted.values()], dtype=np.float32)
        shared = np.flatnonzero(np.count_nonzero(shares, axis=0) > 1)
        second, first = np.sort(shares[:, shared], axis=0)[-2:]
        for lang, own in zip(samples, shares[:, shared], strict=True):
            other = np.where(own == first, second, first)
            weights = np.sqrt(np.minimum(own, other) / np.maximum(own, other)) * -np.log(np.maximum(own, other))
            matrix = counted[lang][:, shared]
            strongest = _strongest(with_values(matrix, matrix.data * weights[matrix.indices]), kind.slots)[1]
            arrays[f"shared.{name}.{lang}.vocabulary"] = vocabulary[shared][own > 0]
            arrays[f"shared.{name}.{lang}.weights"] = weights[own > 0]
            arrays[f"shared.{name}.{lang}.floor"] = np.array(_LENGTH_FLOOR * np.square(strongest).sum(axis=1).mean())
    return arrays


@dataclass(frozen=True)
class SharedTerms:
    arrays: Arrays

    def signatures(self, lang: str, counts: TermCounts) -> Signatures:
        """All zeros if the model has no shared terms."""
        found = np.zeros(counts.matrix.shape[0], SIGNATURE)
        start = 0
        for name, kind in _KINDS.items():
            if len(vocabulary := self.arrays.get(f"shared.{name}.{lang}.vocabulary", ())):
                prefix, slots = f"shared.{name}.{lang}", slice(start, start + kind.slots)
                hashes, of_terms = _weighted(
                    kind.features(counts.terms), np.asarray(vocabulary), self.arrays[f"{prefix}.weights"]
                )
                for rows in slices(len(found), 16_384):
                    columns, weights = _strongest(damped(counts.matrix[rows]) @ of_terms, kind.slots)
                    lengths = np.sqrt(np.square(weights).sum(axis=1, keepdims=True) + self.arrays[f"{prefix}.floor"])
                    # A sign from the hash makes chance collisions cancel instead of adding up.
                    signs = np.where(hashes[columns] & np.uint64(_IDS), -1, 1)
                    found["ids"][rows, slots] = np.where(weights > 0, hashes[columns] % np.uint64(_IDS), 0)
                    found["weights"][rows, slots] = signs * weights * kind.weight**0.5 / (lengths + 1e-9)
            start += kind.slots
        return found


def sketches(signatures: Signatures) -> Floats:
    cells = np.arange(len(signatures))[:, None] * SKETCH_DIMENSIONS + signatures["ids"] % SKETCH_DIMENSIONS
    sums = np.bincount(cells.ravel(), signatures["weights"].ravel(), len(signatures) * SKETCH_DIMENSIONS)
    return sums.astype(np.float32).reshape(-1, SKETCH_DIMENSIONS)


def sketch_errors(queries: Signatures, candidates: Signatures) -> Floats:
    """The exact product of each query with each of its candidates, less that of their sketches."""
    errors = np.empty(candidates.shape, np.float32)
    table = np.empty(_IDS, np.float32)
    ids, weights = candidates["ids"], candidates["weights"].astype(np.float32)
    own_ids, own_weights = queries["ids"].astype(np.intp), queries["weights"].astype(np.float32)
    for row, sketch in enumerate(-sketches(queries)):
        table.reshape(-1, SKETCH_DIMENSIONS)[:] = sketch
        np.add.at(table, own_ids[row], own_weights[row])
        errors[row] = np.vecdot(table.take(ids[row]), weights[row])
    return errors


def _weighted(features: Features, vocabulary: Hashes, weights: Floats) -> tuple[Hashes, csr_array]:
    places = look_up(vocabulary, features.hashes)
    used = np.union1d(places[places >= 0], [0])
    matrix = features.matrix(vocabulary[used])
    return vocabulary[used], with_values(matrix, matrix.data * weights[used][matrix.indices])


def _strongest(matrix: csr_array, slots: int) -> tuple[NDArray[np.int64], Floats]:
    """The columns and values of each row's largest entries, padded with zeros."""
    # One sort of packed keys: the row, then the value in falling order, then the column.
    rows = row_numbers(matrix).astype(np.int64)
    values = matrix.data.astype(np.float16).view(np.uint16)
    keys = np.sort(rows << 40 | (~values).astype(np.int64) << 24 | matrix.indices)
    ranks = np.arange(len(keys)) - matrix.indptr[rows]
    kept = ranks < slots
    columns, weights = np.zeros((matrix.shape[0], slots), np.int64), np.zeros((matrix.shape[0], slots), np.float32)
    columns[rows[kept], ranks[kept]] = keys[kept] & (1 << 24) - 1
    weights[rows[kept], ranks[kept]] = (~(keys[kept] >> 24).astype(np.uint16)).view(np.float16)
    return columns, weights
