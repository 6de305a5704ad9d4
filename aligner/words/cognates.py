"""For each word, the words of another language that are spelled most like it."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist, cpdist
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, slices
from aligner.compiling import kernel
from aligner.neighbours.top_k import places
from aligner.parallel import in_parallel
from aligner.spelling import romanized

from .association import pair_counts
from .corpus import Corpus

LEAST_COGNATE = 0.58
"""Melamed's (1999) threshold for the longest common subsequence ratio."""

_LONGEST = 60
_MOST_TARGETS = 50_000
_BLOCK = 1024


def cognates(
    a: Corpus, b: Corpus, *, measure: str = "lcsr", fold: bool = True, least: float = LEAST_COGNATE, top: int = 1
) -> csr_array:
    """Words of A × words of B: the `top` likenesses of at least `least`. Ties go to the more frequent word.

    With `fold`, accents and script are disregarded. Numbers and very rare targets match only exactly.
    """
    words_a, words_b = ([romanized(word) if fold else word for word in side.words] for side in (a, b))
    both = Corpus.of([words_a, words_b])
    spelled = [
        pair_counts(np.arange(end - first), both.tokens[first:end], (end - first, len(both.words)))
        for first, end in (both.starts[:2], both.starts[1:])
    ]
    same = (spelled[0] @ spelled[1].T).tocoo()
    found = [(same.row, same.col, same.data)]
    frequencies = b.frequencies
    if measure != "exact":
        found += _near(words_a, words_b, frequencies, measure, least, top)
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    best = places(rows, scores, frequencies[columns], -columns) < top
    return pair_counts(rows[best], columns[best], (len(words_a), len(words_b)), scores[best])


def _near(
    words_a: Sequence[str], words_b: Sequence[str], frequencies: Ints, measure: str, least: float, top: int
) -> list[tuple[Ints, Ints, Floats]]:
    (plain_a, sizes_a), (plain_b, sizes_b) = _comparable(words_a), _comparable(words_b)
    targets = np.argsort(-frequencies, kind="stable")[:_MOST_TARGETS]

    def compare(sources: Ints) -> tuple[Ints, Ints, Floats]:
        # No measure exceeds the common subsequence, which RapidFuzz finds for many short words at once.
        size, sizes = sizes_a[sources[0]], sizes_b[targets]
        needed = np.ceil(least * np.maximum(size, sizes) - 1e-6).astype(np.uint8)
        possible = np.minimum(size, sizes) >= needed
        others, needed = targets[possible], needed[possible]
        common = cdist(plain_a[sources], plain_b[others], scorer=LCSseq.similarity, dtype=np.uint8)
        rows, columns = np.divmod(np.flatnonzero(common >= needed), max(len(others), 1))
        shared, rows, columns = common[rows, columns], sources[rows], others[columns]
        if measure == "edit":
            shared = cpdist(plain_a[rows], plain_b[columns], scorer=Levenshtein.similarity, dtype=np.uint8)
        elif measure == "substring":
            shared = common_substrings(_letters(plain_a[rows]), _letters(plain_b[columns]))
        scores = (shared / np.maximum(size, sizes_b[columns])).astype(np.float32)
        kept = np.flatnonzero((scores >= least - 1e-6) & (scores < 1))
        kept = kept[places(rows[kept], scores[kept]) < top]
        return rows[kept], columns[kept], scores[kept]

    by_size = [np.flatnonzero(sizes_a == size) for size in range(1, _LONGEST + 1)]
    return in_parallel(compare, [rows[block] for rows in by_size for block in slices(len(rows), _BLOCK)])


def _comparable(words: Sequence[str]) -> tuple[np.ndarray, Ints]:
    """The words and their lengths: 0 for those that can only match exactly."""
    sizes = [len(word) if word[:1].isalpha() and len(word) <= _LONGEST else 0 for word in words]
    return np.array(words, object), np.array(sizes, np.int64)


def _letters(words: np.ndarray) -> Ints:
    padded = words.astype(str)
    return padded.view(np.uint32).reshape(len(words), padded.itemsize // 4)


@kernel
def common_substrings(a: Ints, b: Ints) -> Ints:
    """The length of the longest common substring of each two rows of code points, which are padded with zeros."""
    longest = np.zeros(len(a), np.uint8)
    for n in range(len(a)):
        for shift in range(1 - a.shape[1], b.shape[1]):
            run = 0
            for i in range(max(0, -shift), min(a.shape[1], b.shape[1] - shift)):
                run = run + 1 if a[n, i] == b[n, i + shift] != 0 else 0
                longest[n] = max(longest[n], run)
    return longest
