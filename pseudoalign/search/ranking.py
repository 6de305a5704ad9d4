"""The best k documents of some languages for each document that asks, from either store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, slices
from aligner.documents.profiles import Embedded
from aligner.documents.scoring import document_scores
from aligner.neighbours.top_k import best_columns
from pseudoalign_types import Filter, PseudoalignError

from .sources import Candidates, CandidateSource

MOST_HITS = 5000
_CANDIDATES_AT_ONCE = 600_000


class Queries(NamedTuple):
    lang: str
    embedded: Embedded
    days: Ints


class Ranked(NamedTuple):
    """Hits as columns, query by query and best first."""

    queries: list[int]
    ranks: list[int]
    langs: list[str]
    ids: list[str]
    scores: list[float]
    days: list[int]
    titles: list[str | None]


def depth_for(k: int) -> int:
    """How many candidates reranking looks at."""
    if not 1 <= k <= MOST_HITS:
        raise PseudoalignError(f"k must be from 1 to {MOST_HITS:,}, not {k}.")
    return max(100, k + k // 4)


def rank(source: CandidateSource, queries: Queries, filter: Filter, k: int) -> Iterator[Ranked]:
    """A block of queries at a time. One with a zero vector has no hits."""
    model, depth = source.embedder.model, depth_for(k)
    usable = np.flatnonzero(queries.embedded.vectors.any(axis=1))
    for block in slices(len(usable), max(1, _CANDIDATES_AT_ONCE // depth // len(filter.langs))):
        rows = usable[block]
        vectors = queries.embedded.vectors[rows]
        found = [source.candidates(vectors, replace(filter, langs=(lang,)), depth) for lang in filter.langs]
        own = queries.embedded.profiles[rows], queries.days[rows]
        scores = [
            document_scores(model, (queries.lang, lang), own, (each.profiles, each.days), each.cosines)
            for lang, each in zip(filter.langs, found, strict=True)
        ]
        yield best_of(rows, filter.langs, found, scores, k)


def best_of(
    queries: Ints, langs: Sequence[str], found: Sequence[Candidates], scores: Sequence[Floats], k: int
) -> Ranked:
    """Over the candidates of all languages."""
    columns, best = best_columns(np.hstack(scores), k)
    at, ranks = np.nonzero(np.isfinite(best))
    columns = columns[at, ranks]
    owners = np.repeat(np.arange(len(found)), [each.shape[1] for each in scores])[columns]
    handles = np.hstack([each.handles for each in found])[at, columns]
    labels = np.empty((4, len(at)), object)
    for owner, (lang, each) in enumerate(zip(langs, found, strict=True)):
        distinct, repeats = np.unique(handles[owners == owner], return_inverse=True)
        labels[:, owners == owner] = np.array([[lang] * len(distinct), *each.describe(distinct)], object)[:, repeats]
    owned, ids, titles, days = labels.tolist()
    return Ranked(queries[at].tolist(), (ranks + 1).tolist(), owned, ids, best[at, ranks].tolist(), days, titles)
