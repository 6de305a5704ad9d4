"""Pairs joined into stories, each told in two or more languages, and a point in the space for each story."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from scipy.linalg import solve_triangular

from aligner.arrays import Floats, Ints
from aligner.parallel import for_each

from .ridge import Ridge
from .space import Links

_ITERATIONS = 2

type _Document = tuple[str, int]


@dataclass(frozen=True)
class Stories:
    count: int
    rows: Mapping[str, Ints]
    """Each language's training documents."""
    numbers: Mapping[str, Ints]
    """The story that each of them tells."""

    def links(self) -> Links:
        """The pairs that the stories imply."""
        links = {}
        for a, b in combinations(sorted(self.rows), 2):
            _, of_a, of_b = np.intersect1d(self.numbers[a], self.numbers[b], return_indices=True)
            links[a, b] = np.column_stack([self.rows[a][of_a], self.rows[b][of_b]])
        return links


def join_stories(known: Links, mined: Links, most: float = math.inf) -> Stories:
    """At most `most` stories: from the known pairs first, then from the mined ones in their order.

    A story has one telling in each language, so a pair that would bring a second is passed over.
    """
    story_of: dict[_Document, list[_Document]] = {}
    count = 0
    for links in (known, mined):
        for pair in _in_turns(links):
            first, second = (story_of.get(document, [document]) for document in pair)
            change = 1 - (len(first) > 1) - (len(second) > 1)
            if count + change <= most and {lang for lang, _ in first}.isdisjoint(lang for lang, _ in second):
                count += change
                story_of |= dict.fromkeys(first + second, first + second)
    numbers: dict[_Document, int] = {}
    members: dict[str, list[tuple[int, int]]] = {}
    for (lang, row), story in sorted(story_of.items()):
        members.setdefault(lang, []).append((row, numbers.setdefault(story[0], len(numbers))))
    tables = {lang: np.array(table) for lang, table in members.items()}
    return Stories(count, {lang: t[:, 0] for lang, t in tables.items()}, {lang: t[:, 1] for lang, t in tables.items()})


def story_points(stories: Stories, ridges: Mapping[str, Ridge], dimensions: int) -> Floats:
    """Orthonormal columns that every language can predict well: generalised CCA, stopped after a few iterations.

    Run to the end, it would keep only the broadest directions and lose what tells two close stories apart.
    """
    if stories.count <= dimensions:
        return np.eye(stories.count, dtype=np.float32)
    points: Floats = np.random.default_rng(0).standard_normal((stories.count, dimensions), np.float32)
    tellings = np.bincount(np.concatenate(list(stories.numbers.values()))).astype(np.float32)[:, None]
    for _ in range(_ITERATIONS):
        predicted = np.zeros_like(points)
        for lang, fitted in for_each(partial(_fitted, stories, ridges, points), ridges).items():
            predicted[stories.numbers[lang]] += fitted
        predicted /= tellings
        gram = (predicted.T @ predicted).astype(np.float64)
        gram[np.diag_indices_from(gram)] += 1e-5 * gram.diagonal().max() + 1e-12
        points = solve_triangular(np.linalg.cholesky(gram).astype(np.float32), predicted.T, lower=True).T
    return np.ascontiguousarray(points)


def _fitted(stories: Stories, ridges: Mapping[str, Ridge], points: Floats, lang: str) -> Floats:
    return ridges[lang].fitted(points[stories.numbers[lang]])


def _in_turns(links: Links) -> Iterable[tuple[_Document, _Document]]:
    """The first pair of each two languages, then the second, so that a full hub starves none of them."""
    turns = [
        (place, (a, row_a), (b, row_b))
        for (a, b), pairs in links.items()
        for place, (row_a, row_b) in enumerate(pairs.tolist())
    ]
    return (turn[1:] for turn in sorted(turns))
