"""Word links that are just good enough to count a lexicon from, which the aligner relearns many times in a run.

`aligner.words` links better, at four times the cost. Here both directions of Model 1 share one table of counts.
"""

import math

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints
from aligner.words.corpus import Corpus, runs, starts_of
from aligner.words.kernels import number_pairs

_ROUNDS = 5
_PULL = 5.0
_SMOOTHING = 5
_UNLINKED = 0.1
_LEAST_LINK = 0.05


def link_words(a: Corpus, b: Corpus, prior: csr_array, least: float = _LEAST_LINK) -> tuple[Ints, Ints, Floats]:
    """The token of a, the token of b and the probability of each link, in order."""
    sentences = a.sentence_numbers
    firsts, widths = b.starts[sentences], b.lengths[sentences]
    first_cells = starts_of(widths)
    by_word = np.argsort(a.tokens, kind="stable"), starts_of(a.frequencies)
    known = prior.indptr.astype(np.int64), prior.indices.astype(np.int32)
    cells, rows, columns = number_pairs(*by_word, b.tokens, firsts, widths, first_cells, known, len(b.words))
    start = np.zeros(len(columns), np.float32)
    start[runs(rows[:-1], np.diff(prior.indptr))] = prior.data

    unlinked_a, unlinked_b = (_UNLINKED * text.frequencies[text.tokens] / max(len(text.tokens), 1) for text in (a, b))
    shares_a, shares_b = (1 / (text.frequencies[text.tokens] + _SMOOTHING) for text in (a, b))
    counts, links = start + np.float32(0.1), np.zeros(len(cells), np.float32)
    for number in range(_ROUNDS):
        # The first round has no counts to divide among a word's occurrences.
        side_a = a.starts, shares_a if number else np.ones_like(shares_a), unlinked_a
        side_b = b.starts, shares_b if number else np.ones_like(shares_b), unlinked_b
        updated = start + np.float32(0.001)
        _expect(side_a, side_b, cells, counts, links, updated)
        counts = updated
    # The product of both directions keeps only what they agree on.
    kept = np.flatnonzero(links > math.sqrt(least))
    at_a = np.searchsorted(first_cells, kept, side="right") - 1
    return at_a, firsts[at_a] + kept - first_cells[at_a], np.square(links[kept])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _expect(
    a: tuple[Ints, Floats, Floats],
    b: tuple[Ints, Floats, Floats],
    cells: Ints,
    counts: Floats,
    links: Floats,
    updated: Floats,
) -> None:
    """One round of EM. A cell's link becomes the geometric mean of its probabilities in the two directions."""
    (starts_a, shares_a, unlinked_a), (starts_b, shares_b, unlinked_b) = a, b
    first = 0
    for n in range(len(starts_a) - 1):
        top, left = starts_a[n], starts_b[n]
        height, width = starts_a[n + 1] - top, starts_b[n + 1] - left
        rows, columns = unlinked_a[top : top + height] * width, unlinked_b[left : left + width] * height
        shares = shares_b[left : left + width]
        for i in range(height):
            pairs, row = cells[first + i * width :], links[first + i * width :]
            total, share = rows[i], shares_a[top + i]
            for j in range(width):
                apart = _PULL * ((i + 0.5) / height - (j + 0.5) / width)
                # Half of its own vote is taken back, or a rare word would collect all its neighbours.
                row[j] = (counts[np.uint32(pairs[j])] - row[j] / 2) / (1 + apart * apart)
                total += row[j] * shares[j]
                columns[j] += row[j] * share
            rows[i] = math.sqrt(share / total)
        for j in range(width):
            columns[j] = math.sqrt(shares[j] / columns[j])
        for i in range(height):
            pairs, row = cells[first + i * width :], links[first + i * width :]
            for j in range(width):
                row[j] *= rows[i] * columns[j]
                updated[np.uint32(pairs[j])] += row[j]
        first += height * width
