"""Tokenised text as arrays of word numbers."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Ints


def runs(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges `first : first + length`, joined."""
    ends = np.cumsum(lengths, dtype=np.int64)
    joined: Ints = np.repeat(firsts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return joined


def starts_of(lengths: Ints) -> Ints:
    """Where each run starts when runs of these lengths are joined, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def stretches(starts: Ints, size: int) -> list[tuple[int, int]]:
    """Cut the runs that begin at `starts` into consecutive groups of about `size` items."""
    cuts = np.unique([0, *np.searchsorted(starts, np.arange(size, starts[-1], size)), len(starts) - 1])
    return list(pairwise(cuts.tolist()))


@dataclass(frozen=True, slots=True)
class Corpus:
    """Sentences of one language. Sentence n is `tokens[starts[n] : starts[n + 1]]`."""

    tokens: Ints
    starts: Ints
    words: Sequence[str]
    """What each word number stands for, in order of first appearance."""

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> Self:
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, starts = array("i"), array("q", [0])
        for sentence in sentences:
            tokens.extend(map(numbers.__getitem__, sentence))
            starts.append(len(tokens))
        return cls(np.array(tokens, np.int32), np.array(starts, np.int64), list(numbers))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, sentence: int) -> list[str]:
        start, end = self.starts[:-1][sentence], self.starts[1:][sentence]
        return [self.words[word] for word in self.tokens[start:end].tolist()]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def frequencies(self) -> Ints:
        """How often each word stands in the text."""
        return np.bincount(self.tokens, minlength=len(self.words))

    @property
    def sentence_numbers(self) -> Ints:
        """The sentence of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def take(self, sentences: Ints) -> "Corpus":
        """These sentences, with the same word numbers."""
        lengths = self.lengths[sentences]
        return Corpus(self.tokens[runs(self.starts[sentences], lengths)], starts_of(lengths), self.words)

    def respelled(self, spellings: Iterable[str]) -> "Corpus":
        """The same text with a new spelling for each word. Words that now look the same become one."""
        merged = Corpus.of([spellings])
        return Corpus(merged.tokens[self.tokens], self.starts, merged.words)

    def counts(self) -> csr_array:
        """Sentences × words."""
        ones = np.ones(len(self.tokens), np.float32)
        return csr_array((ones, (self.sentence_numbers, self.tokens)), shape=(len(self), len(self.words)))


def numbered(spellings: Iterable[str]) -> Ints:
    """One number for each distinct spelling, in order of first appearance."""
    return Corpus.of([spellings]).tokens
