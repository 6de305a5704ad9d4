"""What a term is made of: itself, pieces of its spelling, and its sound in any script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, column_counts, with_values
from aligner.parallel import sparse_dot
from aligner.spelling import consonants, stem
from pseudoalign_types import PAIR_MARK

from .vocabulary import Hashes, hash_terms, look_up

_STEM_LETTERS = 5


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
        vocabulary = np.unique(self.hashes)
        return vocabulary, self.matrix(vocabulary)


def whole_terms(terms: Sequence[str]) -> Features:
    return Features(np.arange(len(terms)), hash_terms(terms), len(terms))


def stems(terms: Sequence[str]) -> Features:
    """The first five letters of each word."""
    return whole_terms([stem(term, _STEM_LETTERS) for term in terms])


def subwords(terms: Sequence[str]) -> Features:
    """Each term and the 3- and 4-grams of each word, which stand in for a stemmer in any language."""
    words = np.flatnonzero(_are_words(terms))
    spelt = "".join(f"<{terms[word]}>\n" for word in words.tolist())
    parts = [whole_terms(terms)[:2], *(_grams(spelt, words, size) for size in (3, 4))]
    owners, hashes = map(np.concatenate, zip(*parts, strict=True))
    return Features(owners, hashes, len(terms))


def skeletons(terms: Sequence[str]) -> Features:
    """The 4-grams of each word's romanised consonants, which a name keeps from one script to another."""
    words = np.flatnonzero(_are_words(terms))
    spelt = "".join(f"<{terms[word]}>\n" for word in words.tolist())
    return Features(*_grams(consonants(spelt), words, 4), len(terms))


def idf(frequencies: Floats | Ints, documents: int, smoothing: float = 0.5) -> Floats:
    """Inverse document frequency, from how many of the `documents` hold each feature."""
    weights: Floats = np.log((documents + 1) / (frequencies + smoothing))
    return weights


def damped(counts: csr_array) -> csr_array:
    return with_values(counts, 1 + np.log(counts.data.astype(np.float32)))


def text_vectors(counts: csr_array, of_terms: csr_array, feature_vectors: Floats) -> Floats:
    """The sum of each text's features' vectors, by way of its terms' vectors: those are several times fewer.

    The shapes are texts × terms, terms × features and features × d.
    """
    used = np.flatnonzero(column_counts(counts))
    if len(used) < counts.shape[1]:
        counts, of_terms = counts[:, used], of_terms[used]
    return sparse_dot(damped(counts), sparse_dot(of_terms, feature_vectors))


def _are_words(terms: Sequence[str]) -> Bools:
    return np.fromiter((len(t) > 2 and PAIR_MARK not in t and t[0] > "9" for t in terms), np.bool_, len(terms))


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
