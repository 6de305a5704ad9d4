"""What languages share exactly: terms that are spelt alike, names that sound alike, and learnt concepts.

Each text keeps its strongest shared features as a *signature*. A short *sketch* of the signature goes into the
vector, so that plain kNN sees it, and reranking replaces the sketches' noisy product with the exact one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, scale_columns, slices
from aligner.neighbours.top_k import strongest
from pseudoalign_types import TermCounts

from .features import Features, damped, skeletons, stems, whole_terms
from .vocabulary import Hashes

SKETCH_DIMENSIONS = 256
_IDS = 1 << 16


class _Kind(NamedTuple):
    features: Callable[[Sequence[str]], Features]
    slots: slice
    weight: float
    floor: float
    """Times the usual squared length, added to each text's. One shared term would otherwise make a perfect match."""


# The weights and floors were tuned on lanka-hiru, libreoffice-help and kyoto.
KINDS = {
    "terms": _Kind(whole_terms, slice(0, 32), 0.4, 2.0),
    "sounds": _Kind(skeletons, slice(32, 48), 0.3, 2.0),
    "concepts": _Kind(stems, slice(48, 128), 0.7, 0.5),
}
SLOTS = 128
SIGNATURE = np.dtype([("ids", np.uint16, SLOTS), ("weights", np.float16, SLOTS)])

type Signatures = NDArray[Any]
"""Records with the fields of SIGNATURE."""


@dataclass(frozen=True)
class SharedFeatures:
    """One kind of feature in one language."""

    vocabulary: Hashes
    weights: Floats
    codes: Hashes
    """Equal for features that mean the same in any two languages."""
    floor: float

    @classmethod
    def of(cls, name: str, vocabulary: Hashes, weights: Floats, codes: Hashes, sample: csr_array) -> Self:
        """`sample` is some documents × the vocabulary."""
        kind = KINDS[name]
        squares = np.square(strongest(scale_columns(sample, weights), kind.slots.stop - kind.slots.start)[1])
        return cls(vocabulary, weights, codes, float(kind.floor * squares.sum(axis=1).mean()))


type Shared = Mapping[str, SharedFeatures]
"""One language's features, by the name of their kind."""


def fit_spelt_alike(samples: Mapping[str, TermCounts]) -> dict[str, dict[str, SharedFeatures]]:
    """Weigh each term and sound by its rarity, and by how alike its frequency is in the language and in the others."""
    shared: dict[str, dict[str, SharedFeatures]] = {lang: {} for lang in samples}
    for name in ("terms", "sounds"):
        features = {lang: KINDS[name].features(counts.terms) for lang, counts in samples.items()}
        vocabulary = np.unique(np.concatenate([found.hashes for found in features.values()]))
        counted = {lang: damped(samples[lang].matrix) @ found.matrix(vocabulary) for lang, found in features.items()}
        shares = np.stack([column_counts(m) / (m.shape[0] + 1) for m in counted.values()], dtype=np.float32)
        second, first = np.sort(shares, axis=0)[-2:]
        for lang, own in zip(samples, shares, strict=True):
            kept = np.flatnonzero((own > 0) & (second > 0))
            low, high = np.sort([own[kept], np.where(own == first, second, first)[kept]], axis=0)
            hashes, weights = vocabulary[kept], np.sqrt(low / high) * -np.log(high)
            shared[lang][name] = SharedFeatures.of(name, hashes, weights, hashes, counted[lang][:, kept])
    return shared


def sign(signatures: Signatures, shared: Shared, counts: TermCounts) -> None:
    """Fill in the slots of the kinds in `shared`."""
    for name, known in shared.items():
        kind = KINDS[name]
        ids, weights = signatures["ids"][:, kind.slots], signatures["weights"][:, kind.slots]
        ids[:] = weights[:] = 0
        if not len(known.vocabulary):
            continue
        of_terms = scale_columns(kind.features(counts.terms).matrix(known.vocabulary), known.weights)
        for rows in slices(len(signatures), 16_384):
            columns, values = strongest(damped(counts.matrix[rows]) @ of_terms, ids.shape[1])
            lengths = np.sqrt(np.square(values).sum(axis=1, keepdims=True) + known.floor) + 1e-9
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
