"""Word alignment of a whole corpus, in bounded memory."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Ints
from aligner.spelling import unaccented
from pseudoalign_types import Progress, no_progress

from .corpus import Corpus, runs, starts_of, stretches
from .links import Links, symmetrize
from .model import JUMPS, WordModel
from .training import LONGEST, Posteriors, Trainer

BLOCK_CELLS = 40_000_000
"""A corpus with more cells is trained block by block, each starting from the counts of those before it."""


@dataclass(frozen=True, slots=True)
class AlignedCorpus:
    a: Corpus
    b: Corpus
    """The two texts, numbered by the words of the model."""
    posteriors: Posteriors
    model: WordModel

    def links(self, method: str = "posterior") -> Links:
        return symmetrize(self.posteriors, self.a, self.b, self.model, method)


def align_words(
    a: Corpus,
    b: Corpus,
    *,
    model: WordModel | None = None,
    model1_rounds: int = 4,
    hmm_rounds: int = 4,
    progress: Progress = no_progress,
) -> AlignedCorpus:
    """Align the tokens of parallel sentences, which are already case-folded. A given model is applied unchanged."""
    frozen = model is not None
    a, b, model = _shared_words(a, b, model or _blank())
    pieces_a, pieces_b = _pieces(a, b)
    cells = starts_of(pieces_a.lengths * pieces_b.lengths)
    blocks = stretches(cells, int(cells[-1] // (cells[-1] // BLOCK_CELLS + 1)) + 1) if cells[-1] else []
    rounds = [True] if frozen else [False] * model1_rounds + [True] * hmm_rounds
    found = [Posteriors(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))]
    for block, (first, end) in enumerate(blocks):
        sentences = np.arange(first, end)
        trainer = Trainer(pieces_a.take(sentences), pieces_b.take(sentences), model, frozen=frozen)
        for done, hmm in enumerate(rounds[:-1], block * len(rounds) + 1):
            trainer.learn(hmm=hmm)
            progress("Aligning words", done, len(blocks) * len(rounds))
        part = trainer.posteriors(hmm=rounds[-1])
        found.append(part._replace(a=part.a + pieces_a.starts[first], b=part.b + pieces_b.starts[first]))
        model = trainer.model()
        del trainer
        progress("Aligning words", (block + 1) * len(rounds), len(blocks) * len(rounds))
    return AlignedCorpus(a, b, Posteriors(*map(np.concatenate, zip(*found, strict=True))), model)


def _blank() -> WordModel:
    never = np.empty(0, np.int64)
    jumps = np.zeros(JUMPS, np.float32)
    return WordModel(([], []), (never, never), csr_array((0, 0), dtype=np.float32), jumps)


def _shared_words(a: Corpus, b: Corpus, model: WordModel) -> tuple[Corpus, Corpus, WordModel]:
    """The texts and the model, numbered by one sorted list of words for each side."""
    texts, moves, frequencies = [], [], []
    for text, known, before in zip((a, b), model.words, model.frequencies, strict=True):
        plain = [unaccented(word) for word in text.words]
        words = sorted({*plain, *known})
        numbers = {word: number for number, word in enumerate(words)}
        texts.append(Corpus(np.array([numbers[word] for word in plain], np.int32)[text.tokens], text.starts, words))
        moves.append(np.array([numbers[word] for word in known], np.int32))
        frequencies.append(np.bincount(moves[-1], before, len(words)).astype(np.int64))
    a, b = texts
    old = model.counts.tocoo()
    counts = csr_array((old.data, (moves[0][old.row], moves[1][old.col])), shape=(len(a.words), len(b.words)))
    return a, b, WordModel((a.words, b.words), (frequencies[0], frequencies[1]), counts, model.jumps)


def _pieces(a: Corpus, b: Corpus) -> tuple[Corpus, Corpus]:
    """The same tokens, with both sides of an overlong pair cut into the same number of equal pieces."""
    counts = np.maximum(-(-np.maximum(a.lengths, b.lengths) // LONGEST), 1)
    sentence, piece = np.repeat(np.arange(len(a)), counts), runs(np.zeros_like(counts), counts)

    def cut(text: Corpus) -> Corpus:
        starts: Ints = text.starts[sentence] + text.lengths[sentence] * piece // counts[sentence]
        return Corpus(text.tokens, np.append(starts, len(text.tokens)), text.words)

    return cut(a), cut(b)
