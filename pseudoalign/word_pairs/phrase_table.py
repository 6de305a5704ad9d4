"""`phrases`: a phrase table, or the parallel fragments of sentences that only partly correspond."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from aligner.words.corpus import Corpus, runs, starts_of
from aligner.words.fragments import parallel_fragments
from aligner.words.links import Links
from aligner.words.phrases import Spans, score_phrases
from pseudoalign.lines import Lines, load_lines
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .choices import LONGEST_PHRASE, SYMMETRIZATIONS, check_choice, check_range
from .links import aligned
from .texts import ParallelTexts, spaced
from .written import closed_up

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})(?::[0-9.]+)?")
# Moses's own escapes for what its tables cannot hold. An ampersand is left, as text prepared for Moses is escaped.
_MOSES_ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;"})
_log = logging.getLogger(__name__)


class PhrasePair(NamedTuple):
    """The fields of a Moses phrase table, in its order."""

    source: str
    target: str
    p_source: float
    """p(source | target)."""
    lexical_source: float
    p_target: float
    """p(target | source)."""
    lexical_target: float
    links: str
    count_target: int
    count_source: int
    count_pair: int


@dataclass(frozen=True, repr=False)
class PhraseTable:
    """Iterating gives every `PhrasePair`, grouped by source. They are made as they are needed, and never held."""

    _a: Corpus
    _b: Corpus
    _links: Links
    _longest: int
    _least: int
    _progress: Progress

    def __iter__(self) -> Iterator[PhrasePair]:
        for rows in self._batches(self._a, self._b):
            yield from map(PhrasePair._make, sorted(rows))

    def moses(self) -> Iterator[str]:
        """The lines of a Moses phrase table, in the byte order that its tools want."""
        a, b = (replace(t, words=[word.translate(_MOSES_ESCAPES) for word in t.words]) for t in (self._a, self._b))
        for rows in self._batches(a, b):
            yield from sorted(map("%s ||| %s ||| %g %g %g %g ||| %s ||| %d %d %d".__mod__, rows))

    def _batches(self, a: Corpus, b: Corpus) -> Iterator[Iterator[tuple[Any, ...]]]:
        # The table comes in batches by the number of the first word, so the words are numbered in order.
        order = sorted(range(len(a.words)), key=lambda word: a.words[word] + " ")
        a = Corpus(np.argsort(order).astype(np.int32)[a.tokens], a.starts, [a.words[word] for word in order])
        written = 0
        for spans, scores, counts in score_phrases(a, b, self._links, longest=self._longest, least_count=self._least):
            texts = spaced(a, spans.start_a, spans.length_a), spaced(b, spans.start_b, spans.length_b)
            yield zip(*texts, *scores.T.tolist(), _inner_links(spans, self._links), *counts.T.tolist(), strict=True)
            written += len(scores)
            self._progress("Writing phrase pairs", written, None)
        self._progress("Writing phrase pairs", written, written)
        _log.info("%s phrase pairs.", f"{written:,}")


class Fragment(NamedTuple):
    """Lines and positions count from 0, and an end is the position after the last token."""

    line: int
    start_a: int
    end_a: int
    start_b: int
    end_b: int
    score: float
    text_a: str
    text_b: str


def phrases(
    a: Lines,
    b: Lines,
    *,
    langs: Sequence[str],
    pretokenized: bool = False,
    max_length: int = 7,
    min_count: int = 1,
    links: Lines | None = None,
    symmetrize: str = "posterior",
    model: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> PhraseTable:
    """The phrase table of two line-parallel texts.

    The words are aligned as by `words`, unless `links` gives Pharaoh lines from another aligner.
    """
    check_choice("symmetrization", symmetrize, SYMMETRIZATIONS)
    check_range("max_length", max_length, 1, LONGEST_PHRASE)
    check_range("min_count", min_count, 1, sys.maxsize)
    if links is None:
        text_a, text_b, alignment = aligned(a, b, langs, pretokenized, model, progress)
        found = alignment.links(symmetrize)
    elif model is not None or symmetrize != "posterior":
        raise PseudoalignError("--links gives the links, so there is no use for --model or --symmetrize")
    elif not pretokenized:
        raise PseudoalignError("--links counts the tokens between spaces, so it needs --pretokenized")
    else:
        texts = ParallelTexts(a, b, pretokenized=True)
        text_a, text_b = texts.a, texts.b
        found = _read_links(links, text_a.shown, text_b.shown)
    return PhraseTable(text_a.shown, text_b.shown, found, max_length, min_count, progress)


def fragments(
    a: Lines,
    b: Lines,
    *,
    langs: Sequence[str],
    pretokenized: bool = False,
    model: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> list[Fragment]:
    """The stretches that translate each other, in pairs of lines that only partly do."""
    text_a, text_b, alignment = aligned(a, b, langs, pretokenized, model, progress)
    spans, scores = parallel_fragments(alignment)
    lines = text_a.shown.sentence_numbers[spans.start_a]
    places, texts = [], []
    for text, starts, lengths in ((text_a.shown, *spans[:2]), (text_b.shown, *spans[2:])):
        places += [(starts - text.starts[lines]).tolist(), (starts + lengths - text.starts[lines]).tolist()]
        texts.append(map(str if pretokenized else closed_up, spaced(text, starts, lengths)))
    _log.info("%s fragments in %s pairs of lines.", f"{len(lines):,}", f"{len(text_a.shown):,}")
    return list(map(Fragment, lines.tolist(), *places, scores.tolist(), *texts))


def _inner_links(spans: Spans, links: Links) -> list[str]:
    firsts = np.searchsorted(links.a, spans.start_a)
    sizes = np.searchsorted(links.a, spans.start_a + spans.length_a) - firsts
    inner = runs(firsts, sizes)
    in_a, in_b = links.a[inner] - spans.start_a.repeat(sizes), links.b[inner] - spans.start_b.repeat(sizes)
    names = [f"{i}-{j}" for i in range(LONGEST_PHRASE) for j in range(LONGEST_PHRASE)]
    text = Corpus(in_a * LONGEST_PHRASE + in_b, starts_of(sizes), names)
    return spaced(text, text.starts[:-1], sizes)


def _read_links(source: Lines, a: Corpus, b: Corpus) -> Links:
    lines, name = load_lines(source, "links")
    if len(lines) != len(a):
        raise PseudoalignError(f"{name} has {len(lines):,} lines and the texts have {len(a):,}")
    found: list[int] = []
    bounds = zip(lines, a.starts.tolist(), b.starts.tolist(), a.lengths.tolist(), b.lengths.tolist(), strict=False)
    for number, (line, start_a, start_b, length_a, length_b) in enumerate(bounds, 1):
        for link in line.split():
            if not (match := _LINK.fullmatch(link)):
                raise PseudoalignError(f"{name}, line {number}: {link[:40]!r} is not a link such as 0-1")
            i, j = int(match[1]), int(match[2])
            if i >= length_a or j >= length_b:
                raise PseudoalignError(
                    f"{name}, line {number}: the link {link} lies outside sentences of {length_a} and {length_b} "
                    "tokens. Positions count from 0, and the first file's comes first"
                )
            found.append(start_a + i << 32 | start_b + j)
    cells = np.unique(np.array(found, np.int64))
    return Links(cells >> 32, cells & 0xFFFFFFFF, np.ones(len(cells), np.float32))
