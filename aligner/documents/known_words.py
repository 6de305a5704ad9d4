"""The words that each language's documents use: enough to tell a query's language, and whether it can be answered."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Bools, Floats, column_counts, with_values
from pseudoalign_types import TermCounts

from .space import Arrays, Collection
from .vocabulary import hash_terms, known_counts, look_up

_MOST_WORDS = 1 << 20


def fit_known_words(collections: Mapping[str, Collection]) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for lang, collection in collections.items():
        frequencies, hashes = column_counts(collection.counts.matrix), hash_terms(collection.counts.terms)
        kept = np.argsort(-frequencies, kind="stable")[:_MOST_WORDS]
        kept = kept[np.argsort(hashes[kept])]
        arrays[f"words.{lang}.hashes"] = hashes[kept]
        arrays[f"words.{lang}.documents"] = np.array(len(collection))
        arrays[f"words.{lang}.shares"] = (frequencies[kept] / len(collection)).astype(np.float32)
    return arrays


def has_known_word(arrays: Arrays, lang: str, counts: TermCounts) -> Bools:
    known: Bools = np.diff(known_counts(arrays[f"words.{lang}.hashes"], counts).indptr) > 0
    return known


def word_shares(arrays: Arrays, lang: str, terms: Sequence[str]) -> Floats:
    """The share of the language's documents that hold each term."""
    places = look_up(arrays[f"words.{lang}.hashes"], hash_terms(terms))
    shares = np.zeros(len(terms), np.float32)
    shares[places >= 0] = arrays[f"words.{lang}.shares"][places[places >= 0]]
    return shares


def likeliest_languages(arrays: Arrays, languages: Sequence[str], counts: TermCounts) -> list[str]:
    present = with_values(counts.matrix, np.ones(counts.matrix.nnz))
    fits = [present @ np.log(word_shares(arrays, lang, counts.terms) + 1e-6) for lang in languages]
    return [languages[best] for best in np.argmax(fits, axis=0)]
