"""Learning the tables of two languages from texts that say the same, or part of the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from aligner.arrays import Floats, Ints
from aligner.hashes import Hashes
from aligner.parallel import in_parallel
from aligner.sentences.links import link_words
from aligner.spelling import stem
from aligner.words.corpus import Corpus, runs, starts_of
from pseudoalign_types import PAIR_MARK, TermCounts

from .keys import STEM, WHOLE, Keys, Totals, keys_of
from .postings import posting_weights
from .sounds import Sounds
from .table import Table

# Tuned on lanka-hiru and debian-descriptions.
LONGEST = 200
"""The geometric mean of the tokens read of two texts. What they share is mostly at their start."""
_LINK_LETTERS = (6, 4)
_LEVELS = ((STEM, 6), (5, 4), (STEM, 3))
"""Of the reader's word and the document's term. Short starts cover the inflections that no pair showed."""
_LEAST_LINK, _LEAST_PROBABILITY, _LEAST_SHARE = 0.02, 0.002, 0.01
_ALIKE = 1.0

type Terms = Sequence[str]


class Example(NamedTuple):
    """Two texts as their index terms, and the probability that they belong together."""

    a: Terms
    b: Terms
    weight: float


class Side:
    """One language's half of the examples. In scripts without spaces a token is a character, and may start a pair."""

    def __init__(self, lang: str, texts: Sequence[Terms]) -> None:
        whole = Corpus.of(texts)
        self.keys, self.terms, found = Keys(whole.words, lang), whole.words, whole.tokens
        is_pair = np.array([PAIR_MARK in term for term in self.terms], bool)[found]
        at = np.flatnonzero(~is_pair)
        self.tokens, self.pairs = found[at], found[at + np.append(is_pair[1:], False)[at]]
        self.starts = np.searchsorted(at, whole.starts)

    def corpus(self, at: Ints, sizes: Ints, letters: int) -> Corpus:
        tokens = (self.pairs if letters == _LINK_LETTERS[0] else self.tokens)[at]
        return Corpus(tokens, starts_of(sizes), self.terms).respelled(stem(x, letters) for x in self.keys.stems)

    def spread(self, at: Ints) -> csr_array:
        """Tokens × terms: a character stands for itself, and by half for each pair that it is in."""
        parts = [(np.arange(len(at)), self.tokens[at], 1.0)]
        for start in (at, at - 1):
            paired = np.flatnonzero(self.pairs[start] != self.tokens[start])
            parts.append((paired, self.pairs[start][paired], 0.5))
        rows, columns, _ = zip(*parts, strict=True)
        values = np.concatenate([np.full(len(some), value, np.float32) for some, _, value in parts])
        return csr_array((values, (np.concatenate(rows), np.concatenate(columns))), shape=(len(at), len(self.terms)))


def key_weights(counts: TermCounts, lang: str) -> Totals:
    """How much each key that a table can hold weighs in these documents."""
    keys = keys_of(counts.terms, lang, [level for _, level in _LEVELS])
    return Totals.of(keys.ravel(), np.tile(posting_weights(counts).sum(axis=0), len(keys)))


def learn_tables(
    langs: tuple[str, str],
    examples: Sequence[Example],
    glossary: Sequence[Example],
    totals: tuple[Totals, Totals],
) -> tuple[Table, Table]:
    """For readers of the first language, and of the second. `totals` are the `key_weights` of all their documents."""
    a, b = Side(langs[0], [each.a for each in examples]), Side(langs[1], [each.b for each in examples])
    links = _count_links(a, b, np.array([example.weight for example in examples], np.float32))
    turned = [Example(entry.b, entry.a, entry.weight) for entry in glossary]
    return _table(a, b, links, glossary, totals[1]), _table(b, a, links.T.tocsr(), turned, totals[0])


def _count_links(a: Side, b: Side, weights: Floats) -> csr_array:
    """Terms of a × terms of b."""
    whole_a, whole_b = np.diff(a.starts), np.diff(b.starts)
    kept = np.minimum(1, LONGEST / np.sqrt(np.maximum(whole_a * whole_b, 1))) * (whole_a * whole_b > 0)
    sizes_a, sizes_b = (np.ceil(whole * kept).astype(int) for whole in (whole_a, whole_b))
    at_a, at_b = runs(a.starts[:-1], sizes_a), runs(b.starts[:-1], sizes_b)
    shape, shares = (len(at_a), len(at_b)), np.repeat(weights, sizes_a) / len(_LINK_LETTERS)

    def linked(letters: int) -> csr_array:
        texts = a.corpus(at_a, sizes_a[kept > 0], letters), b.corpus(at_b, sizes_b[kept > 0], letters)
        rows, columns, found = link_words(*texts, _alike(texts[0].words, texts[1].words), _LEAST_LINK**2)
        return csr_array((np.sqrt(found) * shares[rows], (rows, columns)), shape=shape)

    links = sum(in_parallel(linked, _LINK_LETTERS if len(at_a) else ()), csr_array(shape, dtype=np.float32))
    return csr_array(a.spread(at_a).T @ links @ b.spread(at_b))


def _alike(a: Terms, b: Terms) -> csr_array:
    """A head start for words that are written or sound the same."""
    rows, _, columns, strengths = Sounds.of(a).heard_in(Sounds.of(b))
    places = {word: place for place, word in enumerate(b)}
    same = np.array([(row, places[word]) for row, word in enumerate(a) if word in places], int).reshape(-1, 2)
    strong = strengths > 0.3
    cells = np.append(rows[strong], same[:, 0]), np.append(columns[strong], same[:, 1])
    return csr_array((_ALIKE * np.append(strengths[strong], np.ones(len(same))), cells), shape=(len(a), len(b)))


def _table(a: Side, b: Side, links: csr_array, glossary: Sequence[Example], totals: Totals) -> Table:
    entries, found = [_given(glossary, a.keys.lang, b.keys.lang)], links.tocoo()
    for word_level, term_level in _LEVELS:
        words, rows = np.unique(a.keys[word_level], return_inverse=True)
        terms, columns = np.unique(b.keys[term_level], return_inverse=True)
        sums = coo_array((found.data, (rows[found.row], columns[found.col])), shape=(len(words), len(terms)))
        sums = sums.tocsr().tocoo()
        probabilities = sums.data / (np.bincount(sums.col, sums.data) + 1)[sums.col]
        shares = sums.data / (np.bincount(sums.row, sums.data) + 0.5)[sums.row]
        kept = (probabilities > _LEAST_PROBABILITY) & (shares > _LEAST_SHARE)
        entries.append((words[sums.row[kept]], terms[sums.col[kept]], probabilities[kept] / len(_LEVELS)))
    words, terms, probabilities = map(np.concatenate, zip(*entries, strict=True))
    expected = Totals.of(words, probabilities * totals[terms])
    linked = Totals.of(b.keys[WHOLE], links.sum(axis=0))
    order = np.argsort(words, kind="stable")
    return Table(words[order], terms[order], probabilities[order].astype(np.float32), expected, linked)


def _given(glossary: Sequence[Example], lang_a: str, lang_b: str) -> tuple[Hashes, Hashes, Floats]:
    """The user's entries hold whatever was learnt. The words of a longer entry share its weight."""
    cells = []
    for entry in glossary:
        a, b = ([term for term in side if PAIR_MARK in term] or side for side in entry[:2])
        cells += [(word, term, entry.weight / max(len(a), len(b))) for word in a for term in b]
    words = keys_of([word for word, _, _ in cells], lang_a, [STEM])[0]
    terms = keys_of([term for _, term, _ in cells], lang_b, [STEM, 6])
    return np.tile(words, 2), terms.ravel(), np.tile([weight / 2 for _, _, weight in cells], 2)
