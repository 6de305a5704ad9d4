"""A few words in the reader's language for a story that has no article in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, column_counts, sample_rows
from aligner.documents.model import Model
from aligner.documents.space import Collection
from aligner.neighbours.dense import nearest
from aligner.neighbours.top_k import places
from aligner.saving import as_arrays, from_arrays
from aligner.topics.clusters import one_form_each, readable
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import spelled

from .members import Members
from .table import KEY_WORDS

_SAMPLE = 8192
_VOCABULARY = 4096
_COMMON = 0.12
"""A word that stands in more of the documents than this says nothing of any."""
_WORDS = 6
_MEMBERS = 4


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
            words[lang] = np.array(list(map(spelled, terms)))
            vectors[lang] = model.embedding.terms(lang, terms).astype(np.float16)
    transaction.set_table(KEY_WORDS, as_arrays(_Vocabularies(words, vectors, model.embedding.topic_dimensions)))


def key_words(snapshot: Snapshot, members: Members, stories: Ints, lang: str) -> list[list[str]]:
    """For each of `stories`, given as rising places: the words whose vectors are nearest to those of its documents."""
    saved = from_arrays(_Vocabularies, snapshot.verified([snapshot.commit.tables[KEY_WORDS]]).tables[KEY_WORDS])
    if lang not in saved.words or not len(stories):
        return [[] for _ in stories]
    words, vectors = saved.words[lang].tolist(), saved.vectors[lang].astype(np.float32)
    first = saved.topic_dimensions
    chosen = np.isin(members.which, stories) & (places(members.which, members.confidence) < _MEMBERS)
    sums = np.zeros((len(stories), vectors.shape[1]), np.float32)
    for number, shelf in enumerate(members.shelves):
        own = np.flatnonzero(chosen & (members.langs == number))
        if shelf.vectors is not None and len(own):
            meanings = shelf.vectors[members.rows[own]][:, first : first + vectors.shape[1]]
            np.add.at(sums, np.searchsorted(stories, members.which[own]), meanings)
    rows, scores = nearest(sums, vectors, 2 * _WORDS)
    lists = (row[score > 0].tolist() for row, score in zip(rows, scores, strict=True))
    return [one_form_each(words[column] for column in columns)[:_WORDS] for columns in lists]
