"""Each document's best candidates in another language, and how each candidate stands against its rivals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from aligner.arrays import Bools, Floats, Ints, distinct, sample_rows, slices
from aligner.documents.hubness import DAMPING, balance, heat_of
from aligner.documents.profiles import Profiles, similarities
from aligner.documents.terms.numbers import number_agreement
from aligner.neighbours.both_ways import nearest_both_ways
from aligner.neighbours.ivf import nearest_approximately, worth_ivf
from aligner.neighbours.top_k import Nearest, best_columns, stacked
from aligner.parallel import in_parallel

from .dates import lag_bins, reversed_prior

_SAME_MATTER = 0.5
"""The cosine from which two documents of one language are no rivals. Tuned on lanka-hiru with near copies."""
_SAME_TEMPLATE, _SAME_NUMBERS = 0.65, 0.3
_DEPTH, _DATED_DEPTH = 16, 48
_CELLS_FOR_PARTNERS, _CELLS_FOR_RIVALS = 64, 16
_RIVALS, _CHOICES = 8, 3
_RANDOM = 128
"""How many documents of each language show the similarity of unrelated ones."""


@dataclass(frozen=True)
class Pool:
    """One language's documents. No vector may have learnt from its own pair, or that pair would vouch for itself."""

    vectors: Floats
    """Documents × d."""
    profiles: Profiles
    days: Ints
    wording: NDArray[np.int8] | None = None
    """Documents × any d: vectors whose cosines tell which documents of this language are alike, if not `vectors`."""
    own_columns: Ints | None = None
    """For each document, the coordinate that stands for its own pair and was left at zero, or -1."""


class _Lists:
    """Some documents' candidates in the other language: arrays of queries × `_RIVALS`, best first."""

    def __init__(self, queries: Ints, found: Nearest, theirs: Floats, other: Pool) -> None:
        """`found` holds log odds, and `theirs` are the potentials of all documents of `other`."""
        columns, self.balanced = best_columns(found.scores - theirs[found.rows], _RIVALS)
        self.rows: Ints = np.take_along_axis(found.rows, columns, axis=1)
        self.odds: Floats = np.take_along_axis(found.scores, columns, axis=1)
        self.queries, self._other = queries, other

    def rivals(self, queries: Ints, *left_out: Ints) -> Bools:
        """Which of these queries' candidates are neither a `left_out` document nor another version of one."""
        at = np.searchsorted(self.queries, queries)
        alike = [_same_matter(self._other, each, self.rows[at]) for each in left_out]
        rivals: Bools = np.isfinite(self.odds[at]) & ~np.any(alike, axis=0)
        return rivals

    def competition(self, queries: Ints, *left_out: Ints) -> Floats:
        """Queries × 3: the potential that the rivals give each, the log odds of the best rival, and their mean."""
        at, rivals = np.searchsorted(self.queries, queries), self.rivals(queries, *left_out)
        # Whatever is left out, a further rival stands just beyond the end of the list.
        beyond = [
            np.where(np.isfinite(x), x, np.inf).min(axis=1, keepdims=True).clip(max=50)
            for x in (self.balanced[at], self.odds[at])
        ]
        balanced, odds = np.where(rivals, self.balanced[at], beyond[0]), np.where(rivals, self.odds[at], beyond[1])
        strongest = best_columns(odds, 3).scores
        return np.column_stack([DAMPING * logsumexp(balanced, axis=1), strongest[:, 0], strongest.mean(axis=1)])


class CandidateGraph:
    """Each query's best candidates as edges, with the candidates of both ends at hand."""

    def __init__(self, a: Pool, b: Pool, prior: Floats, queries: Ints) -> None:
        self._pools = a, b
        rows_a, rows_b = sample_rows(len(a.days), _RANDOM), sample_rows(len(b.days), _RANDOM)
        chance = np.broadcast_to(b.profiles[rows_b], (len(rows_a), len(rows_b)))
        self._heat = heat_of(similarities(a.profiles[rows_a], chance, a.vectors[rows_a] @ b.vectors[rows_b].T))
        forward, wanted, backward = _search(a, b, prior, queries, self._heat)
        self._of_a, of_b = balance(forward, queries, backward, wanted, (len(a.days), len(b.days)))
        self._forward, self._backward = _Lists(queries, forward, of_b, b), _Lists(wanted, backward, self._of_a, a)
        self._usable = np.isfinite(self._forward.odds) & np.isin(self._forward.rows, wanted)

    def edges(self) -> tuple[Ints, Floats]:
        """Pairs query by query and best first, and their log odds less the potentials of both ends."""
        at, ranks = np.nonzero(self._usable)
        pairs = np.column_stack([self._forward.queries[at], self._forward.rows[at, ranks]])
        return pairs, self._forward.balanced[at, ranks] - self._of_a[pairs[:, 0]]

    def second_bests(self, partner_of_a: Ints, partner_of_b: Ints) -> Ints:
        """The edges that would be left if every document's partner (-1 for none) were missing, the best first."""
        forward, backward = self._forward, self._backward
        left = forward.rivals(forward.queries, partner_of_a[forward.queries]) & self._usable
        at, ranks = np.nonzero(left & (left.cumsum(axis=1) <= _CHOICES))
        pairs = np.column_stack([forward.queries[at], forward.rows[at, ranks]])
        usual_a, usual_b = (np.nan_to_num(each.odds[:, :3], neginf=0).mean(axis=1) for each in (forward, backward))
        odds = forward.odds[at, ranks] - (usual_a[at] + usual_b[np.searchsorted(backward.queries, pairs[:, 1])]) / 2
        return pairs[np.argsort(-odds, kind="stable")]

    def margins(self, pairs: Ints, partner_of_a: Ints, partner_of_b: Ints) -> Floats:
        """Pairs × 4: how far each stands above its rivals in three ways, and its log odds. No partner is a rival."""
        at = np.searchsorted(self._forward.queries, pairs[:, 0])
        odds = self._forward.odds[at, (self._forward.rows[at] == pairs[:, 1:]).argmax(axis=1)]
        of_a = self._forward.competition(pairs[:, 0], pairs[:, 1], partner_of_a[pairs[:, 0]])
        of_b = self._backward.competition(pairs[:, 1], pairs[:, 0], partner_of_b[pairs[:, 1]])
        rivals = of_a[:, 0] + of_b[:, 0], np.maximum(of_a[:, 1], of_b[:, 1]), (of_a[:, 2] + of_b[:, 2]) / 2, 0
        return np.column_stack([odds - each for each in rivals])

    def of_other_instalments(self, pairs: Ints) -> Bools:
        """Which pairs come from a template, of which only the numbers tell the reports apart, and disagree in those."""
        a, b = self._pools
        wording, numbers = _likeness(
            b, pairs[:, 1], self._forward.rows[np.searchsorted(self._forward.queries, pairs[:, 0])]
        )
        of_a, of_b = a.profiles["numbers"][pairs[:, 0]], b.profiles["numbers"][pairs[:, 1]]
        templated = ((wording > _SAME_TEMPLATE) & (numbers != 0) & (numbers < _SAME_NUMBERS)).any(axis=1)
        other: Bools = templated & of_a.any(axis=1) & of_b.any(axis=1) & (number_agreement(of_a, of_b) < _SAME_NUMBERS)
        return other


def _likeness(pool: Pool, documents: Ints, others: Ints) -> tuple[Floats, Floats]:
    """Two arrays of documents × k: how each of `others` agrees with that document in wording, and in numbers.

    Numbers are compared only where the wording is that of the same matter.
    """
    vectors, numbers = pool.vectors if pool.wording is None else pool.wording, pool.profiles["numbers"]
    wording, agreement = np.zeros((2, *others.shape), np.float32)

    def fill(rows: slice) -> None:
        own, theirs = (vectors[each[rows]].astype(np.float32, copy=False) for each in (documents[:, None], others))
        wording[rows] = np.vecdot(own, theirs) / (np.sqrt(np.vecdot(own, own) * np.vecdot(theirs, theirs)) + 1e-12)

    in_parallel(fill, slices(len(documents), 128))
    at, places = np.nonzero(wording > _SAME_MATTER)
    for rows in slices(len(at), 65_536):
        own, theirs = documents[at[rows]], others[at[rows], places[rows]]
        agreement[at[rows], places[rows]] = number_agreement(numbers[own], numbers[theirs])
    return wording, agreement


def _same_matter(pool: Pool, documents: Ints, others: Ints) -> Bools:
    """Whether each of `others` is that document (-1 for none), a near copy, or another report of the same event."""
    wording, numbers = _likeness(pool, documents, others)
    same: Bools = (others == documents[:, None]) | (
        (wording > _SAME_MATTER) & (numbers >= 0) & (documents[:, None] >= 0)
    )
    return same


def _search(a: Pool, b: Pool, prior: Floats, queries: Ints, heat: float) -> tuple[Nearest, Ints, Nearest]:
    """The queries' candidates; the documents of `b` whose rivals matter; and their candidates."""
    depth, back = _DATED_DEPTH if prior.any() else _DEPTH, reversed_prior(prior)
    sizes = len(a.days), len(b.days)
    wanted: Ints = np.arange(sizes[1])
    everyone = len(queries) == sizes[0]
    if everyone and not worth_ivf(*sizes) and not worth_ivf(*reversed(sizes)):
        of_a, of_b = nearest_both_ways(a.vectors, b.vectors, depth)
        return _rescored(a, queries, b, of_a, prior, heat), wanted, _rescored(b, wanted, a, of_b, back, heat)

    def candidates(own: Pool, rows: Ints, other: Pool, prior: Floats, cells: int) -> Nearest:
        vectors = own.vectors if len(rows) == len(own.days) else own.vectors[rows]
        found = nearest_approximately(vectors, other.vectors, depth, most_probed=cells)
        return _rescored(own, rows, other, found, prior, heat)

    forward = candidates(a, queries, b, prior, _CELLS_FOR_PARTNERS)
    # Each candidate costs a search the other way. A sample of queries can do with fewer.
    wanted = wanted if everyone else distinct(forward.rows[:, :3])
    return forward, wanted, candidates(b, wanted, a, back, _CELLS_FOR_RIVALS)


def _rescored(own: Pool, rows: Ints, other: Pool, nearest: Nearest, prior: Floats, heat: float) -> Nearest:
    """The best of the `nearest`, with their log odds."""

    def block(some: slice) -> Nearest:
        asking, found = rows[some, None], nearest.rows[some]
        lengths = _lengths_left(own, asking, other, found) * _lengths_left(other, found, own, asking)
        scores = similarities(own.profiles[rows[some]], other.profiles.take(found), nearest.scores[some] / lengths)
        columns, odds = best_columns(scores / heat + prior[lag_bins(own.days[asking], other.days[found])], _DEPTH)
        return Nearest(np.take_along_axis(found, columns, axis=1).astype(np.int32), odds)

    return stacked(in_parallel(block, slices(len(rows), 128)))


def _lengths_left(own: Pool, rows: Ints, other: Pool, against: Ints) -> Floats | float:
    """The lengths of unit vectors without the coordinate that the other document was made to leave at zero.

    A document often leans most on its closest rival's pair. Left in, that coordinate would weaken rivals and decoys.
    """
    if other.own_columns is None:
        return 1
    columns = other.own_columns[against]
    lengths: Floats = np.sqrt(np.maximum(1 - np.square(own.vectors[rows, columns]) * (columns >= 0), 0.25))
    return lengths
