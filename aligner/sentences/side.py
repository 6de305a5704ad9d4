"""One language's sentences as arrays: terms, lengths and what stands at their ends."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints
from aligner.spelling import stem, unaccented
from aligner.words.corpus import Corpus, numbered, runs, starts_of

type Tokenize = Callable[[str], list[str]]

# The words' evidence costs the product of two sentences' lengths, so only the start of a huge one is read.
MOST_TERMS = 400
_STEM_LETTERS = 4

# Translations keep much of their punctuation, so each kind of mark is a term, whatever its script.
_KINDS = {
    "?": "?？؟",
    "!": "!！",
    ":": ":：",
    ";": ";；؛",
    ",": ",，、،",
    "(": "(（[",
    ")": ")）]",
    '"': '"“”„«»「」『』',
    "-": "—–",
    "…": "…",
    "%": "%％",
}
_KIND = {mark: kind for kind, marks in _KINDS.items() for mark in marks}
_MARK = re.compile(rf"([{re.escape(''.join(_KIND))}](?<![0-9],(?=[0-9])))")


class Terms(NamedTuple):
    """Sentence n holds `ids[starts[n]:starts[n + 1]]`."""

    ids: Ints
    starts: Ints


@dataclass(frozen=True)
class Side:
    sentences: Sequence[str]
    stems: Corpus
    words: dict[str, int]
    """The number of each whole word's stem."""
    lengths: Ints
    """Characters other than spaces."""
    seams: Ints
    """What kind of boundary follows each sentence, such as a colon and then a small letter."""
    documents: Ints
    """Document n holds the sentences from `documents[n]` to `documents[n + 1]`."""

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def terms(self) -> Terms:
        return Terms(self.stems.tokens, self.stems.starts)

    def characters(self, spans: Ints) -> Ints:
        """The length of each row of (start, end)."""
        lengths: Ints = self._ends[spans[:, 1]] - self._ends[spans[:, 0]]
        return lengths

    def passages(self, spans: Ints) -> Corpus:
        """The terms of each row of (start, end), as one sentence."""
        firsts, lasts = self.stems.starts[spans].T
        return Corpus(self.stems.tokens[runs(firsts, lasts - firsts)], starts_of(lasts - firsts), self.stems.words)

    def document_of(self, sentences: Ints) -> Ints:
        return np.searchsorted(self.documents, sentences, side="right") - 1

    @cached_property
    def _ends(self) -> Ints:
        return starts_of(self.lengths)


def boxes(a: Side, b: Side) -> Ints:
    """Each pair of documents as one bead."""
    return np.column_stack([a.documents[:-1], a.documents[1:], b.documents[:-1], b.documents[1:]])


def term_of(word: str) -> str:
    """A crude stem, but it serves every language and lets a small text repeat itself."""
    return stem(unaccented(word), _STEM_LETTERS)


def read_side(documents: Sequence[Sequence[str]], tokenize: Tokenize) -> Side:
    sentences = list(chain.from_iterable(documents))
    words = Corpus.of(_words_and_marks(sentence[: 40 * MOST_TERMS], tokenize)[:MOST_TERMS] for sentence in sentences)
    stems = Corpus.of([map(term_of, words.words)])
    return Side(
        sentences,
        Corpus(stems.tokens[words.tokens], words.starts, stems.words),
        dict(zip(words.words, stems.tokens.tolist(), strict=True)),
        np.array([len("".join(sentence.split())) for sentence in sentences], np.int64),
        numbered(_seams(sentences)).astype(np.int64),
        starts_of(np.array([len(document) for document in documents], np.int64)),
    )


def _words_and_marks(sentence: str, tokenize: Tokenize) -> list[str]:
    found: list[str] = []
    for piece in _MARK.split(sentence):
        found += [_KIND[piece]] if piece in _KIND else tokenize(piece)
    return found


def _seams(sentences: Sequence[str]) -> Iterable[str]:
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        yield _shape(sentence.rstrip()[-1:]) + _shape(following.lstrip()[:1])


def _shape(character: str) -> str:
    return "a" if character.islower() else "A" if character.isalnum() else character or " "
