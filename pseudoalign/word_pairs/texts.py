"""Lines of text as corpora, and tokens as text again."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from aligner.arrays import Ints
from aligner.words.corpus import Corpus, runs
from aligner.words.training import LONGEST
from indexer.tokens import index_terms, normalize, tokenize
from pseudoalign.lines import Lines, check_same_length, load_lines
from pseudoalign_types import PAIR_MARK, spelled

_WRITTEN_WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
_LINES_TO_JUDGE = 30
_LEAST_CORRELATION = 0.4
_log = logging.getLogger(__name__)


class Text(NamedTuple):
    """The same tokens twice."""

    folded: Corpus
    """As they are compared."""
    shown: Corpus
    """As they are printed: the user's own if pretokenized, else in lower case."""

    @classmethod
    def of(cls, lines: Sequence[str], *, pretokenized: bool) -> "Text":
        if pretokenized:
            shown = Corpus.of(map(str.split, lines))
            return cls(shown.respelled(map(normalize, shown.words)), shown)
        folded = Corpus.of(map(tokenize, lines))
        chunks = Counter(chunk for line in lines if not line.isascii() for chunk in line.split() if not chunk.isascii())
        written = [word for chunk, _ in chunks.most_common() for word in _WRITTEN_WORD.findall(chunk)]
        return cls(folded, Corpus(folded.tokens, folded.starts, respell(folded.words, written)))


def respell(folded: Sequence[str], written: Sequence[str]) -> list[str]:
    """Undo what folding does beyond case (ß, a final sigma, joiners), by the first written form of each word."""
    forms = {normalize(word): word.replace("İ", "i").lower() for word in reversed(written) if not word.isascii()}
    return [forms.get(word, word) for word in folded]


def spaced(text: Corpus, starts: Ints, lengths: Ints) -> list[str]:
    """The words of each run of tokens, with spaces between them. One join and one split serve all the runs."""
    numbers = np.insert(text.tokens[runs(starts, lengths)], np.cumsum(lengths), len(text.words))
    return (" ".join(np.array([*text.words, "\n"], object)[numbers].tolist()) + " ").split(" \n ")[:-1]


def closed_up(phrase: str) -> str:
    """Without the spaces between tokens of a script that is written without them."""
    words = phrase.split(" ")
    joined = words[0]
    for left, right in pairwise(words):
        glue = spelled(left + PAIR_MARK)[len(left) :]
        unspaced = not left.isascii() and normalize(left + PAIR_MARK + right) in index_terms(left + glue + right)
        joined += (glue if unspaced else " ") + right
    return joined


def load_both(a: Lines, b: Lines) -> tuple[list[str], str, list[str], str]:
    """Each text's lines and name. Blank lines past the end of the other text are no lines."""
    (lines_a, name_a), (lines_b, name_b) = load_lines(a, "a"), load_lines(b, "b")
    size = min(len(lines_a), len(lines_b))
    if not any(map(str.strip, lines_a[size:] + lines_b[size:])):
        del lines_a[size:], lines_b[size:]
    return lines_a, name_a, lines_b, name_b


def looks_parallel(lengths_a: Ints, lengths_b: Ints) -> bool:
    """Long lines have long translations. Too few lines to tell by get the benefit of the doubt."""
    if len(lengths_a) != len(lengths_b):
        return False
    both = (lengths_a > 0) & (lengths_b > 0)
    sizes = np.log([lengths_a[both], lengths_b[both]])
    if both.sum() < _LINES_TO_JUDGE or sizes.std(1).min() < 0.1:
        return True
    return bool(np.corrcoef(sizes)[0, 1] >= _LEAST_CORRELATION)


def parallel_texts(a: Lines, b: Lines, *, pretokenized: bool) -> tuple[Text, Text]:
    lines_a, name_a, lines_b, name_b = load_both(a, b)
    check_same_length(lines_a, name_a, lines_b, name_b)
    text_a, text_b = (Text.of(lines, pretokenized=pretokenized) for lines in (lines_a, lines_b))
    lengths = np.stack([text_a.folded.lengths, text_b.folded.lengths])
    if not looks_parallel(*lengths):
        _log.warning(
            "The lengths of the lines in %s and %s hardly agree. If they are not translations line by line, "
            "run `sentences` first.", name_a, name_b,
        )  # fmt: skip
    for lines, what in (
        (np.flatnonzero((lengths.min(0) == 0) & (lengths.max(0) > 0)), "with words on one side only, and so no links"),
        (np.flatnonzero(lengths.max(0) > LONGEST), f"of over {LONGEST} tokens, aligned in pieces and less exactly"),
    ):
        if len(lines):
            _log.warning("Lines %s: %s (the first is line %s).", what, f"{len(lines):,}", lines[0] + 1)
    return text_a, text_b
