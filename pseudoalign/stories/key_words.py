"""A few words in the reader's language for a story that has no article in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aligner.arrays import Bools, Floats, Ints, column_counts, sample_rows, scale_columns, slices
from aligner.documents.model import Model
from aligner.documents.space import Collection
from aligner.neighbours.top_k import best_columns, places
from aligner.saving import as_arrays, from_arrays
from aligner.topics.clusters import one_form_each, readable
from aligner.translation.matcher import Matcher
from aligner.translation.postings import Dictionary, posting_weights
from pseudoalign.embedding import Embedder
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import TermCounts, spelled

from .members import Members
from .table import KEY_WORDS

_SAMPLE = 8192
_VOCABULARY = 4096
_COMMON = 0.12
"""A word that stands in more of the documents than this says nothing of any."""
_WORDS = 6
_MEMBERS = 4
_UNSAID = 0.2
"""As if every word were said this much, so that vectors decide where translations are lacking."""
_AT_HOME = 0.2
"""A word that is much rarer in the reader's language than in the document's is only quoted in the former."""
_BLOCK = 2048


@dataclass(frozen=True)
class _Vocabularies:
    words: Mapping[str, NDArray[np.str_]]
    vectors: Mapping[str, Floats]
    """Words × the dimensions after the topic block."""
    topic_dimensions: int


def save_key_words(transaction: Transaction, model: Model, collections: Mapping[str, Collection]) -> None:
    words, vectors = {}, {}
    for lang, collection in collections.items():
        counts = collection.counts.rows(sample_rows(len(collection), _SAMPLE))
        frequencies = column_counts(counts.matrix)
        order = np.argsort(-frequencies, kind="stable")
        order = order[(frequencies[order] > 1) & (frequencies[order] <= max(_COMMON * counts.matrix.shape[0], 3))]
        terms = [term for column in order[: 2 * _VOCABULARY].tolist() if readable(term := counts.terms[column])]
        if terms := terms[:_VOCABULARY]:
            words[lang] = np.array(terms)
            vectors[lang] = model.embedding.terms(lang, terms).astype(np.float16)
    transaction.set_table(KEY_WORDS, as_arrays(_Vocabularies(words, vectors, model.embedding.topic_dimensions)))


def key_words(snapshot: Snapshot, members: Members, stories: Ints, lang: str) -> list[list[str]]:
    """For each of `stories`, given as rising places: the words that its documents likely say, and that lie near them.

    Translations alone bring words that are beside the point, and vectors alone those that are merely on the subject.
    """
    if not len(stories) or lang not in (words := snapshot.derived(_Words)).saved.words:
        return [[] for _ in stories]
    terms, vectors, lists = words.saved.words[lang].tolist(), words.saved.vectors[lang].astype(np.float32), []
    chosen, first = places(members.which, members.confidence) < _MEMBERS, words.saved.topic_dimensions
    for block in slices(len(stories), _BLOCK):
        some = stories[block]
        wanted = chosen & np.isin(members.which, some)
        meant, said = (np.zeros((len(some), width), np.float32) for width in vectors.shape[::-1])
        for number, shelf in enumerate(members.shelves):
            if shelf.vectors is not None and len(own := np.flatnonzero(wanted & (members.langs == number))):
                rows, owners = members.rows[own], (np.searchsorted(some, members.which[own]), np.arange(len(own)))
                by_story = csr_array((np.ones(len(own), np.float32), owners), (len(some), len(own)))
                meant += by_story @ shelf.vectors[rows][:, first : first + vectors.shape[1]]
                said += (by_story @ words.likely(lang, shelf.lang, shelf.counts(rows))).toarray()
        columns, scores = best_columns(meant @ vectors.T * np.sqrt(said + _UNSAID), 2 * _WORDS)
        lists += [row[score > 0].tolist() for row, score in zip(columns, scores, strict=True)]
    return [one_form_each(spelled(terms[column]) for column in columns)[:_WORDS] for columns in lists]


class _Words:
    """Each language's key words, and the means to find them in the others."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.saved = from_arrays(_Vocabularies, snapshot.verified_table(KEY_WORDS))
        self._model = Embedder(snapshot.require_model()).model
        self._matchers: dict[tuple[str, str], tuple[Matcher, Bools]] = {}

    def likely(self, reader: str, lang: str, counts: TermCounts) -> csr_array:
        """Documents in `lang` × the reader's key words: how much each says it."""
        if (reader, lang) not in self._matchers:
            words, usages = self.saved.words[reader].tolist(), [self._model.usage[each] for each in (reader, lang)]
            here, there = (usage.frequencies(words) / usage.total for usage in usages)
            matcher = Matcher(words, usages[0], usages[1], self._model.tables.get((reader, lang)))
            self._matchers[reader, lang] = matcher, here > _AT_HOME * there
        matcher, at_home = self._matchers[reader, lang]
        weights = matcher.weights(Dictionary.of(counts.terms, lang)).clear
        return scale_columns(csr_array(posting_weights(counts) @ weights.T), at_home.astype(np.float32))
