"""The best k documents of some languages for each document that asks, from either store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, slices
from aligner.documents.profiles import Embedded
from aligner.documents.scoring import document_scores
from aligner.neighbours.top_k import Nearest, best_columns
from aligner.parallel import in_parallel
from pseudoalign_types import Filter, PseudoalignError

from .sources import CandidateSource, Describe

MOST_HITS = 5000
LEAST_DEPTH = 100
_CANDIDATES_AT_ONCE, _PROFILES_AT_ONCE = 1 << 21, 1 << 14


class Queries(NamedTuple):
    lang: str
    embedded: Embedded
    days: Ints


class Scored(NamedTuple):
    """Each query's candidates in one language."""

    lang: str
    best: Nearest
    """Their handles and scores, in any order."""
    describe: Describe


class Ranked(NamedTuple):
    """Hits as columns, query by query and best first."""

    queries: Ints
    ranks: Ints
    scores: Floats
    documents: Ints
    """Columns of `labels`."""
    labels: NDArray[np.object_]
    """4 × documents: their languages, ids, titles and days."""


def depth_for(k: int) -> int:
    """How many candidates reranking looks at."""
    if not 1 <= k <= MOST_HITS:
        raise PseudoalignError(f"k must be from 1 to {MOST_HITS:,}, not {k}.")
    return max(LEAST_DEPTH, k + k // 4)


def rank(source: CandidateSource, queries: Queries, filter: Filter, k: int) -> Iterator[Ranked]:
    """A block of queries at a time. One with a zero vector has no hits."""
    depth, usable = depth_for(k), np.flatnonzero(queries.embedded.vectors.any(axis=1))
    for block in slices(len(usable), max(1, _CANDIDATES_AT_ONCE // depth // len(filter.langs))):
        rows = usable[block]
        some = Queries(queries.lang, Embedded(*(part[rows] for part in queries.embedded)), queries.days[rows])
        yield best_of(rows, [_scored(source, some, replace(filter, langs=(lang,)), depth) for lang in filter.langs], k)


def _scored(source: CandidateSource, queries: Queries, filter: Filter, depth: int) -> Scored:
    (handles, cosines), profiles, days, describe = source.candidates(queries.embedded.vectors, filter, depth)
    model, langs = source.embedder.model, (queries.lang, filter.langs[0])

    def score(rows: slice) -> Floats:
        own, found = (queries.embedded.profiles[rows], queries.days[rows]), handles[rows]
        return document_scores(model, langs, own, (profiles[found], days[found]), cosines[rows])

    scores = np.vstack(in_parallel(score, slices(len(handles), max(1, _PROFILES_AT_ONCE // depth))))
    return Scored(langs[1], Nearest(handles, scores), describe)


def best_of(queries: Ints, found: Sequence[Scored], k: int) -> Ranked:
    """Over the candidates of all languages."""
    handles, scores = zip(*(each.best for each in found), strict=True)
    columns, best = best_columns(np.hstack(scores), k)
    at, ranks = np.nonzero(np.isfinite(best))
    columns = columns[at, ranks]
    owners = np.repeat(np.arange(len(found)), [each.shape[1] for each in scores])[columns]
    kept = np.hstack(handles)[at, columns]
    documents, labels = np.empty(len(at), np.int64), np.empty((4, 0), object)
    for owner, (lang, _, describe) in enumerate(found):
        distinct, places = np.unique(kept[owners == owner], return_inverse=True)
        documents[owners == owner] = labels.shape[1] + places
        labels = np.hstack([labels, np.array([[lang] * len(distinct), *describe(distinct)], object)])
    return Ranked(queries[at], ranks + 1, best[at, ranks], documents, labels)
