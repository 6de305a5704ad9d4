"""One-to-one pairs between the documents of two languages, each with the probability that it is right."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints, first_of_both
from aligner.documents.space import pairs_among
from aligner.documents.terms.numbers import number_agreement

from .calibration import confidences
from .candidates import CandidateGraph, Pool
from .dates import lag_bins

CONFIDENT = 0.5
"""The default cut-off: a pair that is more likely right than wrong."""
SURE = 0.9

_TAKEN = 0.8
"""How much less a decoy counts if it goes to a document that has a true partner. Tuned on wiki-concepts."""
_EASING = 0.8
"""Decoys are somewhat stronger than real false matches: without this power, six in ten of wiki-concepts' pairs at 0.4
are right."""
_OTHER_INSTALMENT = 0.4


class Matches(NamedTuple):
    pairs: Ints
    """(m, 2) rows, the most confident first."""
    confidence: Floats
    mutual: Ints
    """The pairs that are the best of both their ends, the strongest first."""
    known_ranks: Ints
    """The rank of each known pair's second document among the candidates of its first, or 0 if it is not there."""
    confirmed: bool = False
    """Whether the sure pairs, by their words alone, were shown to predict each other."""

    def confident(self) -> Ints:
        return self.pairs[self.confidence >= CONFIDENT]

    def sure(self) -> Ints:
        return self.pairs[self.confidence >= SURE]

    @property
    def expected(self) -> float:
        """How many of the pairs are right."""
        return float(self.confidence.sum())

    @property
    def reliable(self) -> bool:
        """Whether there is more to these matches than unrelated collections would show."""
        recovered = np.count_nonzero(self.known_ranks == 1)
        if self.confirmed or recovered >= max(3, len(self.known_ranks) / 5):
            return True
        # Of a few pairs, a larger share may be sure by chance.
        return len(self.sure()) >= max(0.1 * len(self.pairs), min(0.3 * len(self.pairs), 40), 3)


def match(a: Pool, b: Pool, prior: Floats, known: Ints, refused: Ints, queries: Ints | None = None) -> Matches:
    """Find partners in `b` for the `queries` of `a`, by default all. Documents in `known` pairs are taken.

    No pair in `refused` is made.
    """
    queries = np.arange(len(a.days)) if queries is None else queries
    graph = CandidateGraph(a, b, prior, queries)
    pairs, odds = graph.edges()
    free = ~np.isin(pairs[:, 0], known[:, 0]) & ~np.isin(pairs[:, 1], known[:, 1]) & ~pairs_among(pairs, refused)
    mutual, second = _one_to_one(pairs[free][np.argsort(-odds[free], kind="stable")])
    matched = np.vstack([mutual, second])

    partners = np.vstack([known, matched])
    partner_of_a, partner_of_b = np.full(len(a.days), -1), np.full(len(b.days), -1)
    partner_of_a[partners[:, 0]], partner_of_b[partners[:, 1]] = partners[:, 1], partners[:, 0]
    decoys = np.vstack(_one_to_one(graph.second_bests(partner_of_a, partner_of_b)))
    both = np.vstack([matched, decoys])
    features = np.hstack(
        [graph.margins(both, partner_of_a, partner_of_b), _pair_features(a, b, prior, both, len(mutual))]
    )
    real, false = np.vsplit(features, [len(matched)])

    # A decoy counts as far as it is like a real false match: its query's partner was true, and its other end is free.
    trust_a, trust_b = np.zeros(len(a.days)), np.zeros(len(b.days))
    trust_a[partners[:, 0]] = trust_b[partners[:, 1]] = np.append(
        np.ones(len(known)), confidences(real, false, np.ones(len(decoys)))
    )
    weights = (0.1 + 0.9 * trust_a[decoys[:, 0]]) * (1 - _TAKEN * trust_b[decoys[:, 1]])
    confidence = confidences(real, false, weights / weights.max(initial=1e-9)) ** _EASING
    confidence[graph.of_other_instalments(matched)] *= _OTHER_INSTALMENT
    order = np.argsort(-confidence, kind="stable")
    return Matches(matched[order], confidence[order], mutual, _known_ranks(pairs, known[np.isin(known[:, 0], queries)]))


def _one_to_one(pairs: Ints) -> tuple[Ints, Ints]:
    """Of pairs with the best first: those that are the best of both their ends, and the same among what is left."""
    mutual = pairs[first_of_both(pairs)]
    left = pairs[~np.isin(pairs[:, 0], mutual[:, 0]) & ~np.isin(pairs[:, 1], mutual[:, 1])]
    return mutual, left[first_of_both(left)]


def _pair_features(a: Pool, b: Pool, prior: Floats, pairs: Ints, matched: int) -> Floats:
    """What the two documents say of a pair by themselves. The first `matched` pairs set the usual ratio of lengths."""
    ratios = a.profiles["size"][pairs[:, 0]] - b.profiles["size"][pairs[:, 1]]
    mismatch = np.abs(ratios - np.median(ratios[:matched] if matched else 0))
    dates = prior[lag_bins(a.days[pairs[:, 0]], b.days[pairs[:, 1]])]
    numbers = number_agreement(a.profiles["numbers"][pairs[:, 0]], b.profiles["numbers"][pairs[:, 1]])
    return np.column_stack([numbers, dates, -np.log(mismatch + 0.05)])


def _known_ranks(pairs: Ints, known: Ints) -> Ints:
    """`pairs` are the edges, query by query and best first."""
    places = np.flatnonzero(pairs_among(pairs, known))
    ranks = places - np.searchsorted(pairs[:, 0], pairs[places, 0]) + 1
    return np.concatenate([ranks, np.zeros(len(known) - len(ranks), int)])
