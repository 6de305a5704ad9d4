"""Known pairs, joined into groups: a document with all of its known translations."""

from collections.abc import Callable, Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aligner.arrays import Ints
from aligner.documents.space import Collection, Pairings, Space, counts_of, part_of
from aligner.neighbours.dense import closest
from pseudoalign_types import PseudoalignError, TermCounts

type Halves = Mapping[str, TermCounts]
"""By language, one document for each group, in the same order."""


class KnownGroups(NamedTuple):
    known: int
    """The groups below this number have several documents. Each other document is a group by itself."""
    of: Mapping[str, Ints]
    """The group of each document, by language. Groups are numbered at random, so the first few are a fair sample."""

    def first_rows(self, lang: str, limit: int) -> Ints:
        """The rows of the `limit` documents in the lowest groups, known pairs first."""
        return np.argsort(self.of[lang], kind="stable")[:limit]


def group_documents(collections: Mapping[str, Collection], links: Pairings, method: str) -> KnownGroups:
    """Refuses a language that no chain of known pairs leads to, since nothing would tie it to the others."""
    languages = sorted(collections)
    links = {langs: rows for langs, rows in links.items() if len(rows)}
    if not links:
        raise PseudoalignError(f"The {method} method needs known pairs. Give --pairs, or use the default method.")
    _, islands = _components(np.array([[languages.index(lang) for lang in langs] for langs in links]), len(languages))
    main = np.bincount(islands).argmax()
    if apart := [lang for lang, island in zip(languages, islands, strict=True) if island != main]:
        raise PseudoalignError(
            f"No known pair links {', '.join(apart)} to {', '.join(lang for lang in languages if lang not in apart)}, "
            f"and the {method} method needs some. Add them to --pairs, or use the default method."
        )
    ends = np.cumsum([len(collections[lang]) for lang in languages])
    starts = dict(zip(languages, [0, *ends], strict=False))
    edges = np.concatenate([rows + np.array([starts[a], starts[b]]) for (a, b), rows in links.items()])
    count, labels = _components(edges, ends[-1])
    alone = np.bincount(labels) == 1
    numbers = np.argsort(np.lexsort((np.random.default_rng(0).random(count), alone)))
    return KnownGroups(int((~alone).sum()), dict(zip(languages, np.split(numbers[labels], ends[:-1]), strict=True)))


def _components(edges: Ints, size: int) -> tuple[int, Ints]:
    count, labels = connected_components(coo_array((np.ones(len(edges)), edges.T), shape=(size, size)), directed=False)
    return count, labels


def known_halves(
    collections: Mapping[str, Collection],
    groups: KnownGroups,
    count: int,
    candidates: int,
    fit: Callable[[Halves], Space],
) -> Halves:
    """A document in every language for each of the first `count` groups.

    With pairs for en-fr and for en-de, a group lacks one language, and French and German would have nothing in common.
    The gap is filled with the best match, among that language's `candidates`, under a `fit` of two languages.
    """
    given = {}
    for lang, numbers in groups.of.items():
        present, firsts = np.unique(numbers, return_index=True)
        given[lang] = np.full(count, -1)
        given[lang][present[present < count]] = firsts[present < count]
    rows = {lang: each.copy() for lang, each in given.items()}
    shared = {(a, b): np.flatnonzero((given[a] >= 0) & (given[b] >= 0)) for a, b in permutations(rows, 2)}
    routes = sorted((langs for langs in shared if len(shared[langs])), key=lambda langs: -len(shared[langs]))
    while route := next(((a, b) for a, b in routes if ((rows[a] >= 0) & (rows[b] < 0)).any()), None):
        a, b = route
        space = fit({lang: counts_of(collections[lang].counts, given[lang][shared[route]]) for lang in route})
        gaps, pool = np.flatnonzero((rows[a] >= 0) & (rows[b] < 0)), groups.first_rows(b, candidates)
        # The documents that a space was fitted on would win nearly every match.
        if len(others := np.setdiff1d(pool, given[b])):
            pool = others
        sources, targets = (
            space.embed(a, part_of(collections[a], rows[a][gaps])),
            space.embed(b, part_of(collections[b], pool)),
        )
        rows[b][gaps] = pool[closest(sources, targets)]
    if any((each < 0).any() for each in rows.values()):
        raise PseudoalignError(f"The {count} known pairs in use do not link all the languages. Raise --max-anchors.")
    return {lang: counts_of(collections[lang].counts, each) for lang, each in rows.items()}
