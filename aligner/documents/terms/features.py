"""What a term is made of: itself, and pieces of its spelling in its own script or in any."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, distinct, with_values
from aligner.hashes import Hashes, hash_terms, look_up
from aligner.parallel import sparse_dot
from aligner.spelling import folded_spelling
from pseudoalign_types import PAIR_MARK

_SUBWORDS = (4,)


class Features(NamedTuple):
    """Term `owners[i]` has feature `hashes[i]`."""

    owners: Ints
    hashes: Hashes
    terms: int

    def matrix(self, vocabulary: Hashes) -> csr_array:
        """Terms × `vocabulary`."""
        columns = look_up(vocabulary, self.hashes)
        known = columns >= 0
        places = self.owners[known].astype(np.int32), columns[known].astype(np.int32)
        return csr_array((np.ones(len(places[0]), np.float32), places), shape=(self.terms, len(vocabulary)))

    def own_matrix(self) -> tuple[Hashes, csr_array]:
        """The vocabulary of all these features, and the `matrix` for it."""
        vocabulary = distinct(self.hashes)
        return vocabulary, self.matrix(vocabulary)


def whole_terms(terms: Sequence[str]) -> Features:
    return Features(np.arange(len(terms)), hash_terms(terms), len(terms))


def subwords(terms: Sequence[str]) -> Features:
    """Each term and the 4-grams of each word, which stand in for a stemmer in any language."""
    words = np.flatnonzero([len(term) > 2 and PAIR_MARK not in term and term[0] > "9" for term in terms])
    spelt = "".join(f"<{terms[word]}>\n" for word in words.tolist())
    return _joined([whole_terms(terms)[:2], *(_grams(spelt, words, size) for size in _SUBWORDS)], len(terms))


def spellings(terms: Sequence[str]) -> Features:
    """What a term may have in common with one of another language: its folded spelling, whole and in 3- and 4-grams.

    A character of a script without spaces stands only for itself. A pair of them also has the n-grams of its sound.
    """
    spelt = folded_spelling(
        "".join(f"{t}\n" if PAIR_MARK in t else "\n" if len(t) == 1 and t > "9" else f"<{t}>\n" for t in terms)
    )
    lines, owners = spelt.split("\n"), np.arange(len(terms))
    whole = hash_terms([line if line[:1] == "<" else term for term, line in zip(terms, lines, strict=False)])
    return _joined([(owners, whole), *(_grams(spelt, owners, size) for size in (3, 4))], len(terms))


def idf(frequencies: Floats | Ints, documents: int, smoothing: float = 0.5) -> Floats:
    """Inverse document frequency, from how many of the `documents` hold each feature."""
    weights: Floats = np.log((documents + 1) / (frequencies + smoothing))
    return weights


def damped(counts: csr_array) -> csr_array:
    return with_values(counts, 1 + np.log(counts.data.astype(np.float32)))


def term_weights(prominence: csr_array) -> csr_array:
    return with_values(prominence, np.sqrt(prominence.data))


def text_vectors(prominence: csr_array, of_terms: csr_array, feature_vectors: NDArray[Any]) -> Floats:
    """The sum of each text's features' vectors, by way of its terms' vectors: those are several times fewer.

    The shapes are texts × terms, terms × features and features × d.
    """
    used = np.flatnonzero(column_counts(prominence))
    if len(used) < prominence.shape[1]:
        prominence, of_terms = prominence[:, used], of_terms[used]
    return sparse_dot(term_weights(prominence), sparse_dot(of_terms, feature_vectors))


def _joined(parts: list[tuple[Ints, Hashes]], terms: int) -> Features:
    owners, hashes = map(np.concatenate, zip(*parts, strict=True))
    return Features(owners, hashes, terms)


def _grams(lines: str, owners: Ints, size: int) -> tuple[Ints, Hashes]:
    """The n-grams within each line, which belongs to the owner of the same number."""
    characters = np.frombuffer(lines.encode("utf-32-le"), np.uint32)
    line_numbers = np.concatenate([[0], np.cumsum(characters == ord("\n"))])
    starts = np.flatnonzero(line_numbers[size:] == line_numbers[:-size])
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(size):
        hashes = (hashes ^ characters[starts + offset]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return owners[line_numbers[starts]], hashes
