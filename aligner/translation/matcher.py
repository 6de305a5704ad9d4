"""A reader's words against the terms of documents in one language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, row_numbers, with_values
from aligner.spelling import stemmer_for

from .keys import STEM, WHOLE, keys_of, occurrences, stems
from .postings import Dictionary, Postings
from .sounds import Sounds
from .table import READER_LEVELS, Table
from .usage import Usage

EXACT = 1.0
_MOST_INEXACT = 0.99
_INFLECTED = 0.7
# Tuned on lanka-hiru.
_SOUND, _CLEAR_SOUND = 0.5, 0.4
_LINKS_TO_HALVE_SOUND = 2
_UNSEEN = 12
_LENGTH_SLOPE = 0.75


class Weights(NamedTuple):
    """Words × terms: the probability that the term stands for the word. Only the word itself has `EXACT`."""

    likely: csr_array
    clear: csr_array
    """Without the faint likenesses of sound and spelling, which help to rank, but often come by chance."""


class Matcher:
    """All that it says of a document depends on that document alone, so every store ranks alike."""

    def __init__(self, words: Sequence[str], reader: Usage, documents: Usage, table: Table | None) -> None:
        self.words, self.translates = words, reader.lang != documents.lang
        self._table, self._mean_length = table, documents.mean_length
        wholes, own_stems = keys_of(words, documents.lang, [WHOLE, STEM])
        numbers, frequencies = np.arange(len(words)), reader.frequencies(words)
        self._wholes, expected = wholes, documents.stems[own_stems]
        if table:
            keys = keys_of(words, reader.lang, READER_LEVELS).ravel()
            asked, places = occurrences(table.words, keys)
            self._keys = asked % max(len(words), 1), table.terms[places], table.probabilities[places]
            # That an unknown word starts like a known one says little, where a stemmer would have known an inflection.
            self._is_clear = (asked < len(words)) | (frequencies[self._keys[0]] > 0) | (not stemmer_for(reader.lang))
            expected += table.expected[keys].reshape(len(READER_LEVELS), -1).sum(axis=0)
        else:
            self._keys = numbers, own_stems, np.full(len(words), _INFLECTED * (not self.translates), np.float32)
            self._is_clear = np.ones(len(words), bool)
        # In its own language, a word that is known means itself.
        heard = [word if self.translates or not known else "" for word, known in zip(words, frequencies, strict=True)]
        self._sounds = Sounds.of(heard, stems(heard, reader.lang))
        self.background = ((expected + _UNSEEN) / documents.total + (frequencies + _UNSEEN) / reader.total) / 2
        """Each word's share of any text."""

    def weights(self, dictionary: Dictionary) -> Weights:

        def matrix(values: Floats, words: Ints, terms: Ints) -> csr_array:
            shape = len(self.words), len(dictionary.wholes)
            return csr_array((values.astype(np.float32), (words, terms)), shape=shape)

        listed, keys, probabilities = self._keys
        entries, translations = dictionary.find(keys)
        words, terms, strengths = self._sounds.heard_in(dictionary.sounds)
        if self._table:  # A term that is known to mean something is seldom a name.
            strengths /= 1 + self._table.linked[dictionary.wholes[terms]] / _LINKS_TO_HALVE_SOUND
        order = np.argsort(-strengths, kind="stable")
        best = order[np.unique(words[order].astype(np.int64) << 32 | terms[order], return_index=True)[1]]
        same = dictionary.find(self._wholes)

        def joined(learnt: Bools | slice, heard: Ints) -> csr_array:
            inexact = matrix(probabilities[entries[learnt]], listed[entries[learnt]], translations[learnt])
            inexact += matrix(_SOUND * strengths[heard], words[heard], terms[heard])
            return csr_array(inexact.minimum(_MOST_INEXACT).maximum(matrix(np.full(len(same[0]), EXACT), *same)))

        return Weights(
            joined(slice(None), best), joined(self._is_clear[entries], best[strengths[best] >= _CLEAR_SOUND])
        )

    def scores(self, weights: csr_array, words: Ints, postings: Postings) -> csr_array:
        """These words × documents: the log of how much more often than usual a document says the word."""
        expected = expected_weights(weights[words], postings)
        lengths = postings.lengths[expected.indices] ** _LENGTH_SLOPE * self._mean_length ** (1 - _LENGTH_SLOPE)
        return with_values(expected, np.log1p(expected.data / lengths / self.background[words][row_numbers(expected)]))


def expected_weights(weights: csr_array, postings: Postings) -> csr_array:
    """Words × documents, from words × terms. It reads only the postings of those terms."""
    terms, columns = np.unique(weights.indices, return_inverse=True)
    narrow = csr_array((weights.data, columns, weights.indptr), shape=(weights.shape[0], len(terms)))
    return csr_array(narrow @ postings.read(terms))
