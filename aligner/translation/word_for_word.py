"""The likeliest word of the reader's language for each word of a text."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import with_values
from aligner.words.corpus import starts_of
from pseudoalign_types import PAIR_MARK, spelled

from .glosses import untranslated
from .matcher import EXACT, Matcher
from .postings import Dictionary
from .table import Table
from .usage import Usage

_LEAST, _SURE = 0.1, 0.25
_SAME_SPELLING = 0.3
"""A word that is written like one of the reader's is a name, or a false friend if a translation is likelier."""
_AT_HOME = 0.2
"""One that is much rarer in the reader's language is only quoted there."""
_COMMON, _LEAST_COMMON = 0.004, 0.4
"""Words such as "the" stand beside everything, so every particle and verb ending seems to mean them a little."""
_USUAL = 0.06
"""Words that start alike share their translations, and the usual one is to win: "state" before "statehood"."""
_RARE, _LEAST_VOWELS = 12, 0.35
_CHARACTER_WORTH, _PAIR_WORTH = 0.3, 2.2
"""A pair of characters says more than one of them does, but is learnt with half their weight."""
_MOST_MET = 200_000

type Word = tuple[str, ...]
"""Its index terms: one or, in a script without spaces, its characters and their pairs."""


class Meaning(NamedTuple):
    word: str
    kind: Literal["sure", "guess", "untranslated"]


GAP = Meaning("…", "untranslated")


class WordForWord:
    """It remembers the words that it has met, since finding names by their sound is slow."""

    def __init__(self, reader: Usage, documents: Usage, table: Table | None) -> None:
        self._reader, self._documents = reader, documents
        self._matcher = Matcher(reader.words, reader, documents, table)
        self._quotes_reader = _in_latin_letters(reader) and not _in_latin_letters(documents)
        self._worth = np.array([_PAIR_WORTH if PAIR_MARK in word else 1 for word in reader.words])
        frequencies = reader.frequencies(reader.words)
        self._least = np.where(frequencies > _COMMON * reader.total, _LEAST_COMMON, _LEAST)
        self._preference = frequencies**_USUAL
        self._met: dict[Word, Meaning | None] = {}

    def meanings(self, words: Sequence[Word]) -> list[Meaning | None]:
        """A very common word with no translation has none worth showing. A rare one may be a name, and is spelt out."""
        met = self._met = self._met if len(self._met) < _MOST_MET else {}
        if new := [word for word in dict.fromkeys(words) if word not in met]:
            met.update(zip(new, self._meanings(new), strict=True))
        return [met[word] for word in words]

    def _meanings(self, words: Sequence[Word]) -> list[Meaning | None]:
        frequencies = self._documents.frequencies([word[0] for word in words]).tolist()
        likely, meanings = self._likely(words), list[Meaning | None]()
        best = with_values(likely, likely.data * self._preference[likely.indices]).argmax(axis=1)
        strengths = likely[np.arange(len(words)), best].tolist()
        for terms, frequency, word, strength in zip(words, frequencies, best, strengths, strict=True):
            if terms[0][0].isdigit() or (self._quotes_reader and terms[0].isascii()):
                meanings.append(Meaning(terms[0], "sure"))
            elif strength:
                meanings.append(Meaning(spelled(self._matcher.words[word]), "sure" if strength >= _SURE else "guess"))
            elif frequency > _COMMON * self._documents.total and len(terms) == 1:
                meanings.append(None)
            else:
                name = untranslated(terms[0], translated=False, seen=frequency > _RARE)
                can_be_read = terms[0].isascii() or sum(map(name.count, "aeiou")) >= _LEAST_VOWELS * len(name)
                meanings.append(Meaning(name, "untranslated") if name and can_be_read else GAP)
        return meanings

    def _likely(self, words: Sequence[Word]) -> csr_array:
        """These words × the reader's."""
        columns = {term: at for at, term in enumerate(dict.fromkeys(term for word in words for term in word))}
        weights = self._matcher.weights(Dictionary.of(list(columns), self._documents.lang)).clear
        there, here = (usage.frequencies(list(columns)) / usage.total for usage in (self._documents, self._reader))
        alike = np.where(here > _AT_HOME * there, _SAME_SPELLING, 0)[weights.indices]
        weights = with_values(weights, np.where(weights.data < EXACT, weights.data, alike))
        shares = [share for word in words for share in _shares(word)]
        places = [columns[term] for word in words for term in word]
        starts = starts_of(np.array(list(map(len, words))))
        likely = csr_array(csr_array((shares, places, starts), shape=(len(words), len(columns))) @ weights.T)
        values = likely.data * self._worth[likely.indices]
        return with_values(likely, values * (values >= self._least[likely.indices])).sorted_indices()


def _in_latin_letters(usage: Usage) -> bool:
    commonest = usage.words[:200]
    return 2 * sum(word[0].isascii() for word in commonest) > len(commonest)


def _shares(terms: Word) -> list[float]:
    worth = [1 if PAIR_MARK in term else _CHARACTER_WORTH for term in terms]
    return [each / sum(worth) for each in worth]
