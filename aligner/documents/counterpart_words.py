"""Short queries, matched word for word against a document's counterpart in the query's own language.

A few words place a query only roughly in the space. Where the candidates have counterparts, BM25 on those is exact.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, column_counts, row_numbers, with_values
from pseudoalign_types import TermCounts

from .features import stems
from .shared_terms import strongest
from .space import Arrays, Collection, Links, counts_of
from .vocabulary import Hashes, hash_terms, look_up

_MOST_PAIRS = 32_768
_STEMS = 64
_WEIGHT = 2.0
_K1, _B = 1.2, 0.75


def digests(counts: TermCounts) -> Hashes:
    """What tells a document again, wherever it is embedded: a hash of its bag of terms."""
    matrix = counts.matrix
    sums = np.cumulative_sum(
        hash_terms(counts.terms)[matrix.indices] * matrix.data.astype(np.uint64), include_initial=True
    )
    found: Hashes = np.diff(sums[matrix.indptr])
    return found


def fit_counterpart_words(collections: Mapping[str, Collection], links: Links) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for langs, pairs in links.items():
        if not len(pairs):
            continue
        sides = {
            lang: counts_of(collections[lang].counts, rows)
            for lang, rows in zip(langs, pairs[:_MOST_PAIRS].T, strict=True)
        }
        for asked, found in (langs, langs[::-1]):
            vocabulary, counts = _stem_counts(sides[asked])
            idf = np.log((counts.shape[0] + 1) / (column_counts(counts) + 0.5)).astype(np.float32)
            lengths = counts.sum(axis=1)[row_numbers(counts)] / (counts.sum() / counts.shape[0] + 1e-9)
            saturated = counts.data / (counts.data + _K1 * (1 - _B + _B * lengths))
            columns, weights = strongest(with_values(counts, saturated * idf[counts.indices]), _STEMS)
            known, rows = np.unique(digests(sides[found]), return_index=True)
            parts = {"digests": known, "vocabulary": vocabulary, "idf": idf}
            parts |= {"columns": columns[rows].astype(np.int32), "weights": weights[rows].astype(np.float16)}
            arrays |= {f"counterparts.{asked}.{found}.{part}": array for part, array in parts.items()}
    return arrays


def reorder(arrays: Arrays, langs: tuple[str, str], queries: TermCounts, candidates: Hashes, scores: Floats) -> None:
    """Share out anew the scores of the candidates that have a counterpart. The others lose nothing by having none."""
    prefix = f"counterparts.{langs[0]}.{langs[1]}"
    if not len(vocabulary := arrays.get(f"{prefix}.vocabulary", np.zeros(0, np.uint64))):
        return
    idf, columns, weights = (arrays[f"{prefix}.{part}"] for part in ("idf", "columns", "weights"))
    asked = queries.matrix @ stems(queries.terms).matrix(vocabulary)
    places = np.where(np.isfinite(scores), look_up(arrays[f"{prefix}.digests"], candidates), -1)
    for row, (own, place) in enumerate(zip(scores, places, strict=True)):
        words, having = asked.indices[asked.indptr[row] : asked.indptr[row + 1]], np.flatnonzero(place >= 0)
        bm25 = (np.isin(columns[place[having]], words) * weights[place[having]]).sum(axis=1, dtype=np.float32)
        order = np.argsort(-own[having] - _WEIGHT * bm25 / (idf[words].sum() + 1e-9), kind="stable")
        own[having[order]] = np.sort(own[having])[::-1]


def _stem_counts(counts: TermCounts) -> tuple[Hashes, csr_array]:
    features = stems(counts.terms)
    vocabulary = np.unique(features.hashes)
    return vocabulary, counts.matrix.astype(np.float32) @ features.matrix(vocabulary)
