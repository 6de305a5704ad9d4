"""What `align` learns word translations from: its own pairs, any bitext, and the user's glossaries."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from os import PathLike

import numpy as np

from aligner.arrays import Floats, Ints, first_of_both, sample_rows, slices
from aligner.documents.fitting import Fit
from aligner.documents.matching.routes import Route
from aligner.documents.space import Collection, Pairings, pairs_between
from aligner.parallel import in_parallel
from aligner.translation.learning import LONGEST, Example, key_weights, learn_tables
from aligner.translation.table import Table
from aligner.translation.usage import Usage, likeliest_languages
from indexer.counting import count_terms
from indexer.lucene.terms import TermSpeller
from indexer.reading.kinds import kind_of
from indexer.tokens import index_terms
from pseudoalign.store.shelves import Shelf
from pseudoalign_types import Progress, PseudoalignError

from .training_data import Texts

_log = logging.getLogger(__name__)

_LEAST_CONFIDENCE = 0.05
"""Doubtful pairs are mostly on one subject, and teach its words."""
_CELLS, _ALL_CELLS, _LEAST_CELLS = 24e6, 72e6, 2e6
"""How many pairs of tokens are read for two languages: at most, in all, and at least."""
_ROUTES_AT_ONCE = 6
"""Between two reports of progress."""
_MOST_SEGMENTS = 50_000
_MOST_CHARACTERS = 30 * LONGEST

type Weighted = tuple[Ints, Floats]


def learn_translations(
    shelves: Mapping[str, Shelf],
    collections: Mapping[str, Collection],
    fitted: Fit,
    known: Pairings,
    bitext: Texts,
    glossary: Mapping[Route, list[Example]],
    progress: Progress,
) -> dict[Route, Table]:
    """By the reader's language and the documents'."""

    speller = TermSpeller()

    @cache
    def terms(lang: str, row: int) -> list[str]:
        return speller.spell(shelves[lang].documents([row])[0].content[:_MOST_CHARACTERS]).split()

    totals = cache(lambda lang: key_weights(collections[lang].counts, lang))
    routes, tables = list(combinations(sorted(shelves), 2)), dict[Route, Table]()
    cells = np.clip(_ALL_CELLS / len(routes), _LEAST_CELLS, _CELLS)

    def learn(route: Route) -> dict[Route, Table]:
        a, b = route
        segments, (rows, weights) = bitext.get(route, ()), _pairs(shelves, fitted, known, a, b)
        sampled = np.random.default_rng(0).permutation(sample_rows(len(segments), _MOST_SEGMENTS))
        given = (Example(index_terms(segments[n][0]), index_terms(segments[n][1]), 1) for n in sampled)
        found = (Example(terms(a, x), terms(b, y), w) for (x, y), w in zip(rows.tolist(), weights, strict=True))
        examples, entries = [*_within(cells, given), *_within(cells, found)], glossary.get(route, [])
        if not examples and not entries:
            return {}
        return dict(zip((route, (b, a)), learn_tables(route, examples, entries, (totals(a), totals(b))), strict=True))

    for some in slices(len(routes), _ROUTES_AT_ONCE):
        progress("Learning words", some.start, len(routes))
        for learnt in in_parallel(learn, routes[some]):
            tables |= learnt
    return tables


def read_glossaries(
    paths: Sequence[str | PathLike[str]], collections: Mapping[str, Collection]
) -> dict[Route, list[Example]]:
    """A word list does not say which languages it has, so its columns' words tell."""
    from indexer.reading.glossaries import read_lexicon

    usages = {lang: Usage.fit(each.counts, lang) for lang, each in collections.items() if paths}
    found: dict[Route, list[Example]] = {}
    for path in paths:
        if kind_of(path) == ".tbx":
            listed = _termbase(path, sorted(usages))
        else:
            entries = read_lexicon(path)
            columns = count_terms(" ".join(str(entry[side]) for entry in entries) for side in (0, 1))
            first, second = likeliest_languages(usages, columns)
            if first == second:
                raise PseudoalignError(f"{path}: both columns read as {first}. Give words of two of the languages.")
            listed = {(first, second): entries}
        for (a, b), entries in listed.items():
            _log.info("Learning from %s glossary entries in %s-%s.", f"{len(entries):,}", a, b)
            surest = max([1, *(score for _, _, score in entries)])
            found.setdefault((min(a, b), max(a, b)), []).extend(
                Example(index_terms(x if a < b else y), index_terms(y if a < b else x), score / surest)
                for x, y, score in entries
                if score > 0
            )
    return found


def _termbase(path: str | PathLike[str], langs: Sequence[str]) -> dict[Route, list[tuple[str, str, float]]]:
    from indexer.reading.glossaries import read_lexicon

    listed, errors = {}, []
    for route in combinations(langs, 2):
        try:
            listed[route] = read_lexicon(path, route)
        except PseudoalignError as error:
            errors.append(error)
    if not listed:
        raise errors[0]
    return listed


def _within(cells: float, examples: Iterator[Example]) -> Iterator[Example]:
    for example in examples:
        yield example
        if (cells := cells - min(len(example.a) * len(example.b), LONGEST**2)) < 0:
            return


def _pairs(shelves: Mapping[str, Shelf], fitted: Fit, known: Pairings, a: str, b: str) -> Weighted:
    """The surest first. Two languages that were not matched have the pairs that a third one implies."""

    def direct(a: str, b: str) -> Weighted:
        parts = [(given := pairs_between(known, a, b), np.ones(len(given)))]
        for route, step in (((a, b), 1), ((b, a), -1)):
            if (matches := fitted.matches.get(route)) and matches.reliable:
                parts.append((matches.pairs[:, ::step], matches.confidence.astype(float)))
        rows, weights = map(np.concatenate, zip(*parts, strict=True))
        stored = (rows < [len(shelves[a]), len(shelves[b])]).all(axis=1)
        return rows[stored], weights[stored]

    parts = [direct(a, b)]
    for third in () if len(parts[0][0]) else sorted(shelves.keys() - {a, b}):
        (left, sure_left), (right, sure_right) = direct(a, third), direct(third, b)
        _, x, y = np.intersect1d(left[:, 1], right[:, 0], return_indices=True)
        parts.append((np.column_stack([left[x, 0], right[y, 1]]), sure_left[x] * sure_right[y]))
    rows, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(-weights, kind="stable")
    order = order[first_of_both(rows[order])]
    order = order[weights[order] >= _LEAST_CONFIDENCE]
    return rows[order], weights[order]
