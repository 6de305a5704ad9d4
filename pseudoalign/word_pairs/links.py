"""`words`: which word translates which, in sentences that translate each other."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints
from aligner.words.alignment import AlignedCorpus, align_words
from aligner.words.corpus import Corpus, stretches
from aligner.words.links import Links
from pseudoalign.lines import Lines, language_pair
from pseudoalign_types import Progress, no_progress

from .choices import SYMMETRIZATIONS, check_choice
from .saved import load_model, save_model
from .texts import ParallelTexts, Text

_BATCH = 100_000
_log = logging.getLogger(__name__)


class WordLink(NamedTuple):
    """Lines and positions count from 0."""

    line: int
    position_a: int
    position_b: int
    word_a: str
    word_b: str
    probability: float


@dataclass(frozen=True, repr=False)
class WordAlignment:
    """Iterating gives every `WordLink`, in order."""

    tokens_a: Corpus
    tokens_b: Corpus
    """`tokens_a[line]` lists the tokens that positions count."""
    _links: Links
    _alignment: AlignedCorpus
    _langs: tuple[str, str]

    def __len__(self) -> int:
        return len(self._links.a)

    def __iter__(self) -> Iterator[WordLink]:
        a, b = self.tokens_a, self.tokens_b
        for links, lines, in_a, in_b, _ in self._batches():
            words_a, words_b = (
                map(t.words.__getitem__, t.tokens[at].tolist()) for t, at in ((a, links.a), (b, links.b))
            )
            yield from map(WordLink, lines.tolist(), in_a, in_b, words_a, words_b, links.probability.tolist())

    def pharaoh(self, *, probabilities: bool = False) -> Iterator[str]:
        """For each line of the input, even an empty one, its links as `i-j` or `i-j:probability`."""
        form = "{}-{}:{:.3f}" if probabilities else "{}-{}"
        for links, _, in_a, in_b, starts in self._batches():
            written = list(map(form.format, in_a, in_b, links.probability.tolist()))
            yield from (" ".join(written[start:end]) for start, end in pairwise(starts))

    def save_model(self, path: str | os.PathLike[str]) -> None:
        """Keep what was learnt, for the `model` option of `words` and `phrases`."""
        save_model(path, self._alignment.model, self._langs)

    def _batches(self) -> Iterator[tuple[Links, Ints, list[int], list[int], list[int]]]:
        """Some lines' links; the line and the two positions of each; and where each line's links start."""
        starts = np.searchsorted(self._links.a, self.tokens_a.starts)
        for first, end in stretches(starts, _BATCH):
            links = self._links.where(np.arange(starts[first], starts[end]))
            lines = np.repeat(np.arange(first, end), np.diff(starts[first : end + 1]))
            in_a, in_b = links.a - self.tokens_a.starts[lines], links.b - self.tokens_b.starts[lines]
            yield links, lines, in_a.tolist(), in_b.tolist(), (starts[first : end + 1] - starts[first]).tolist()


def words(
    a: Lines,
    b: Lines,
    *,
    langs: Sequence[str],
    pretokenized: bool = False,
    symmetrize: str = "posterior",
    model: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> WordAlignment:
    """Link the words of two line-parallel texts, each a path or a list of lines.

    Without `model`, which is the path of a saved one, everything is learnt from the two texts.
    """
    check_choice("symmetrization", symmetrize, SYMMETRIZATIONS)
    text_a, text_b, alignment = aligned(a, b, langs, pretokenized, model, progress)
    links = alignment.links(symmetrize)
    _log.info("%s links in %s sentence pairs.", f"{len(links.a):,}", f"{len(text_a.shown):,}")
    return WordAlignment(text_a.shown, text_b.shown, links, alignment, language_pair(langs))


def aligned(
    a: Lines,
    b: Lines,
    langs: Sequence[str],
    pretokenized: bool,
    model: str | os.PathLike[str] | None,
    progress: Progress,
) -> tuple[Text, Text, AlignedCorpus]:
    pair = language_pair(langs)
    saved = None if model is None else load_model(model, pair)
    texts = ParallelTexts(a, b, pretokenized=pretokenized)
    text_a, text_b, pieces = texts.a, texts.b, texts.in_pieces(pair)
    del texts  # With its lines, which take more memory than their tokens.
    return text_a, text_b, align_words(*pieces, model=saved, progress=progress)
