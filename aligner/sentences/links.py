"""Word links that are just good enough to count a lexicon from, which the aligner relearns many times in a run.

`aligner.words` links better, at four times the cost. Here both directions of Model 1 share one table of counts.
"""

import math
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints
from aligner.compiling import fast_kernel, kernel
from aligner.parallel import in_parallel
from aligner.words.corpus import Corpus, runs, starts_of, stretches
from aligner.words.kernels import number_pairs

_ROUNDS = 5
_PULL = 5.0
_SMOOTHING = 5
_UNLINKED = 0.1
_LEAST_LINK = 0.05
_CELLS_AT_ONCE = 1 << 19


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
    cell_starts = first_cells[a.starts]
    parts = stretches(cell_starts, _CELLS_AT_ONCE)

    def expect(sides: tuple[tuple[Floats, Floats], ...], counts: Floats, part: tuple[int, int]) -> None:
        (first, end), own = part, slice(cell_starts[part[0]], cell_starts[part[1]])
        starts_a, starts_b = a.starts[first : end + 1], b.starts[first : end + 1]
        sums = np.empty(np.diff(starts_a).max()), np.empty(np.diff(starts_b).max())
        _expect((starts_a, *sides[0]), (starts_b, *sides[1]), cells[own], counts, links[own], *sums)

    for number in range(_ROUNDS):
        # The first round has no counts to divide among a word's occurrences.
        side_a = shares_a if number else np.ones_like(shares_a), unlinked_a
        side_b = shares_b if number else np.ones_like(shares_b), unlinked_b
        in_parallel(partial(expect, (side_a, side_b), counts), parts)
        if number < _ROUNDS - 1:
            counts = start + np.float32(0.001)
            _add_up(cells, links, counts)
    # The product of both directions keeps only what they agree on.
    kept = np.flatnonzero(links > math.sqrt(least))
    at_a = np.searchsorted(first_cells, kept, side="right") - 1
    return at_a, firsts[at_a] + kept - first_cells[at_a], np.square(links[kept])


@fast_kernel
def _expect(
    a: tuple[Ints, Floats, Floats],
    b: tuple[Ints, Floats, Floats],
    cells: Ints,
    counts: Floats,
    links: Floats,
    rows: Floats,
    columns: Floats,
) -> None:
    """One round of EM. A cell's link becomes the geometric mean of its probabilities in the two directions."""
    (starts_a, shares_a, unlinked_a), (starts_b, shares_b, unlinked_b) = a, b
    first = 0
    for n in range(len(starts_a) - 1):
        top, left = starts_a[n], starts_b[n]
        height, width = starts_a[n + 1] - top, starts_b[n + 1] - left
        for j in range(width):
            columns[j] = unlinked_b[left + j] * height
        shares = shares_b[left : left + width]
        for i in range(height):
            pairs, row = cells[first + i * width :], links[first + i * width :]
            total, share = unlinked_a[top + i] * width, shares_a[top + i]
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
            row = links[first + i * width :]
            for j in range(width):
                row[j] *= rows[i] * columns[j]
        first += height * width


@kernel
def _add_up(cells: Ints, links: Floats, counts: Floats) -> None:
    """On one thread, so that the number of cores changes no sum."""
    for n in range(len(cells)):
        counts[np.uint32(cells[n])] += links[n]
