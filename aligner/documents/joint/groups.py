"""Pairs joined into groups, each of two or more languages, and a point in the space for each group."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from scipy.linalg import solve_triangular

from aligner.arrays import Floats, Ints, unit_rows
from aligner.documents.space import Pairings
from aligner.parallel import for_each

from .held_out import capped
from .ridge import Ridge

# Tuned on wiki-concepts.
_ITERATIONS = 1
_LEANING = 0.5

type _Document = tuple[str, int]


@dataclass(frozen=True)
class Groups:
    count: int
    rows: Mapping[str, Ints]
    """Each language's training documents."""
    numbers: Mapping[str, Ints]
    """The group of each of them."""

    def links(self) -> Pairings:
        """The pairs that the groups imply."""
        links = {}
        for a, b in combinations(sorted(self.rows), 2):
            _, of_a, of_b = np.intersect1d(self.numbers[a], self.numbers[b], return_indices=True)
            links[a, b] = np.column_stack([self.rows[a][of_a], self.rows[b][of_b]])
        return links


def join_groups(known: Pairings, mined: Pairings, most: float = math.inf) -> Groups:
    """At most `most` groups: from the known pairs first, then from the mined ones in their order.

    A group has one document in each language, so a pair that would bring a second is passed over.
    """
    group_of: dict[_Document, list[_Document]] = {}
    count = 0
    for links in (known, mined):
        for pair in _in_turns(links):
            first, second = (group_of.get(document, [document]) for document in pair)
            change = 1 - (len(first) > 1) - (len(second) > 1)
            if count + change <= most and {lang for lang, _ in first}.isdisjoint(lang for lang, _ in second):
                count += change
                group_of |= dict.fromkeys(first + second, first + second)
    numbers: dict[_Document, int] = {}
    members: dict[str, list[tuple[int, int]]] = {}
    for (lang, row), group in sorted(group_of.items()):
        members.setdefault(lang, []).append((row, numbers.setdefault(group[0], len(numbers))))
    tables = {lang: np.array(table) for lang, table in members.items()}
    return Groups(count, {lang: t[:, 0] for lang, t in tables.items()}, {lang: t[:, 1] for lang, t in tables.items()})


def group_points(groups: Groups, ridges: Mapping[str, Ridge], dimensions: int) -> Floats:
    """Groups × dimensions: what each language's regression aims at.

    A group's point is a direction of its own, leaning towards the groups that its documents resemble. Of these
    directions, those are kept that the languages predict best.
    """
    targets = np.zeros((groups.count, groups.count), np.float32)
    for lang, ridge in ridges.items():
        targets[np.ix_(groups.numbers[lang], groups.numbers[lang])] += capped(ridge.held_out())
    targets = _LEANING * unit_rows(targets)
    np.fill_diagonal(targets, 1)
    if groups.count <= dimensions:
        return targets
    basis: Floats = np.random.default_rng(0).standard_normal((groups.count, dimensions), np.float32)
    members = np.bincount(np.concatenate(list(groups.numbers.values()))).astype(np.float32)[:, None]
    # Run to the end, this would keep only the broadest directions and lose what tells two close groups apart.
    for _ in range(_ITERATIONS):
        predicted = np.zeros_like(basis)
        for lang, fitted in for_each(partial(_fitted, groups, ridges, targets @ basis), ridges).items():
            predicted[groups.numbers[lang]] += fitted
        predicted = targets.T @ (predicted / members)
        gram = (predicted.T @ predicted).astype(np.float64)
        gram[np.diag_indices_from(gram)] += 1e-5 * gram.diagonal().max() + 1e-12
        basis = solve_triangular(np.linalg.cholesky(gram).astype(np.float32), predicted.T, lower=True).T
    return targets @ basis


def _fitted(groups: Groups, ridges: Mapping[str, Ridge], points: Floats, lang: str) -> Floats:
    return ridges[lang].fitted(points[groups.numbers[lang]])


def _in_turns(links: Pairings) -> Iterable[tuple[_Document, _Document]]:
    """The first pair of each two languages, then the second, so that a full hub starves none of them."""
    turns = [
        (place, (a, row_a), (b, row_b))
        for (a, b), pairs in links.items()
        for place, (row_a, row_b) in enumerate(pairs.tolist())
    ]
    return (turn[1:] for turn in sorted(turns))
