"""The best documents for free text: by the words that they hold or translate, and by their vectors."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, row_numbers, slices, with_values
from aligner.documents.model import Model
from aligner.neighbours.top_k import Nearest, best_columns, merge, stacked
from aligner.parallel import in_parallel
from aligner.translation.matcher import EXACT, Matcher
from aligner.words.corpus import starts_of
from pseudoalign_types import Filter

from .ranking import LEAST_DEPTH, Ranked, Scored, best_of, depth_for
from .sources import CandidateSource
from .wording import Phrase, Wording, conditions

_log = logging.getLogger(__name__)

FOUND = 0.1
"""A term that stands for a word with less than this probability helps to rank, and does not count as the word."""
_CLEAR = 0.3
_SHARE_OF_LIKELIEST = 0.4
"""A term that only starts like a word's translation has a third of that translation's probability."""
FUNCTION_WORD = 0.5
"""A word in more than this share of a language's documents need have no counterpart in another language."""
_VECTOR_WEIGHT, _ENCODER_WEIGHT = 1.5, 6.0
_HALF_SCORE = 3
_LONGEST_CORRECTED = 100
_QUERIES_AT_ONCE = 512
_CELLS_AT_ONCE = 1 << 22
_WORD_CELLS_AT_ONCE = 1 << 20


def rank_by_words(
    source: CandidateSource, lang: str, queries: Sequence[Wording], vectors: Floats, filter: Filter, k: int
) -> Iterator[tuple[Ranked, dict[int, list[str]]]]:
    """A block of queries at a time: their hits, and the words of each that found nothing."""
    for block in slices(len(queries), _QUERIES_AT_ONCE):
        asked = _Asked(source.embedder.model, lang, queries[block])
        searched = [
            _Searched(asked, source, vectors[block], replace(filter, langs=(other,)), k) for other in filter.langs
        ]
        asked.settle(np.vstack([each.strongest for each in searched]).max(axis=0))
        lost = {block.start + place: words for place, words in enumerate(asked.lost()) if words}
        yield best_of(np.arange(block.start, block.stop), [each.best(k) for each in searched], k), lost


class _Asked:
    """The words of some queries, with a correction for each that may be misspelt."""

    def __init__(self, model: Model, lang: str, queries: Sequence[Wording]) -> None:
        self.model, self.lang, self.queries = model, lang, queries
        typed = {word: None for query in queries for part in (query.words, *query.excluded) for word in part}
        short = {word: None for query in queries if len(query.words) < _LONGEST_CORRECTED for word in query.words}
        self.corrections = {word: right for word in short if (right := model.usage[lang].correction(word))}
        self.words = list(typed | dict.fromkeys(self.corrections.values()))
        self.places = {word: place for place, word in enumerate(self.words)}
        self.common: Bools = model.words[lang].shares_of(self.words) > FUNCTION_WORD
        self._strongest: Floats = np.zeros(len(self.words))

    def settle(self, strongest: Floats) -> None:
        """Keep the corrections of those words that no document clearly has."""
        self._strongest = strongest
        self.corrections = {
            word: right
            for word, right in self.corrections.items()
            if strongest[self.places[word]] < _CLEAR and strongest[self.places[right]] >= FOUND
        }
        for word, right in self.corrections.items() if len(self.queries) == 1 else ():
            _log.info("Also searching for %r, which %r may stand for.", right, word)

    def texts(self) -> Iterator[str]:
        for query in self.queries:
            yield " ".join([query.text, *(self.corrections.get(word, "") for word in query.words)])

    def readings(self, words: Sequence[str]) -> list[int]:
        return [self.places[each] for word in words for each in {word, self.corrections.get(word, word)}]

    def telling(self, query: Wording) -> list[int]:
        """The commonest words have the longest postings and say least."""
        words = set(self.readings(query.words))
        return sorted({word for word in words if not self.common[word]} or words)

    def lost(self) -> Iterator[list[str]]:
        for query in self.queries:
            yield [
                word
                for word, *pairs in conditions(query.words, translated=True)
                if self._strongest[self.readings([word, *pairs])].max() < FOUND and not self.common[self.places[word]]
            ]


class _Mix(NamedTuple):
    """Some words, the queries that have any of them, and queries × words: how much each counts."""

    words: Ints
    askers: Ints
    shares: csr_array


def _mixes(chosen: Sequence[list[int]], size: int) -> list[_Mix]:
    """The words that are chosen of each query, `size` different ones at a time."""
    counts = np.array(list(map(len, chosen)))
    words, columns = np.unique(np.array([word for some in chosen for word in some], int), return_inverse=True)
    owners, mixes = np.repeat(np.arange(len(chosen)), counts), []
    for some in slices(len(words), size):
        inside = (columns >= some.start) & (columns < some.stop)
        askers, sizes = np.unique(owners[inside], return_counts=True)
        parts = counts[owners[inside]].astype(np.float32) ** -0.5, columns[inside] - some.start, starts_of(sizes)
        mixes.append(_Mix(words[some], askers, csr_array(parts, shape=(len(askers), some.stop - some.start))))
    return mixes


class _Searched:
    """The documents of one language."""

    def __init__(self, asked: _Asked, source: CandidateSource, vectors: Floats, filter: Filter, k: int) -> None:
        self._asked, self._lang, model = asked, filter.langs[0], asked.model
        find, self._parts, self._describe = source.word_candidates(
            asked.lang, asked.texts(), vectors, filter, depth_for(k)
        )
        # Matching words holds the interpreter lock, and scanning vectors does not.
        with ThreadPoolExecutor(1) as beside:
            near = beside.submit(find)
            self._matcher = Matcher(asked.words, *model.between(asked.lang, self._lang))
            self._weights = self._matcher.weights(*(part.postings.dictionary for part in self._parts))
        self._near, cosines = near.result()
        self.strongest = self._largest(self._weights.clear)
        # Only the nearest have a cosine, so it counts from the last of them.
        cosines = np.where(vectors.any(axis=1)[:, None], cosines, -np.inf)
        floor = np.maximum(0, cosines[:, LEAST_DEPTH - 1, None]) if cosines.shape[1] >= LEAST_DEPTH else 0
        self._bonus = (_ENCODER_WEIGHT if model.encoder else _VECTOR_WEIGHT) * np.maximum(0, cosines - floor)
        self._is_near = np.isfinite(cosines)

    def best(self, k: int) -> Scored:
        """With scores from 0 to 1."""
        largest = max(len(part.postings.lengths) for part in self._parts)
        searched, found = [number for number, part in enumerate(self._parts) if part.passing.any()], []
        for block in slices(len(self._asked.queries), max(1, _CELLS_AT_ONCE // largest)):
            chosen = list(map(self._asked.telling, self._asked.queries[block]))
            # Faint likenesses alone make no hit: any string of letters has some.
            meant = np.array([self.strongest[words].max(initial=0) >= FOUND for words in chosen])
            mixes = _mixes(chosen, max(1, _WORD_CELLS_AT_ONCE // largest))
            none = Nearest(np.zeros((len(chosen), 1), np.int64), np.full((len(chosen), 1), -np.inf, np.float32))
            found.append(merge([none, *in_parallel(partial(self._best_in, block, mixes, meant, k), searched)], k))
        handles, scores = stacked(found)
        scores = np.divide(scores, scores + _HALF_SCORE, out=scores.copy(), where=np.isfinite(scores))
        return Scored(self._lang, Nearest(handles, scores), self._describe)

    def _best_in(self, block: slice, mixes: Sequence[_Mix], meant: Bools, k: int, number: int) -> Nearest:
        """Of the part with this number."""
        (postings, live, passing, first), likely = self._parts[number], self._weights.likely
        scores = np.zeros((len(meant), len(postings.lengths)), np.float32)
        for words, askers, shares in mixes:
            scores[askers] += shares @ self._matcher.scores(likely, self._rows(number, words), postings)
        scores = scores[:, live]
        is_hit = (scores > 0) & meant[:, None]
        near = self._near[block] - first
        rows, ranks = np.nonzero(self._is_near[block] & (near >= 0) & (near < len(passing)))
        scores[rows, near[rows, ranks]] += self._bonus[block][rows, ranks]
        is_hit[rows, near[rows, ranks]] = True
        for row, query in enumerate(self._asked.queries[block]):
            if query.required:
                is_hit[row] &= self._has([term for each in query.required for term in each], number, self._found)
            for phrase in query.excluded:
                is_hit[row] &= ~self._has(phrase, number, self._clearly_found)
        columns, scores = best_columns(np.where(is_hit & passing, scores, np.float32(-np.inf)), k)
        return Nearest(first + columns, scores)

    def _has(self, phrase: Phrase, number: int, counted: csr_array) -> Bools:
        translated, (postings, live, passing, _) = self._matcher.translates, self._parts[number]
        needed = [self._asked.readings(terms) for terms in conditions(phrase, translated=translated)]
        if translated:
            needed = [words for words in needed if not self._asked.common[words[0]]] or needed
        has = np.ones(len(passing), bool)
        for words in needed:
            has &= postings.sums(counted, self._rows(number, np.array(words))).any(axis=0)[live]
        return has

    @cached_property
    def _found(self) -> csr_array:
        return self._counted(FOUND)

    @cached_property
    def _clearly_found(self) -> csr_array:
        return self._counted(_CLEAR)

    def _counted(self, least: float) -> csr_array:
        """The terms that count as each word, laid out as the weights are."""
        clear = self._weights.clear
        likeliest = self._largest(with_values(clear, clear.data * (clear.data < EXACT)))
        bars = np.maximum(least, _SHARE_OF_LIKELIEST * likeliest)[row_numbers(clear) % len(likeliest)]
        counted = with_values(clear, clear.data >= (bars if self._matcher.translates else EXACT)).copy()
        counted.eliminate_zeros()
        return counted

    def _rows(self, number: int, words: Ints) -> Ints:
        """Where the weights of some words stand for one part."""
        return words + number * len(self._asked.words)

    def _largest(self, weights: csr_array) -> Floats:
        """For each word, over all parts."""
        largest = np.zeros(weights.shape[0], np.float32)
        np.maximum.at(largest, row_numbers(weights), weights.data)
        of_words: Floats = largest.reshape(len(self._parts), -1).max(axis=0)
        return of_words
