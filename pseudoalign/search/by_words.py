"""The best documents for free text: by the words that they hold or translate, and by their vectors."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, row_numbers, slices, with_values
from aligner.documents.model import Model
from aligner.neighbours.top_k import Nearest, best_columns, merge
from aligner.translation.matcher import EXACT, Matcher, Weights, expected_weights
from aligner.words.corpus import starts_of
from pseudoalign_types import Filter

from .ranking import Ranked, best_of, depth_for
from .sources import Candidates, CandidateSource, Part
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
_QUERIES_AT_ONCE = 512
_CELLS_AT_ONCE = 1 << 22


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
        found = [each.best(k) for each in searched]
        rows = np.arange(block.start, block.stop)
        lost = {block.start + place: words for place, words in enumerate(asked.lost()) if words}
        yield best_of(rows, filter.langs, found, [each.cosines for each in found], k), lost


def matcher_for(model: Model, words: Sequence[str], lang: str, documents: str) -> Matcher:
    return Matcher(words, model.usage[lang], model.usage[documents], model.tables.get((lang, documents)))


class _Asked:
    """The words of some queries, with a correction for each that may be misspelt."""

    def __init__(self, model: Model, lang: str, queries: Sequence[Wording]) -> None:
        self.model, self.lang, self.queries = model, lang, queries
        typed = {word: None for query in queries for part in (query.words, *query.excluded) for word in part}
        short = {word: None for query in queries if len(query.words) < 100 for word in query.words}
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

    def readings(self, words: Sequence[str]) -> list[int]:
        return [self.places[each] for word in words for each in {word, self.corrections.get(word, word)}]

    def lost(self) -> Iterator[list[str]]:
        for query in self.queries:
            yield [
                word
                for word, *pairs in conditions(query.words, translated=True)
                if self._strongest[self.readings([word, *pairs])].max() < FOUND and not self.common[self.places[word]]
            ]


class _Searched:
    """The documents of one language."""

    def __init__(self, asked: _Asked, source: CandidateSource, vectors: Floats, filter: Filter, k: int) -> None:
        self._asked, model = asked, asked.model
        texts = [
            " ".join([query.text, *(asked.corrections.get(w, "") for w in query.words)]) for query in asked.queries
        ]
        self._near, self._parts = source.word_candidates(asked.lang, texts, vectors, filter, depth_for(k))
        self._matcher = matcher_for(model, asked.words, asked.lang, filter.langs[0])
        self._weights = [self._matcher.weights(part.postings.dictionary) for part in self._parts]
        self.strongest, self._likeliest = np.zeros((2, len(asked.words)), np.float32)
        for _, weights in self._weights:
            np.maximum.at(self.strongest, row_numbers(weights), weights.data)
            np.maximum.at(self._likeliest, row_numbers(weights), weights.data * (weights.data < EXACT))
        # Only the nearest have a cosine, so it counts from the last of them.
        cosines = np.where(vectors.any(axis=1)[:, None], self._near.cosines, -np.inf)
        floor = np.maximum(0, cosines[:, 99:100]) if cosines.shape[1] >= 100 else 0
        self._bonus = (_ENCODER_WEIGHT if model.encoder else _VECTOR_WEIGHT) * np.maximum(0, cosines - floor)
        self._is_near = np.isfinite(cosines)

    def best(self, k: int) -> Candidates:
        """In place of cosines, they have scores from 0 to 1."""
        count = len(self._asked.queries)
        found = [Nearest(np.zeros((count, 1), np.int64), np.full((count, 1), -np.inf, np.float32))]
        for part, weights in zip(self._parts, self._weights, strict=True):
            blocks = slices(count, max(1, _CELLS_AT_ONCE // len(part.postings.lengths))) if len(part.places) else ()
            if best := [best_columns(self._scores(block, part, weights), k) for block in blocks]:
                columns, scores = map(np.vstack, zip(*best, strict=True))
                found.append(Nearest(part.handles[columns], scores))
        handles, scores = merge(found, k)
        scores = np.divide(scores, scores + _HALF_SCORE, out=scores.copy(), where=np.isfinite(scores))
        return self._near._replace(cosines=scores, handles=handles)

    def _scores(self, block: slice, part: Part, weights: Weights) -> Floats:
        """Queries × the documents that pass the filter, with -inf for those that are no hit."""
        queries = self._asked.queries[block]
        chosen = [self._telling(self._asked.readings(query.words)) for query in queries]
        sizes = np.array(list(map(len, chosen)))
        words, columns = np.unique(np.array([word for some in chosen for word in some], int), return_inverse=True)
        shares = np.repeat(np.maximum(sizes, 1).astype(np.float32) ** -0.5, sizes)
        mixes = csr_array((shares, columns, starts_of(sizes)), shape=(len(queries), len(words)))
        scores: Floats = (mixes @ self._matcher.scores(weights.likely, words, part.postings)).toarray()[:, part.places]
        # Faint likenesses alone make no hit: any string of letters has some.
        meant = [self.strongest[some].max(initial=0) >= FOUND for some in chosen]
        is_hit, near = (scores > 0) & np.array(meant)[:, None], self._near.handles[block]
        places = np.minimum(np.searchsorted(part.handles, near), len(part.handles) - 1)
        rows, ranks = np.nonzero(self._is_near[block] & (part.handles[places] == near))
        scores[rows, places[rows, ranks]] += self._bonus[block][rows, ranks]
        is_hit[rows, places[rows, ranks]] = True
        for row, query in enumerate(queries):
            if query.required:
                is_hit[row] &= self._has([term for each in query.required for term in each], part, weights, FOUND)
            for phrase in query.excluded:
                is_hit[row] &= ~self._has(phrase, part, weights, _CLEAR)
        return np.where(is_hit, scores, np.float32(-np.inf))

    def _telling(self, words: list[int]) -> list[int]:
        """The commonest words have the longest postings and say least."""
        return sorted({word for word in words if not self._asked.common[word]} or set(words))

    def _has(self, phrase: Phrase, part: Part, weights: Weights, least: float) -> Bools:
        translated = self._matcher.translates
        needed = [self._asked.readings(terms) for terms in conditions(phrase, translated=translated)]
        if translated:
            needed = [words for words in needed if not self._asked.common[words[0]]] or needed
        has = np.ones(len(part.places), bool)
        for words in needed:
            own = weights.clear[words]
            bar = (
                np.maximum(least, _SHARE_OF_LIKELIEST * self._likeliest[words])[row_numbers(own)]
                if translated
                else EXACT
            )
            counted = with_values(own, own.data >= bar).copy()
            counted.eliminate_zeros()
            has &= expected_weights(counted, part.postings).sum(axis=0)[part.places] > 0
        return has
