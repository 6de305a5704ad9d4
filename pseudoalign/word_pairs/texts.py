"""Lines of text as corpora, and tokens as text again."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from aligner.arrays import Ints
from aligner.words.corpus import Corpus, runs
from aligner.words.training import LONGEST
from indexer.tokens import normalize
from pseudoalign.lines import Lines, check_same_length, load_lines

from .written import folded, tokens_of, words_of

_TOKEN = re.compile(r"\S+", re.ASCII)
_WRITTEN_WORD = regex.compile(r"\p{L}[\p{No}\p{L}\p{M}\u200c\u200d]+")
_LINES_TO_JUDGE = 30
_LEAST_CORRELATION = 0.4
_log = logging.getLogger(__name__)


class Text(NamedTuple):
    """The same tokens twice."""

    folded: Corpus
    """As they are compared."""
    shown: Corpus
    """As they are printed."""

    @classmethod
    def of(cls, lines: Sequence[str], *, pretokenized: bool) -> "Text":
        """The user's own tokens, or else the tokeniser's in lower case."""
        if pretokenized:
            # As Moses and fast_align do, so that their links fit: a no-break space parts nothing.
            shown = Corpus.of(map(_TOKEN.findall, lines))
            return cls(shown.respelled(map(normalize, shown.words)), shown)
        tokens = Corpus.of(map(tokens_of, lines))
        chunks = Counter(chunk for line in lines if not line.isascii() for chunk in line.split() if not chunk.isascii())
        written = [word for chunk, _ in chunks.most_common() for word in _WRITTEN_WORD.findall(chunk)]
        shown = Corpus(tokens.tokens, tokens.starts, _respelled(tokens.words, written))
        return cls(tokens.respelled(normalize(word) if word[0].isdigit() else word for word in tokens.words), shown)

    @classmethod
    def of_words(cls, lines: Sequence[str], lang: str) -> "Text":
        """Whole words, as they are written."""
        shown = Corpus.of(words_of(line, lang) for line in lines)
        return cls(shown.respelled(map(folded, shown.words)), shown)


def _respelled(tokens: Sequence[str], written: Sequence[str]) -> list[str]:
    """Undo what folding does beyond case (ß, a final sigma, joiners), by the first written form of each word."""
    forms = {normalize(word): word.replace("İ", "i").lower() for word in reversed(written) if not word.isascii()}
    return [forms.get(word, word) for word in tokens]


def spaced(text: Corpus, starts: Ints, lengths: Ints) -> list[str]:
    """The words of each run of tokens, with spaces between them. One join and one split serve all the runs."""
    numbers = np.insert(text.tokens[runs(starts, lengths)], np.cumsum(lengths), len(text.words))
    return (" ".join(np.array([*text.words, "\n"], object)[numbers].tolist()) + " ").split(" \n ")[:-1]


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
