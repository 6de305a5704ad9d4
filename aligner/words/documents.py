"""Translations from documents on the same subject: words that stand in the same pairs of documents."""

import numpy as np
from scipy.sparse import csr_array, vstack

from aligner.arrays import Floats, Ints, row_numbers, slices, with_values
from aligner.neighbours.top_k import places
from aligner.parallel import in_parallel

from .association import pair_counts
from .corpus import Corpus

_MOST_WORDS = 300
"""Of a document, the most telling. This bounds the work, which grows with the product of both documents' words."""
_SMOOTHING = 4.0
_BLOCK = 512


class SharedDocuments:
    """The cosine of two words over the pairs of documents. It is smoothed, since two rare words often meet once."""

    def __init__(self, a: Corpus, b: Corpus, groups: tuple[Ints, Ints]) -> None:
        """`groups` has the number of the pair of documents for each line, or -1."""
        size = max(int(side.max(initial=0)) for side in groups) + 1
        self._a, self._b = _profiles(a, groups[0], size), _profiles(b, groups[1], size)

    def best(self, top: int) -> csr_array:
        """Words of A × words of B."""
        by_document = self._b.T.tocsr()

        def compare(rows: slice) -> csr_array:
            cosines = self._a[rows] @ by_document
            # Nothing far below a word's best can matter, and sorting the rest is the costly part.
            cosines.data[cosines.data < cosines.max(axis=1).toarray()[row_numbers(cosines)] / 2] = 0
            cosines.eliminate_zeros()
            cosines.data[places(row_numbers(cosines), cosines.data) >= top] = 0
            cosines.eliminate_zeros()
            return cosines

        return vstack(in_parallel(compare, slices(self._a.shape[0], _BLOCK)), format="csr")

    def at(self, rows: Ints, columns: Ints) -> Floats:
        parts = (self._a[rows[part]].multiply(self._b[columns[part]]).sum(axis=1) for part in slices(len(rows), 20_000))
        return np.concatenate([np.zeros(0, np.float32), *parts])


def _profiles(text: Corpus, groups: Ints, size: int) -> csr_array:
    """Words × pairs of documents."""
    documents = groups[text.sentence_numbers]
    counts = pair_counts(text.tokens[documents >= 0], documents[documents >= 0], (len(text.words), size))
    rarity = np.log(size / np.diff(counts.indptr)[row_numbers(counts)]) + 0.01
    weights = np.sqrt(counts.data) * (places(counts.indices, counts.data * rarity) < _MOST_WORDS)
    lengths = np.sqrt(np.bincount(row_numbers(counts), weights**2, len(text.words)) + _SMOOTHING)
    profiles = with_values(counts, weights / lengths[row_numbers(counts)])
    profiles.eliminate_zeros()
    return profiles
