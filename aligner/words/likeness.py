"""Which words are forms of one, and which look like words of another language."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from aligner.arrays import Floats, Ints
from aligner.spelling import romanized

LONGEST_WORD = 400
"""Letters that are compared, at a cost of their square. Only a token of the user's own can be longer."""

_LEAST_LIKENESS = 0.5
_SHORTEST_COGNATE = 4
_BLOCK = 1 << 18


def likeness(words_a: Sequence[str], words_b: Sequence[str], a: Ints, b: Ints) -> Floats:
    """How alike `words_a[a[n]]` and `words_b[b[n]]` look: their romanised LCSR, or 0 where that could be chance."""
    (plain_a, sizes_a, masks_a), (plain_b, sizes_b, masks_b) = _described(words_a), _described(words_b)
    scores = np.zeros(len(a), np.float32)
    for start in range(0, len(a), _BLOCK):
        rows, columns = a[start : start + _BLOCK], b[start : start + _BLOCK]
        # Most pairs share too few letters to be worth comparing.
        mask_a, mask_b = masks_a[rows], masks_b[columns]
        near = np.flatnonzero(np.bitwise_count(mask_a & mask_b) * np.uint8(5) >= np.bitwise_count(mask_a | mask_b) * 2)
        rows, columns = rows[near], columns[near]
        ratio = cpdist(plain_a[rows], plain_b[columns], scorer=LCSseq.normalized_similarity, dtype=np.float32)
        telling = (ratio >= _LEAST_LIKENESS) & (np.minimum(sizes_a[rows], sizes_b[columns]) >= _SHORTEST_COGNATE)
        scores[start + near] = ratio * (telling | (ratio == 1))
    return scores


def _described(words: Sequence[str]) -> tuple[np.ndarray, Ints, Ints]:
    """Each word romanised, its length, and its set of letters as bits."""
    plain = [romanized(word[:LONGEST_WORD]) for word in words]
    masks = [sum({1 << (ord(letter) & 31) for letter in word}) for word in plain]
    return np.array(plain, object), np.array([len(word) for word in plain], np.int32), np.array(masks, np.uint32)
