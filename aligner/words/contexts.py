"""Translations from unrelated texts: words whose neighbours are translations of each other (Rapp 1999)."""

import numpy as np
from scipy.sparse import csr_array, hstack

from aligner.arrays import Bools, Floats, Ints, row_numbers, with_values
from aligner.compiling import kernel
from aligner.neighbours.compiled import keep_if_large
from aligner.neighbours.top_k import places
from aligner.parallel import in_parallel
from aligner.spelling import snowball_stems

from .association import log_likelihood, pair_counts
from .corpus import Corpus, numbered

_POSITIONS = (-2, -1, 1, 2)
_MOST_WORDS = 20_000
_LEAST_COUNT = 3
_MOST_SHARERS = 1000
_BLOCK = 512


def similar_contexts(a: Corpus, b: Corpus, seeds: csr_array, langs: tuple[str, str], *, top: int = 1) -> csr_array:
    """Words of A × words of B: the `top` similarities, each 1 - half the city-block distance.

    `seeds` scores known translations, of which each stem keeps its best.
    """
    stems_a, stems_b = numbered(snowball_stems(a.words, langs[0])), numbered(snowball_stems(b.words, langs[1]))
    rows, columns = row_numbers(seeds), seeds.indices
    weights = seeds.data * np.minimum(a.frequencies[rows], b.frequencies[columns])
    stem_seeds = pair_counts(stems_a[rows], stems_b[columns], seeds.shape, weights.astype(np.float32))
    rows = row_numbers(stem_seeds)
    best = places(rows, stem_seeds.data) == 0
    # A context is a stem of B; a stem of A stands for the one that it translates to.
    translated = np.full(len(a.words), -1)
    translated[rows[best]] = stem_seeds.indices[best]
    known = np.zeros(len(b.words), np.bool_)
    known[stem_seeds.indices[best]] = True
    sources = _vectors(a, translated[stems_a], len(b.words))
    targets = _vectors(b, np.where(known[stems_b], stems_b, -1), len(b.words)).T.tocsr()
    # A context such as "the" holds for most words, and weighing every one of them against every other is quadratic.
    targets.data[places(row_numbers(targets), targets.data) >= _MOST_SHARERS] = 0
    targets.eliminate_zeros()

    def compare(first: int) -> tuple[Ints, Floats]:
        starts = sources.indptr[first : first + _BLOCK + 1]
        return _most_overlap(
            starts, sources.indices, sources.data, targets.indptr, targets.indices, targets.data, len(b.words), top
        )

    if not sources.nnz or not targets.nnz:
        return csr_array(seeds.shape, dtype=np.float32)
    nearest, scores = map(np.concatenate, zip(*in_parallel(compare, range(0, len(a.words), _BLOCK)), strict=True))
    return pair_counts(np.nonzero(scores)[0], nearest[scores > 0], seeds.shape, scores[scores > 0])


def well_attested(text: Corpus) -> Bools:
    """The words that stand often enough to be known by their company."""
    frequencies = text.frequencies
    return (frequencies >= _LEAST_COUNT) & (places(np.zeros_like(frequencies), frequencies) < _MOST_WORDS)


def _vectors(text: Corpus, contexts: Ints, size: int) -> csr_array:
    """Words × (position, context): log-likelihood ratios that sum to one. `contexts` has -1 for a word that is none."""
    frequencies, sentences, context = text.frequencies, text.sentence_numbers, contexts[text.tokens]
    wanted = well_attested(text)
    totals = np.bincount(context[context >= 0], minlength=size)
    parts = []
    for offset in _POSITIONS:
        here = np.arange(max(0, -offset), len(context) - max(0, offset))
        here = here[
            wanted[text.tokens[here]] & (context[here + offset] >= 0) & (sentences[here] == sentences[here + offset])
        ]
        counts = pair_counts(text.tokens[here], context[here + offset], (len(text.words), size))
        parts.append(log_likelihood(counts, frequencies, totals, len(context)))
    vectors = hstack(parts, format="csr")
    vectors = vectors * (vectors > 0)
    return with_values(vectors, vectors.data / vectors.sum(1)[row_numbers(vectors)])


@kernel
def _most_overlap(
    starts: Ints,
    features: Ints,
    values: Floats,
    sharer_starts: Ints,
    sharers: Ints,
    shares: Floats,
    size: int,
    top: int,
) -> tuple[Ints, Floats]:
    """Between vectors that sum to one, the city-block distance is 2 - 2 Σ min(x, y): only shared features count."""
    nearest, scores = np.zeros((len(starts) - 1, top), np.int64), np.zeros((len(starts) - 1, top), np.float32)
    overlap = np.zeros(size, np.float32)
    for row in range(len(starts) - 1):
        if starts[row] == starts[row + 1]:
            continue
        for at in range(starts[row], starts[row + 1]):
            for posting in range(sharer_starts[features[at]], sharer_starts[features[at] + 1]):
                overlap[sharers[posting]] += min(values[at], shares[posting])
        best, where = scores[row], nearest[row]
        for word in range(size):
            keep_if_large(overlap[word], word, best, where)
            overlap[word] = 0
    return nearest, scores
