"""One language's sentences as arrays: terms, lengths and what stands at their ends."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.spelling import stem, unaccented
from aligner.words.chunks import Tokenize, remembering
from aligner.words.corpus import Corpus, numbered, runs, starts_of

# The words' evidence costs the product of two sentences' lengths, so only the start of a huge one is read.
MOST_TERMS = 400
_STEM_LETTERS = 4
_UNSEEN_TOKENS = 100
"""A word is not common just because its text is very short."""
_OWN_SUBJECT = 0.3
"""Higher costs recall on planted translations, and lower lets Wikipedia's definitions pass for translations."""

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
    rarity: Floats
    """For each place, one over the chance of its term: a rare word that finds its translation weighs more (Ma 2006)."""


class Postings(NamedTuple):
    """Term n stands in the sentences `ids[starts[n]:starts[n + 1]]`."""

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

    @cached_property
    def rarity(self) -> Floats:
        """One over each term's relative frequency."""
        return ((len(self.stems.tokens) + _UNSEEN_TOKENS) / (self.stems.frequencies + 1)).astype(np.float32)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.stems.tokens, self.stems.starts, self.rarity[self.stems.tokens])

    @cached_property
    def postings(self) -> Postings:
        holders = self.stems.counts().tocsc()
        return Postings(holders.indices.astype(np.int32), holders.indptr.astype(np.int64))

    @cached_property
    def terms_within_subject(self) -> Terms:
        """With a term as likely as the rest of its document makes it. Any sentence on guitars may hold "guitar",
        and a name that stands nowhere else in the corpus is no surprise in the one article about it.
        """
        documents = self.document_of(self.stems.sentence_numbers)
        _, alike, counts = np.unique(documents * len(self.stems.words) + self.stems.tokens, False, True, True)
        within = (counts[alike] - 0.5) / (np.bincount(documents)[documents] + _UNSEEN_TOKENS)
        chance = _OWN_SUBJECT * within + (1 - _OWN_SUBJECT) / self.terms.rarity
        return self.terms._replace(rarity=np.minimum(1 / chance, self.terms.rarity).astype(np.float32))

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
    def numeric(self) -> Bools:
        """Whether each term is a number."""
        return np.array([term[:1].isdigit() for term in self.stems.words], np.bool_)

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
    words_of = remembering(partial(_words_and_marks, tokenize=tokenize))
    words = Corpus.of(words_of(sentence[: 40 * MOST_TERMS])[:MOST_TERMS] for sentence in sentences)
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
