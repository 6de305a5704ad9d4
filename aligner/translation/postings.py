"""An inverted index of some documents, whose terms are found by key and by sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, with_values
from aligner.hashes import Hashes
from aligner.parallel import numba_pays
from aligner.words.corpus import runs, starts_of
from pseudoalign_types import TermCounts

from .keys import STEM, WHOLE, keys_of, occurrences
from .sounds import Sounds

_LEVELS = (WHOLE, STEM, 3, 4, 6)
_PROMINENCE = 4
LENGTH_SLOPE = 0.75
_FEWEST_COMPILED = 10_000
_SAVED_SECONDS = 1e-8
"""By the compiled `sums`, for each posting."""


def posting_weights(counts: TermCounts) -> csr_array:
    """Texts × terms: a count, and more for the title and the start. Tuned on lanka-hiru."""
    weights = np.minimum(counts.matrix.data + _PROMINENCE * counts.prominence.data, 60_000)
    return with_values(counts.matrix, weights.astype(np.float16))


@dataclass(frozen=True)
class Dictionary:
    wholes: Hashes
    """By term."""
    keys: Hashes
    """Of every level, in order."""
    terms: Ints
    """The term of each key."""
    sounds: Sounds

    @classmethod
    def of(cls, terms: Sequence[str], lang: str) -> Self:
        keys = keys_of(terms, lang, _LEVELS)
        order = np.argsort(keys, axis=None)
        return cls(keys[0], keys.ravel()[order], (order % max(len(terms), 1)).astype(np.int32), Sounds.of(terms))

    def find(self, keys: Hashes) -> tuple[Ints, Ints]:
        """The place of a key, and a term that has it."""
        asked, places = occurrences(self.keys, keys)
        return asked, self.terms[places]


@dataclass(frozen=True)
class Postings:
    dictionary: Dictionary
    starts: Ints
    """Of each term's postings, and then their end."""
    documents: Ints
    weights: Floats
    lengths: Floats
    """The sum of each document's weights."""

    @classmethod
    def of(cls, counts: TermCounts, lang: str) -> Self:
        weights = posting_weights(counts)
        inverted = weights.tocsc()
        documents = inverted.indices.astype(np.min_scalar_type(weights.shape[0]))
        dictionary = Dictionary.of(counts.terms, lang)
        return cls(dictionary, inverted.indptr, documents, inverted.data.astype(np.float16), weights.sum(axis=1))

    @cached_property
    def shortness(self) -> Floats:
        """What each document's weights are multiplied by, lest the longest always win."""
        return np.where(self.lengths > 0, self.lengths, 1) ** np.float32(-LENGTH_SLOPE)

    def sums(self, weights: csr_array, rows: Ints) -> Floats:
        """These rows of `weights`, which has a column for each term, times the postings: rows × documents."""
        sizes = weights.indptr[rows + 1] - weights.indptr[rows]
        entries = runs(weights.indptr[rows], sizes)
        terms = weights.indices[entries]
        counts = self.starts[terms + 1] - self.starts[terms]
        if (read := int(counts.sum())) >= _FEWEST_COMPILED and numba_pays(_SAVED_SECONDS * read):
            from aligner.products import add_postings, half_values

            sums: Floats = np.zeros((len(rows), len(self.lengths)), np.float32)
            postings = self.starts, self.documents, self.weights.view(np.uint16)
            add_postings(
                weights.data[entries], terms.astype(np.int64), starts_of(sizes), *postings, half_values(), sums
            )
            return sums
        places = runs(self.starts[terms], counts)
        values = _widened(self.weights.take(places))
        values *= np.repeat(weights.data[entries], counts)
        documents = self.documents.take(places)
        if (documents >= len(self.lengths)).any():
            raise IndexError("damaged postings")  # SciPy would write past its array.
        parts = values, documents, starts_of(counts)[starts_of(sizes)]
        sums = csr_array(parts, shape=(len(rows), len(self.lengths))).toarray()
        return sums


def _widened(halves: Floats) -> Floats:
    """Float16 values, none negative, as float32. NumPy's own conversion takes several times as long."""
    values: Floats = np.left_shift(halves.view(np.uint16), 13, dtype=np.uint32).view(np.float32)
    values *= 2.0**112
    return values
