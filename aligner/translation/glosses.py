"""A document's likely words in the reader's language, as a text that any search engine can index."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from aligner.arrays import Floats, Ints
from aligner.spelling import inflectable, romanized
from pseudoalign_types import PAIR_MARK, TermCounts, spelled

from .matcher import Matcher
from .postings import Dictionary, posting_weights
from .table import Table
from .usage import Usage

# Tuned on lanka-hiru.
_LEAST_WEIGHT = 0.1
_MOST_WORDS, _MOST_UNTRANSLATED, _MOST_REPEATS = 100, 20, 8
_TRANSLATED = 0.5
_MOST_TERMS = 1 << 20


class Glosser:
    """It remembers the terms that it has met, since finding names by their sound is the slow part."""

    def __init__(self, reader: Usage, documents: Usage, table: Table | None) -> None:
        self._matcher, self._documents = Matcher(reader.words, reader, documents, table), documents
        self._paradigms = reader.paradigms
        self._forget()

    def glosses(self, counts: TermCounts) -> list[str]:
        """The most telling words first, in all their forms, each repeated as far as it is likely and prominent."""
        rows, weights = self._rows_of(counts.terms), posting_weights(counts)
        expected, words = csr_array(weights @ self._meanings[rows]), self._paradigms
        expected.data = expected.data.round(3)
        expected.data[expected.data < _LEAST_WEIGHT] = 0
        expected.eliminate_zeros()
        expected.sort_indices()
        names = [self._names[row] for row in rows]
        named = np.flatnonzero(list(map(bool, names)))
        named = named[np.argsort([names[term] for term in named], kind="stable")]
        untranslated = weights[:, named].sorted_indices()
        telling = expected.data / np.sqrt(self._matcher.background[expected.indices])
        parts = zip(
            _listed(expected, telling, words, _MOST_WORDS),
            _listed(untranslated, untranslated.data, [names[term] for term in named], _MOST_UNTRANSLATED),
            strict=True,
        )
        return [" ".join(filter(None, texts)) for texts in parts]

    def _forget(self) -> None:
        self._rows: dict[str, int] = {}
        self._names: list[str] = []
        self._meanings = csr_array((0, len(self._matcher.words)), dtype=np.float32)

    def _rows_of(self, terms: Sequence[str]) -> Ints:
        if len(self._rows) > _MOST_TERMS:
            self._forget()
        if new := [term for term in terms if term not in self._rows]:
            meanings = self._matcher.weights(Dictionary.of(new, self._documents.lang)).likely.T.tocsr()
            translated = meanings.sum(axis=1) >= _TRANSLATED
            seen = self._documents.frequencies(new) > 0
            self._names += map(untranslated, new, translated, seen)
            self._rows |= zip(new, range(len(self._rows), len(self._names)), strict=True)
            self._meanings = vstack([self._meanings, meanings], format="csr")
        return np.array([self._rows[term] for term in terms], int)


def untranslated(term: str, translated: bool, seen: bool) -> str:
    """Numbers and Latin words pass as they are. A word that came after the model may be a name, and is romanised."""
    if translated or PAIR_MARK in term:
        return ""
    if term.isascii():
        return term
    return "".join(filter(str.isalnum, romanized(term))) if not seen and len(term) > 2 and inflectable(term) else ""


def _listed(weights: csr_array, telling: Floats, words: Sequence[str], most: int) -> list[str]:
    repeats, texts = np.minimum(_MOST_REPEATS, np.ceil(weights.data)).astype(int), []
    for start, end in pairwise(weights.indptr.tolist()):
        best = start + np.argsort(-telling[start:end], kind="stable")[:most]
        text = " ".join(map(words.__getitem__, np.repeat(weights.indices[best], repeats[best]).tolist()))
        texts.append(" ".join(map(spelled, text.split())) if PAIR_MARK in text else text)
    return texts
