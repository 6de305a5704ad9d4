"""`phrases`: a phrase table, or the parallel fragments of sentences that only partly correspond."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aligner.words.corpus import Corpus, runs, starts_of
from aligner.words.fragments import parallel_fragments
from aligner.words.links import Links
from aligner.words.phrases import Spans, score_phrases
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .choices import LONGEST_PHRASE, SYMMETRIZATIONS, check_choice, check_range
from .links import aligned
from .texts import Lines, join_words, load_lines, parallel_texts, words_of

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})(?::[0-9.]+)?")
# Moses's own escapes for what its tables cannot hold. An ampersand is left, as text prepared for Moses is escaped.
_MOSES_ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;"})
_notes = logging.getLogger(__name__)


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

    def moses(self) -> str:
        line = "%s ||| %s ||| %g %g %g %g ||| %s ||| %d %d %d" % self  # noqa: UP031 - Twice as fast, for millions.
        if line.count("|") == 12 and "[" not in line and "]" not in line:
            return line
        return self._replace(
            source=self.source.translate(_MOSES_ESCAPES), target=self.target.translate(_MOSES_ESCAPES)
        ).moses()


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
) -> Iterator[PhrasePair]:
    """The phrase table of two line-parallel texts, row by row, in Moses's order.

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
        text_a, text_b = parallel_texts(a, b, pretokenized=True)
        found = _read_links(links, text_a.shown, text_b.shown)
    return _table(_sorted(text_a.shown), text_b.shown, found, max_length, min_count, progress)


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
        texts.append(map(" ".join if pretokenized else join_words, words_of(text, starts, lengths)))
    _notes.info("%s fragments in %s pairs of lines.", f"{len(lines):,}", f"{len(text_a.shown):,}")
    return list(map(Fragment, lines.tolist(), *places, scores.tolist(), *texts))


def _sorted(text: Corpus) -> Corpus:
    """Numbered in the order of a table's lines, since the table comes in batches by first word."""
    order = sorted(range(len(text.words)), key=lambda word: _in_table(text.words[word]))
    return Corpus(np.argsort(order).astype(np.int32)[text.tokens], text.starts, [text.words[word] for word in order])


def _in_table(phrase: str) -> str:
    return (phrase.translate(_MOSES_ESCAPES) if "|" in phrase or "[" in phrase or "]" in phrase else phrase) + " ||| "


def _table(a: Corpus, b: Corpus, links: Links, longest: int, least: int, progress: Progress) -> Iterator[PhrasePair]:
    written = 0
    for spans, scores, counts in score_phrases(a, b, links, longest=longest, least_count=least):
        sources = list(map(" ".join, words_of(a, spans.start_a, spans.length_a)))
        targets = list(map(" ".join, words_of(b, spans.start_b, spans.length_b)))
        rows = map(PhrasePair, sources, targets, *scores.T.tolist(), _inner_links(spans, links), *counts.T.tolist())
        yield from sorted(rows, key=lambda row: _in_table(row.source) + _in_table(row.target))
        written += len(sources)
        progress("Writing phrase pairs", written, None)
    progress("Writing phrase pairs", written, written)
    _notes.info("%s phrase pairs.", f"{written:,}")


def _inner_links(spans: Spans, links: Links) -> list[str]:
    firsts = np.searchsorted(links.a, spans.start_a)
    sizes = np.searchsorted(links.a, spans.start_a + spans.length_a) - firsts
    inner = runs(firsts, sizes)
    in_a, in_b = links.a[inner] - spans.start_a.repeat(sizes), links.b[inner] - spans.start_b.repeat(sizes)
    names = [f"{i}-{j}" for i in range(LONGEST_PHRASE) for j in range(LONGEST_PHRASE)]
    text = Corpus(in_a * LONGEST_PHRASE + in_b, starts_of(sizes), names)
    return list(map(" ".join, words_of(text, text.starts[:-1], sizes)))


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
