"""A reader's words against the terms of documents in one language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, with_values
from aligner.spelling import stemmer_for

from .keys import STEM, WHOLE, keys_of, occurrences, stems
from .postings import LENGTH_SLOPE, Dictionary, Postings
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


class Weights(NamedTuple):
    """Words × terms: the probability that the term stands for the word. Only the word itself has `EXACT`."""

    likely: csr_array
    clear: csr_array
    """Without the faint likenesses of sound and spelling, which help to rank, but often come by chance."""

    @classmethod
    def summed(cls, values: Floats, rows: Ints, terms: Ints, is_clear: Bools, shape: tuple[int, int]) -> "Weights":
        # As the two parts of complex numbers, both are summed with one sort.
        parts = np.column_stack([values, np.where(is_clear, values, 0)]).astype(np.float32, copy=False)
        both = csr_array((parts.view(np.complex64).ravel(), (rows, terms)), shape=shape)

        def capped(sums: Floats) -> csr_array:
            weights = with_values(both, np.where(np.isinf(sums), EXACT, np.minimum(sums, _MOST_INEXACT))).copy()
            weights.eliminate_zeros()
            return weights

        return cls(capped(both.data.real), capped(both.data.imag))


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

    def weights(self, *dictionaries: Dictionary) -> Weights:
        """For one dictionary below the other."""
        (words, keys, probabilities), count = self._keys, len(self.words)
        words, keys = np.append(words, np.arange(count)), np.append(keys, self._wholes)
        probabilities = np.append(probabilities, np.full(count, np.inf, np.float32))
        order = np.argsort(keys)  # Each search then starts where the last one ended.
        words, keys, probabilities = words[order], keys[order], probabilities[order]
        is_clear, found = np.append(self._is_clear, np.ones(count, bool))[order], [self._heard(dictionaries)]
        for number, dictionary in enumerate(dictionaries):
            entries, terms = dictionary.find(keys)
            found.append((probabilities[entries], words[entries] + number * count, terms, is_clear[entries]))
        values, rows, terms, is_clear = map(np.concatenate, zip(*found, strict=True))
        shape = len(dictionaries) * count, max(len(each.wholes) for each in dictionaries)
        return Weights.summed(values, rows, terms, is_clear, shape)

    def scores(self, weights: csr_array, rows: Ints, postings: Postings) -> Floats:
        """These rows of `weights` × documents: the log of how much more often than usual a document says the word."""
        ratios, usual = postings.sums(weights, rows), self.background[rows % len(self.words), None]
        ratios *= postings.shortness
        ratios *= (self._mean_length ** (LENGTH_SLOPE - 1) / usual).astype(np.float32)
        ratios += 1  # `log1p` takes several times as long.
        return np.log(ratios, out=ratios)

    def _heard(self, dictionaries: Sequence[Dictionary]) -> tuple[Floats, Ints, Ints, Bools]:
        """The values, rows and columns that sound adds to `weights`, and which of them are clear."""
        words, owners, terms, strengths = self._sounds.heard_in(*(each.sounds for each in dictionaries))
        if self._table:  # A term that is known to mean something is seldom a name.
            wholes = np.empty(len(terms), np.uint64)
            for number, dictionary in enumerate(dictionaries):
                wholes[owners == number] = dictionary.wholes[terms[owners == number]]
            strengths /= 1 + self._table.linked[wholes] / _LINKS_TO_HALVE_SOUND
        rows, order = words + owners * len(self.words), np.argsort(-strengths)
        best = order[np.unique(rows[order] << 32 | terms[order], return_index=True)[1]]
        return _SOUND * strengths[best], rows[best], terms[best], strengths[best] >= _CLEAR_SOUND
