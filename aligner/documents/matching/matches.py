"""One-to-one pairs between the documents of two languages, each with the probability that it is right."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints, first_of_both, slices
from aligner.documents.profiles import SIGNED_PROFILE, Profiles, similarities
from aligner.documents.space import pairs_among
from aligner.documents.terms.signatures import agreement
from aligner.neighbours.ivf import nearest_approximately
from aligner.neighbours.top_k import Nearest, best_columns

from .calibration import confidences
from .dates import lag_bins, reversed_prior

CONFIDENT = 0.5
"""The default cut-off: a pair that is more likely right than wrong."""
SURE = 0.9

_DATE_WEIGHT = 0.015
"""Tuned on lanka-hiru. Less than in ranking, since dates are also a feature of the confidence."""
_DEPTH, _DATED_DEPTH = 16, 48
_CELLS_FOR_PARTNERS, _CELLS_FOR_RIVALS = 64, 16
_RIVALS = 3
_RELIABLE = 0.1


@dataclass(frozen=True)
class Pool:
    """One language's documents. No vector may have learnt from its own pair, or that pair would vouch for itself."""

    vectors: Floats
    """Documents × d."""
    profiles: Profiles
    days: Ints
    own_columns: Ints | None = None
    """For each document, the coordinate that stands for its own pair and was left at zero, or -1."""


class Matches(NamedTuple):
    pairs: Ints
    """(m, 2) rows, the most confident first."""
    confidence: Floats
    leads: Floats
    """By how much each pair's score beats that of its best rival."""
    known_ranks: Ints
    """The rank of each known pair's second document among the candidates of its first, or 0 if it is not there."""
    confirmed: bool = False
    """Whether the confident pairs, by their words alone, were shown to predict each other."""

    def confident(self) -> Ints:
        return self.pairs[self.confidence >= CONFIDENT]

    @property
    def reliable(self) -> bool:
        """Whether there is more to these matches than unrelated collections would show."""
        recovered = np.count_nonzero(self.known_ranks == 1)
        if self.confirmed or recovered >= max(3, len(self.known_ranks) / 5):
            return True
        return bool(np.count_nonzero(self.confidence >= SURE) >= max(_RELIABLE * len(self.pairs), 3))


def match(a: Pool, b: Pool, prior: Floats, known: Ints, refused: Ints, queries: Ints | None = None) -> Matches:
    """Find partners in `b` for the `queries` of `a`, by default all. Documents in `known` pairs are taken.

    No pair in `refused` is made.
    """
    queries = np.arange(len(a.days)) if queries is None else queries
    forward = _candidates(a, queries, b, prior, _CELLS_FOR_PARTNERS)
    everyone = len(queries) == len(a.days)
    # Each candidate costs a search the other way. A sample of queries can do with fewer.
    choices = 3 if everyone else 2
    wanted = np.arange(len(b.days)) if everyone else np.unique(forward.rows[:, :choices])
    backward = _candidates(b, wanted, a, reversed_prior(prior), _CELLS_FOR_RIVALS)
    graph = _Graph(queries, forward, wanted, backward, choices)

    margins = graph.scores - _hubness(forward)[graph.at_a] / 2 - _hubness(backward)[graph.at_b] / 2
    free = ~np.isin(graph.a, known[:, 0]) & ~np.isin(graph.b, known[:, 1])
    matched = graph.one_to_one(margins, free & ~graph.among(refused))
    partners = np.vstack([known, graph.pairs(matched)])
    decoys = graph.one_to_one(margins, ~graph.among(partners))

    partner_of_a, partner_of_b = np.full(len(a.days), -1), np.full(len(b.days), -1)
    partner_of_a[partners[:, 0]], partner_of_b[partners[:, 1]] = partners[:, 1], partners[:, 0]
    real = graph.features(matched, graph.b[matched], graph.a[matched])
    false = graph.features(decoys, partner_of_a[graph.a[decoys]], partner_of_b[graph.b[decoys]])
    direct = _pair_features(a, b, prior, graph.pairs(np.concatenate([matched, decoys])), matched=len(matched))
    real, false = np.hstack([real, direct[: len(matched)]]), np.hstack([false, direct[len(matched) :]])

    # Taking away a false partner leaves a decoy that is too weak, so a decoy counts as far as that partner was true.
    confidence = confidences(real, false, np.ones(len(decoys)))
    trust = np.zeros(len(a.days))
    trust[partners[:, 0]] = np.concatenate([np.ones(len(known)), confidence])
    confidence = confidences(real, false, 0.1 + 0.9 * trust[graph.a[decoys]])
    order = np.lexsort((-margins[matched], -confidence))
    return Matches(
        graph.pairs(matched[order]), confidence[order], real[order, 1], _known_ranks(queries, forward, known)
    )


class _Graph:
    """Each query's best few candidates as edges, with the candidate lists of both ends at hand."""

    def __init__(self, queries: Ints, forward: Nearest, wanted: Ints, backward: Nearest, choices: int) -> None:
        self.forward, self.backward = forward, backward
        self.at_a, ranks = np.nonzero(np.isfinite(forward.scores[:, :choices]))
        self.a, self.b = queries[self.at_a], forward.rows[self.at_a, ranks]
        self.at_b = np.searchsorted(wanted, self.b)
        self.scores = forward.scores[self.at_a, ranks]

    def pairs(self, edges: Ints) -> Ints:
        return np.column_stack([self.a[edges], self.b[edges]])

    def among(self, pairs: Ints) -> Bools:
        return pairs_among(np.column_stack([self.a, self.b]), pairs)

    def one_to_one(self, margins: Floats, allowed: Bools) -> Ints:
        """Greedy matching: edges that are the best of both their ends, then the same among what is left."""
        edges = np.flatnonzero(allowed)
        edges = edges[np.argsort(-margins[edges], kind="stable")]
        chosen = []
        for _ in range(2):
            best = edges[first_of_both(self.pairs(edges))]
            chosen.append(best)
            edges = edges[~np.isin(self.a[edges], self.a[best]) & ~np.isin(self.b[edges], self.b[best])]
        return np.concatenate(chosen)

    def features(self, edges: Ints, without_b: Ints, without_a: Ints) -> Floats:
        """How far each edge stands above its rivals, were the documents `without_…` not there."""
        of_a = _rivals(self.forward, self.at_a[edges], self.b[edges], without_b)
        of_b = _rivals(self.backward, self.at_b[edges], self.a[edges], without_a)
        scores = self.scores[edges]
        usual, best = (of_a.mean(axis=1) + of_b.mean(axis=1)) / 2, np.maximum(of_a[:, 0], of_b[:, 0])
        return np.column_stack([scores - usual, scores - best, scores])


def _pair_features(a: Pool, b: Pool, prior: Floats, pairs: Ints, matched: int) -> Floats:
    """What the two documents say of a pair by themselves. The first `matched` pairs set the usual ratio of lengths."""
    of_a, of_b = a.profiles[pairs[:, 0]], b.profiles[pairs[:, 1]]
    ratios = of_a["size"] - of_b["size"]
    mismatch = np.abs(ratios - np.median(ratios[:matched] if matched else 0))
    dates = prior[lag_bins(a.days[pairs[:, 0]], b.days[pairs[:, 1]])]
    signed = of_a.dtype == SIGNED_PROFILE
    agreements = [agreement(of_a, of_b, kind) if signed else np.zeros(len(pairs)) for kind in ("terms", "concepts")]
    return np.column_stack([*agreements, dates, -np.log(mismatch + 0.05)])


def _candidates(own: Pool, rows: Ints, other: Pool, prior: Floats, cells: int) -> Nearest:
    queries = own.vectors if len(rows) == len(own.days) else own.vectors[rows]
    found, cosines = nearest_approximately(
        queries, other.vectors, _DATED_DEPTH if prior.any() else _DEPTH, most_probed=cells
    )
    for block in slices(len(rows), 4096):
        cosines[block] = similarities(own.profiles[rows[block]], other.profiles.take(found[block]), cosines[block])
    cosines /= _lengths_left(own, rows[:, None], other, found) * _lengths_left(other, found, own, rows[:, None])
    columns, scores = best_columns(
        cosines + _DATE_WEIGHT * prior[lag_bins(own.days[rows, None], other.days[found])], _RIVALS + 2
    )
    return Nearest(np.take_along_axis(found, columns, axis=1), scores)


def _lengths_left(own: Pool, rows: Ints, other: Pool, against: Ints) -> Floats | float:
    """The lengths of unit vectors without the coordinate that the other document was made to leave at zero.

    A document often leans most on its closest rival's pair. Left in, that coordinate would weaken rivals and decoys.
    """
    if other.own_columns is None:
        return 1
    columns = other.own_columns[against]
    lengths: Floats = np.sqrt(np.maximum(1 - np.square(own.vectors[rows, columns]) * (columns >= 0), 0.25))
    return lengths


def _hubness(found: Nearest) -> Floats:
    means: Floats = np.nan_to_num(found.scores[:, :_RIVALS], neginf=0).mean(axis=1)
    return means


def _rivals(found: Nearest, at: Ints, *left_out: Ints) -> Floats:
    gone = (found.rows[at, :, None] == np.column_stack(left_out)[:, None, :]).any(axis=2)
    return np.nan_to_num(best_columns(np.where(gone, -np.inf, found.scores[at]), _RIVALS).scores, neginf=0)


def _known_ranks(queries: Ints, forward: Nearest, known: Ints) -> Ints:
    known = known[np.isin(known[:, 0], queries)]
    at = np.searchsorted(queries, known[:, 0])
    hits = (forward.rows[at] == known[:, 1:]) & np.isfinite(forward.scores[at])
    return np.where(hits.any(axis=1), hits.argmax(axis=1) + 1, 0)
