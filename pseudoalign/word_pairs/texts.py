"""Lines of text as corpora, and tokens as text again."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import regex

from aligner.arrays import Ints
from aligner.words.chunks import Tokenize, remembering
from aligner.words.corpus import Corpus, runs
from aligner.words.training import LONGEST
from indexer.tokens import normalize
from pseudoalign.lines import Lines, check_same_length, load_lines
from pseudoalign_types import PseudoalignError

from .long_lines import MOST_UNCUT, cut_up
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
            shown = Corpus.of(map(tokenizer(pretokenized), lines))
            return cls(shown.respelled(map(normalize, shown.words)), shown)
        tokens = Corpus.of(map(tokenizer(pretokenized), lines))
        chunks = Counter(chunk for line in lines if not line.isascii() for chunk in line.split() if not chunk.isascii())
        written = [word for chunk, _ in chunks.most_common() for word in _WRITTEN_WORD.findall(chunk)]
        shown = Corpus(tokens.tokens, tokens.starts, _respelled(tokens.words, written))
        return cls(tokens.respelled(normalize(word) if word[0].isdigit() else word for word in tokens.words), shown)

    @classmethod
    def of_words(cls, lines: Sequence[str], lang: str) -> "Text":
        """Whole words, as they are written."""
        shown = Corpus.of(map(remembering(partial(words_of, lang=lang)), lines))
        return cls(shown.respelled(map(folded, shown.words)), shown)


def tokenizer(pretokenized: bool) -> Tokenize:
    return _TOKEN.findall if pretokenized else remembering(tokens_of)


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


class ParallelTexts:
    """Two texts that translate each other line by line."""

    def __init__(self, a: Lines, b: Lines, *, pretokenized: bool) -> None:
        lines_a, name_a, lines_b, name_b = load_both(a, b)
        check_same_length(lines_a, name_a, lines_b, name_b)
        self._lines, self._names, self._pretokenized = (lines_a, lines_b), f"{name_a} and {name_b}", pretokenized
        self.a, self.b = (Text.of(lines, pretokenized=pretokenized) for lines in self._lines)
        self._lengths = lengths = np.stack([self.a.folded.lengths, self.b.folded.lengths])
        if not looks_parallel(*lengths):
            _log.warning(
                "The lengths of the lines in %s hardly agree. If they are not translations line by line, "
                "run `sentences` first.", self._names,
            )  # fmt: skip
        _warn(
            np.flatnonzero((lengths.min(0) == 0) & (lengths.max(0) > 0)), "with words on one side only, and so no links"
        )

    def in_pieces(self, langs: Sequence[str]) -> tuple[Corpus, Corpus]:
        """The folded tokens, with each overlong pair of lines as several sentence pairs."""
        tokenize, uncut = tokenizer(self._pretokenized), []
        starts = [np.column_stack([self.a.folded.starts, self.b.folded.starts])]
        for line in np.flatnonzero(self._lengths.max(0) > LONGEST).tolist():
            pieces = cut_up((self._lines[0][line], self._lines[1][line]), langs, tokenize, self._pretokenized)
            sizes = np.array([[len(tokenize(text)) for text in piece] for piece in pieces])
            if (longest := sizes.min(1).max()) > MOST_UNCUT:
                raise PseudoalignError(
                    f"{self._names}, line {line + 1}: in {longest:,} tokens, no sentences were found that translate "
                    f"each other. The limit is {MOST_UNCUT:,}: put each sentence on a line of its own"
                )
            uncut += [line] if sizes.max() > LONGEST else []
            starts.append(np.minimum(starts[0][line] + sizes[:-1].cumsum(0), starts[0][line + 1]))
        _warn(uncut, f"with over {LONGEST} tokens in a sentence, aligned in pieces and less exactly")
        a, b = np.sort(np.concatenate(starts).T.copy())
        return replace(self.a.folded, starts=a), replace(self.b.folded, starts=b)


def _warn(lines: Sequence[int] | Ints, what: str) -> None:
    if len(lines):
        _log.warning("Lines %s: %s (the first is line %s).", what, f"{len(lines):,}", lines[0] + 1)
