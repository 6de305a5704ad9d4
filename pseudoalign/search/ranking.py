"""The best k documents of some languages for each document that asks, from either store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints, slices
from aligner.documents.profiles import Embedded
from aligner.documents.scoring import document_scores
from aligner.neighbours.top_k import Nearest, best_columns
from pseudoalign_types import Filter, PseudoalignError

from .sources import CandidateSource, Describe

MOST_HITS = 5000
LEAST_DEPTH = 100
_CANDIDATES_AT_ONCE = 600_000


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
    return max(LEAST_DEPTH, k + k // 4)


def rank(source: CandidateSource, queries: Queries, filter: Filter, k: int) -> Iterator[Ranked]:
    """A block of queries at a time. One with a zero vector has no hits."""
    model, depth = source.embedder.model, depth_for(k)
    usable = np.flatnonzero(queries.embedded.vectors.any(axis=1))
    for block in slices(len(usable), max(1, _CANDIDATES_AT_ONCE // depth // len(filter.langs))):
        rows = usable[block]
        vectors = queries.embedded.vectors[rows]
        own, found = (queries.embedded.profiles[rows], queries.days[rows]), []
        for lang in filter.langs:
            each = source.candidates(vectors, replace(filter, langs=(lang,)), depth)
            scores = document_scores(model, (queries.lang, lang), own, (each.profiles, each.days), each.cosines)
            found.append(Scored(lang, Nearest(each.handles, scores), each.describe))
        yield best_of(rows, found, k)


def best_of(queries: Ints, found: Sequence[Scored], k: int) -> Ranked:
    """Over the candidates of all languages."""
    handles, scores = zip(*(each.best for each in found), strict=True)
    columns, best = best_columns(np.hstack(scores), k)
    at, ranks = np.nonzero(np.isfinite(best))
    columns = columns[at, ranks]
    owners = np.repeat(np.arange(len(found)), [each.shape[1] for each in scores])[columns]
    kept = np.hstack(handles)[at, columns]
    labels = np.empty((4, len(at)), object)
    for owner, (lang, _, describe) in enumerate(found):
        distinct, repeats = np.unique(kept[owners == owner], return_inverse=True)
        labels[:, owners == owner] = np.array([[lang] * len(distinct), *describe(distinct)], object)[:, repeats]
    owned, ids, titles, days = labels.tolist()
    return Ranked(queries[at].tolist(), (ranks + 1).tolist(), owned, ids, best[at, ranks].tolist(), days, titles)
