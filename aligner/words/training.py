"""IBM Model 1, then an HMM, with the two directions trained to agree (Liang, Taskar and Klein 2006).

Both directions read one table of link counts, which is pooled over stems and starts from the likeness of spellings.
In the HMM a cell does not see its own count, so a rare word cannot vouch for itself and collect its neighbours.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, slices
from aligner.parallel import in_parallel
from aligner.spelling import stem

from . import kernels
from .corpus import Corpus, numbered, runs, starts_of, stretches
from .kernels import REACH
from .likeness import likeness
from .model import CLASSES, WordModel

LONGEST = 500
"""The most tokens of a sentence that the HMM takes at once."""

_STEM_LETTERS = (3, 5)
_COGNATE_LINKS = 0.6
# In a text of ten words, a word is still far rarer than one in ten, and a cognate no coincidence.
_FEWEST_TOKENS = 1000
_NULL = 0.06
_NULL_SMOOTHING = 5
_JUMP_SMOOTHING = (20, 50)
_LEAST_COUNT = 1e-3
_LEAST_SAVED_COUNT = 0.01
_LEAST_POSTERIOR = 0.05
# Work is cut up by size alone, and its results are summed in order, so the number of threads changes nothing.
_CHUNK = 1 << 17


class Posteriors(NamedTuple):
    """The cells that either direction finds likely, in order. Positions count tokens through the whole corpus."""

    a: Ints
    b: Ints
    forward: Floats
    """The probability that the token of B comes from the token of A."""
    reverse: Floats


class _WordLevels:
    """One language's words at each level: short stems, long stems, whole words."""

    def __init__(self, corpus: Corpus, frequencies: Ints, *, counted: bool) -> None:
        self.corpus, self.frequencies = corpus, frequencies
        self.stems = [numbered(stem(word, n) for word in corpus.words) for n in _STEM_LETTERS]
        pooled = [np.bincount(stems, frequencies)[stems] for stems in self.stems]
        self.others = (np.stack([*pooled, frequencies]) - counted).clip(0).astype(np.float32)
        commonest = np.argsort(-frequencies, kind="stable")[: min(CLASSES - 2, np.count_nonzero(frequencies))]
        classes = np.ones(len(frequencies), np.int32)
        classes[commonest] = np.arange(len(commonest)) + 2
        self.classes = classes[corpus.tokens]

    def nulls(self, linked: Floats) -> Floats:
        """For each token, the weight of coming from nothing: higher for words that often have no link."""
        unlinked = np.maximum(self.frequencies - linked, 0)
        usual = (unlinked.sum() + 1) / (self.frequencies.sum() + 1)
        weights: Floats = _NULL * (unlinked / usual + _NULL_SMOOTHING) / (self.frequencies + _NULL_SMOOTHING)
        return weights.astype(np.float32)[self.corpus.tokens]


def _jump_weights(seen: Floats) -> Floats:
    """One direction's expected jumps as the two factors of a weight, for every distance."""
    distances = np.arange(-REACH, REACH + 1)
    usual = seen[0].sum(0) + 10 / (1 + abs(distances - 1)) ** 1.5
    usual /= usual.sum()
    factors = seen + np.reshape(_JUMP_SMOOTHING, (2, 1, 1)) * usual
    factors /= factors.sum(2, keepdims=True)
    factors[1] /= usual
    distances = np.arange(-LONGEST - 1, LONGEST + 2)
    weights: Floats = np.ascontiguousarray(factors[:, :, distances.clip(-REACH, REACH) + REACH], np.float32)
    weights[0] *= (REACH / np.maximum(abs(distances), REACH)) ** 2
    return weights


class Trainer:
    """Expectation maximisation on sentence pairs whose words are those of `known`, what was learnt before them.

    If `frozen`, the text adds nothing to that, so the links of a sentence do not depend on the other sentences.
    """

    def __init__(self, a: Corpus, b: Corpus, known: WordModel, *, frozen: bool) -> None:
        self._a, self._b = (
            _WordLevels(text, before if frozen else before + text.frequencies, counted=not frozen)
            for text, before in zip((a, b), known.frequencies, strict=True)
        )
        self._tokens = np.float32(max((self._a.frequencies.sum() + self._b.frequencies.sum()) / 2, _FEWEST_TOKENS))
        sentences = a.sentence_numbers
        self._firsts_b, lengths_b = b.starts[sentences], b.lengths[sentences]
        self._first_cells = starts_of(lengths_b)
        self._cell_starts = self._first_cells[a.starts]
        self._chunks = stretches(self._cell_starts, _CHUNK)
        known_pairs = known.counts.indptr.astype(np.int64), known.counts.indices.astype(np.int32)
        self._cells, self._starts, self._columns = kernels.number_pairs(
            np.argsort(a.tokens, kind="stable"), starts_of(a.frequencies), b.tokens,
            self._firsts_b, lengths_b, self._first_cells, known_pairs, len(b.words),
        )  # fmt: skip
        self._rows = np.repeat(np.arange(len(a.words), dtype=np.int32), np.diff(self._starts))
        self._cognate = likeness(a.words, b.words, self._rows, self._columns)
        alike = np.flatnonzero(self._cognate)
        self._cognate[alike] = _COGNATE_LINKS * ((self._cognate[alike] - 0.45) / 0.55) ** 2
        self._known = runs(self._starts[:-1], np.diff(known.counts.indptr)), known.counts.data
        self._counts = np.zeros((len(_STEM_LETTERS) + 1, len(self._columns)), np.float32)
        self._counts[-1, self._known[0]] = self._known[1]
        self._ratios = np.empty((len(self._columns), 2), np.float32)
        self._jumps = known.jumps
        self._own: dict[tuple[int, int], tuple[Ints, Floats]] = {}

    def learn(self, *, hmm: bool) -> None:
        """One round of Model 1 or of the HMM."""
        infer = self._inference(hmm)

        def expect(chunk: tuple[int, int]) -> tuple[Ints, Floats, Floats]:
            posteriors, jumps = infer(chunk)
            agreed = posteriors[:, 0] * posteriors[:, 1]
            if not hmm:
                # Model 1 is so unsure that the plain product would leave almost no counts to go on.
                np.sqrt(agreed, out=agreed)
            cells = np.flatnonzero(agreed > _LEAST_COUNT)
            return cells.astype(np.int32), agreed[cells], jumps

        counts, seen = np.zeros(len(self._columns), np.float32), np.zeros_like(self._jumps)
        counts[self._known[0]] = self._known[1]
        own = {}
        for chunk, (cells, shares, jumps) in zip(self._chunks, in_parallel(expect, self._chunks), strict=True):
            np.add.at(counts, self._pairs(chunk)[cells], shares)
            seen += jumps
            own[chunk] = cells, shares
        self._counts[-1], self._own = counts, own
        if hmm:
            self._jumps = seen

    def posteriors(self, *, hmm: bool) -> Posteriors:
        infer = self._inference(hmm)

        def likely(chunk: tuple[int, int]) -> Posteriors:
            posteriors = infer(chunk)[0]
            cells = np.flatnonzero(np.maximum(posteriors[:, 0], posteriors[:, 1]) > _LEAST_POSTERIOR)
            forward, reverse = posteriors[cells].T.clip(0, 1)
            cells += self._cell_starts[chunk[0]]
            a = np.searchsorted(self._first_cells, cells, side="right") - 1
            return Posteriors(a, self._firsts_b[a] + cells - self._first_cells[a], forward, reverse)

        return Posteriors(*map(np.concatenate, zip(*in_parallel(likely, self._chunks), strict=True)))

    def model(self) -> WordModel:
        kept = np.flatnonzero(self._counts[-1] > _LEAST_SAVED_COUNT)
        words = self._a.corpus.words, self._b.corpus.words
        pairs = self._rows[kept], self._columns[kept]
        counts = csr_array((self._counts[-1, kept], pairs), shape=(len(words[0]), len(words[1])))
        return WordModel(words, (self._a.frequencies, self._b.frequencies), counts, self._jumps)

    def _pairs(self, chunk: tuple[int, int]) -> Ints:
        return self._cells[self._cell_starts[chunk[0]] : self._cell_starts[chunk[1]]]

    def _lexical(self, pairs: Ints | slice, own: Floats | None = None) -> Floats:
        rows, columns, cognate = self._rows[pairs], self._columns[pairs], self._cognate[pairs]
        ratios = np.ones((2, len(rows)), np.float32)
        own = np.zeros(len(rows), np.float32) if own is None else own
        for counts, others_a, others_b in zip(self._counts, self._a.others, self._b.others, strict=True):
            kernels.lexical_ratios(
                counts[pairs], own, cognate, others_a.take(rows), others_b.take(columns), self._tokens, ratios
            )
        return ratios.T

    def _update_ratios(self) -> None:
        def pool(level: int) -> None:
            # The words are sorted, so those that share a stem are neighbours.
            groups = self._starts[np.flatnonzero(np.diff(self._a.stems[level], prepend=-1, append=-1))]
            kernels.pool_counts(groups, self._columns, self._b.stems[level], self._counts[-1], self._counts[level])

        def update(pairs: slice) -> None:
            self._ratios[pairs, 0], self._ratios[pairs, 1] = self._lexical(pairs).T

        in_parallel(pool, range(len(_STEM_LETTERS)))
        in_parallel(update, slices(len(self._columns), _CHUNK))

    def _inference(self, hmm: bool) -> Callable[[tuple[int, int]], tuple[Floats, Floats]]:
        """Under the present counts: from a chunk of sentences to its posteriors (cells × 2) and expected jumps."""
        self._update_ratios()
        a, b = self._a, self._b
        if hmm:
            linked = self.model().counts
            nulls = b.nulls(linked.sum(0)), a.nulls(linked.sum(1))
            weights = [_jump_weights(seen) for seen in self._jumps]

        def infer(chunk: tuple[int, int]) -> tuple[Floats, Floats]:
            pairs, seen = self._pairs(chunk), np.zeros_like(self._jumps)
            cells = self._ratios.take(pairs, axis=0)
            starts = [side.corpus.starts[chunk[0] : chunk[1] + 1] for side in (a, b)]
            if not hmm:
                kernels.model1(cells, starts[0], starts[1], _NULL)
                return cells, seen
            if chunk in self._own:
                counted, shares = self._own[chunk]
                cells[counted] = self._lexical(pairs[counted], shares)
            for n, side in enumerate((b, a)):
                kernels.hmm(cells, n, starts[n], starts[1 - n], nulls[n], side.classes, weights[n], seen[n])
            return cells, seen

        return infer
