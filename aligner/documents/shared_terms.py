"""Exact evidence: terms that languages write alike, names that sound alike, and the concepts of a learnt lexicon.

Each text keeps its strongest shared features as a *signature*. A short *sketch* of the signature goes into the
vector, so that plain kNN sees it, and reranking replaces the sketches' noisy product with the exact one.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, row_numbers, scale_columns, slices
from pseudoalign_types import TermCounts

from .features import Features, damped, skeletons, stems, whole_terms
from .space import Arrays
from .vocabulary import Hashes

SKETCH_DIMENSIONS = 256
_IDS = 1 << 16


class _Kind(NamedTuple):
    features: Callable[[Sequence[str]], Features]
    slots: slice
    weight: float
    floor: float
    """Times the usual squared length, added to each text's. One shared term would otherwise make a perfect match."""


KINDS = {
    "terms": _Kind(whole_terms, slice(0, 32), 0.4, 2.0),
    "sounds": _Kind(skeletons, slice(32, 48), 0.3, 2.0),
    "concepts": _Kind(stems, slice(48, 128), 0.7, 0.5),
}
SLOTS = 128
SIGNATURE = np.dtype([("ids", np.uint16, SLOTS), ("weights", np.float16, SLOTS)])

type Signatures = NDArray[Any]
"""Records with the fields of SIGNATURE."""


class Weights(NamedTuple):
    """One kind of feature in one language."""

    vocabulary: Hashes
    weights: Floats
    codes: Hashes
    """Equal for features that mean the same in any two languages."""


def shared_arrays(name: str, lang: str, weights: Weights, sample: csr_array) -> dict[str, NDArray[Any]]:
    """`sample` is some documents × the vocabulary."""
    kind = KINDS[name]
    squares = np.square(strongest(scale_columns(sample, weights.weights), kind.slots.stop - kind.slots.start)[1])
    parts = {**weights._asdict(), "floor": np.array(kind.floor * squares.sum(axis=1).mean(), np.float32)}
    return {f"shared.{name}.{lang}.{part}": array for part, array in parts.items()}


def fit_spelt_alike(samples: Mapping[str, TermCounts]) -> dict[str, NDArray[Any]]:
    """Weigh each term and sound by its rarity, and by how alike its frequency is in the language and in the others."""
    arrays: dict[str, NDArray[Any]] = {}
    for name in ("terms", "sounds"):
        features = {lang: KINDS[name].features(counts.terms) for lang, counts in samples.items()}
        vocabulary = np.unique(np.concatenate([found.hashes for found in features.values()]))
        counted = {lang: damped(samples[lang].matrix) @ found.matrix(vocabulary) for lang, found in features.items()}
        shares = np.stack([column_counts(m) / (m.shape[0] + 1) for m in counted.values()], dtype=np.float32)
        second, first = np.sort(shares, axis=0)[-2:]
        for lang, own in zip(samples, shares, strict=True):
            kept = np.flatnonzero((own > 0) & (second > 0))
            low, high = np.sort([own[kept], np.where(own == first, second, first)[kept]], axis=0)
            weights = Weights(vocabulary[kept], np.sqrt(low / high) * -np.log(high), vocabulary[kept])
            arrays |= shared_arrays(name, lang, weights, counted[lang][:, kept])
    return arrays


def sign(signatures: Signatures, arrays: Arrays, lang: str, counts: TermCounts, names: Iterable[str] = KINDS) -> None:
    """Fill in the slots of the named kinds: with zeros, if the model has no such features."""
    for name in names:
        kind, prefix = KINDS[name], f"shared.{name}.{lang}"
        ids, weights = signatures["ids"][:, kind.slots], signatures["weights"][:, kind.slots]
        ids[:] = weights[:] = 0
        if not len(arrays.get(f"{prefix}.vocabulary", ())):
            continue
        known = Weights(*(arrays[f"{prefix}.{part}"] for part in Weights._fields))
        of_terms = scale_columns(kind.features(counts.terms).matrix(known.vocabulary), known.weights)
        for rows in slices(len(signatures), 16_384):
            columns, values = strongest(damped(counts.matrix[rows]) @ of_terms, ids.shape[1])
            lengths = np.sqrt(np.square(values).sum(axis=1, keepdims=True) + arrays[f"{prefix}.floor"]) + 1e-9
            codes = np.where(values > 0, known.codes[columns], 0)
            ids[rows] = codes % np.uint64(_IDS)
            # A sign from the hash makes chance collisions cancel instead of adding up.
            weights[rows] = np.where(codes & np.uint64(_IDS), -1, 1) * values * kind.weight**0.5 / lengths


def weaken_common(a: Signatures, b: Signatures, pairs: Ints, codes: Hashes, factors: Floats) -> None:
    """Where both rows of a pair hold the concept `codes[i]`, multiply its weight in both by `factors[i]`."""
    slots, table = KINDS["concepts"].slots, np.ones(_IDS, np.float32)
    table[codes % np.uint64(_IDS)] = factors
    for block in slices(len(pairs), 4096):
        rows_a, rows_b = pairs[block].T
        same = a["ids"][rows_a, slots, None] == b["ids"][rows_b, None, slots]
        for side, rows, common in ((a, rows_a, same.any(axis=2)), (b, rows_b, same.any(axis=1))):
            side["weights"][rows, slots] *= np.where(common, table[side["ids"][rows, slots]], 1)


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


def agreement(a: Signatures, b: Signatures, name: str) -> Floats:
    """For each row, what the two have in common of one kind of feature, less what only one of them has."""
    slots = KINDS[name].slots
    balance = np.empty(len(a), np.float32)
    for rows in slices(len(a), 1024):
        (ids_a, ids_b), (of_a, of_b) = ([each[part][rows, slots] for each in (a, b)] for part in ("ids", "weights"))
        of_a, of_b = of_a.astype(np.float32), of_b.astype(np.float32)
        row, at_a, at_b = np.unravel_index(
            np.flatnonzero((ids_a[:, :, None] == ids_b[:, None, :]) & (of_a != 0)[:, :, None]),
            (*of_a.shape, of_b.shape[1]),
        )
        common = np.bincount(row, of_a[row, at_a] * of_b[row, at_b], len(of_a))
        squares = (np.vecdot(of_a, of_a) + np.vecdot(of_b, of_b)) / 2
        balance[rows] = (common - squares / 2) / (squares + 0.02)
    return balance


def strongest(matrix: csr_array, slots: int) -> tuple[NDArray[np.int64], Floats]:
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
