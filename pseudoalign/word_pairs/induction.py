"""A lexicon from two texts, the sentence pairs known among them, and perhaps term vectors."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from aligner.words.association import values_at
from aligner.words.cognates import LEAST_COGNATE, cognates
from aligner.words.comparable import comparable_scores
from aligner.words.contexts import similar_contexts, well_attested
from aligner.words.corpus import Corpus
from aligner.words.lexicon import LinkCounts, best_entries, combine, nearest_vectors
from aligner.words.links import Links, agreed_links
from aligner.words.terms import content_words, find_terms
from pseudoalign_types import Progress, PseudoalignError

from .choices import (
    LEAST_COMPARABLE_SCORE,
    LEAST_SCORE,
    MEASURES,
    METHODS,
    MOST_TRANSLATIONS,
    SEEDS,
    check_choice,
    check_range,
)
from .material import Material, with_word_links
from .rows import Entry
from .spellings import usual_phrases, usual_words
from .written import closed_up, folded

_CANDIDATES = 5
_MOSTLY_PARALLEL = 0.5
"""With this share of the text in sentence pairs, their links leave little for `comparable_scores` to add."""
_FEWEST_USES = 6
"""Of a function word, which in a short text is not common."""
_CLOSE_COGNATE = 0.7
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options of `lexicon`, checked."""

    methods: Sequence[str]
    measure: str
    keep_accents: bool
    seed: str
    terms: bool
    top: int
    min_score: float | None

    def __post_init__(self) -> None:
        if isinstance(self.methods, str):
            raise PseudoalignError(f"methods takes a list, such as [{self.methods!r}]")
        for method in self.methods:
            check_choice("method", method, METHODS)
        check_choice("measure", self.measure, MEASURES)
        check_choice("seed", self.seed, SEEDS)
        check_range("top", self.top, 1, MOST_TRANSLATIONS)
        check_range("min_score", self.min_score or 0, 0, 1)

    def uses(self, method: str) -> bool:
        return not self.methods or method in self.methods

    @property
    def needs_pairs(self) -> bool:
        return self.uses("links") or (self.uses("cooccurrence") and self.seed == "links")

    @property
    def alone(self) -> bool:
        """Whether one indirect method is asked for, so that its own measure is the score."""
        return len(set(self.methods)) == 1 and not self.uses("links")


def induce(material: Material, recipe: Recipe, progress: Progress) -> list[Entry]:
    """Multi-word terms, then content words, then function words: the commonest first, and its best translation."""
    entries: list[Entry] = []
    links = None
    if recipe.needs_pairs and material.paired:
        material, alignment = with_word_links(material, progress)
        paired = [text.folded.take(np.arange(material.paired)) for text in (material.a, material.b)]
        links = LinkCounts.of(paired[0], paired[1], agreed_links(alignment.posteriors))
        if recipe.terms and recipe.uses("links") and links.counts.nnz:
            entries += _terms(material, paired[0], paired[1], alignment.links())
    a, b = material.a.folded, material.b.folded
    clues = _clues(material, recipe, links, progress)
    if not recipe.methods and a.starts[material.paired] < _MOSTLY_PARALLEL * len(a.tokens):
        shares = {"links": links.counts.multiply(1 / (links.seen_a[:, None] + 2)).tocsr()} if links else {}
        clues["comparable"] = comparable_scores(a, b, material.langs, material.groups, clues | shares)
    if recipe.alone:
        scores = clues[recipe.methods[0]]
    else:
        scores = combine(a, b, material.langs, links if recipe.uses("links") else None, clues)
    support = {"links": links.counts} | clues if links and recipe.uses("links") else clues
    entries += _words(material, recipe, scores, support)
    usual = LEAST_COMPARABLE_SCORE if "comparable" in clues else LEAST_SCORE
    least = recipe.min_score if recipe.min_score is not None else 0 if recipe.alone else usual
    entries = _ranked([entry for entry in entries if entry.score >= least], recipe.top, _function_words(a))
    terms = sum(entry.evidence == "phrase" for entry in entries)
    _log.info("%s entries, of which %s are multi-word terms.", f"{len(entries):,}", f"{terms:,}")
    return entries


def _clues(material: Material, recipe: Recipe, links: LinkCounts | None, progress: Progress) -> dict[str, csr_array]:
    a, b, clues = material.a.folded, material.b.folded, {}
    top = recipe.top if recipe.alone else _CANDIDATES
    progress("Comparing words", 0, 3)
    if recipe.uses("cognates"):
        least = LEAST_COGNATE if recipe.alone else _CLOSE_COGNATE
        clues["cognates"] = cognates(a, b, measure=recipe.measure, fold=not recipe.keep_accents, least=least, top=top)
    progress("Comparing words", 1, 3)
    if recipe.uses("cooccurrence"):
        seeds = cognates(a, b, measure="exact")
        if links and recipe.seed == "links":
            seeds = seeds + links.counts
        clues["cooccurrence"] = similar_contexts(a, b, seeds, material.langs, top=top)
    progress("Comparing words", 2, 3)
    if recipe.uses("vectors") and material.term_vectors:
        sides = []
        for lang, text in zip(material.langs, (a, b), strict=True):
            known = np.flatnonzero(well_attested(text))
            sides.append((known, material.term_vectors(lang, [text.words[word] for word in known.tolist()])))
        clues["vectors"] = nearest_vectors(sides[0], sides[1], (len(a.words), len(b.words)), top)
    progress("Comparing words", 3, 3)
    return clues


def _words(material: Material, recipe: Recipe, scores: csr_array, support: dict[str, csr_array]) -> Iterator[Entry]:
    rows, columns, values = best_entries(scores, material.b.folded.frequencies, recipe.top)
    words_a, words_b, counts = usual_words(material.a), usual_words(material.b), material.a.folded.frequencies.tolist()
    supported = zip(*((values_at(matrix, rows, columns) > 0).tolist() for matrix in support.values()), strict=True)
    for row, column, score, flags in zip(rows.tolist(), columns.tolist(), values.tolist(), supported, strict=True):
        # Numbers and punctuation need no translating.
        if any(map(str.isalpha, words_a[row])) and any(map(str.isalnum, words_b[column])):
            evidence = "+".join(name for name, flag in zip(support, flags, strict=True) if flag) or "stems"
            yield Entry(words_a[row], words_b[column], score, counts[row], evidence)


def _terms(material: Material, a: Corpus, b: Corpus, links: Links) -> Iterator[Entry]:
    spans, scores, counts = find_terms(a, b, links)
    join = str if material.pretokenized else closed_up
    sources, targets = (
        map(join, usual_phrases(text, starts, lengths))
        for text, starts, lengths in ((material.a, *spans[:2]), (material.b, *spans[2:]))
    )
    for row in zip(sources, targets, scores.tolist(), counts.tolist(), strict=True):
        yield Entry(*row, "phrase")


def _function_words(text: Corpus) -> set[str]:
    return {text.words[word] for word in np.flatnonzero(~content_words(text, least_count=_FEWEST_USES)).tolist()}


def _ranked(entries: list[Entry], top: int, function_words: set[str]) -> list[Entry]:
    # A word's own entries come later, and so give the count where it is also the source of a term.
    counts = {entry.source: entry.count for entry in entries}
    kinds = {
        source: 0
        if " " in source
        else 1 + (folded(source) in function_words and (len(source) == 1 or not source[0].isupper()))
        for source in counts
    }
    entries.sort(key=lambda entry: (kinds[entry.source], -counts[entry.source], entry.source, -entry.score))
    listed: Counter[str] = Counter()
    kept = []
    for entry in entries:
        listed[entry.source] += 1
        if listed[entry.source] <= top:
            kept.append(entry._replace(count=counts[entry.source]))
    return kept
