"""Term counts against a vocabulary of hashes, and the hashes of whole texts."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Ints
from aligner.hashes import Hashes, hash_terms, look_up
from pseudoalign_types import TermCounts


def move_columns(matrix: csr_array, places: Ints, width: int) -> csr_array:
    """Move column j to `places[j]`, leaving it out if that is -1."""
    columns = places.astype(np.int32)[matrix.indices]
    kept = columns >= 0
    starts = np.concatenate([[0], np.cumsum(kept)])[matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], columns[kept], starts), shape=(matrix.shape[0], width))


def known_counts(vocabulary: Hashes, counts: TermCounts) -> csr_array:
    """The counts with one column for each term of `vocabulary`."""
    return move_columns(counts.matrix, look_up(vocabulary, hash_terms(counts.terms)), len(vocabulary))


def bag_hashes(hashes: Hashes, counts: csr_array) -> Hashes:
    """A hash of each row's bag of terms, whatever the order of the columns. `hashes` are those of the columns."""
    found: Hashes = counts.astype(np.uint64) @ hashes
    return found


def digests(counts: TermCounts) -> Hashes:
    """Equal for exact copies: texts with the same terms in the same places."""
    weights = counts.prominence
    bits = weights.data.astype(np.float16).view(np.uint16)
    return bag_hashes(hash_terms(counts.terms), csr_array((bits, weights.indices, weights.indptr), weights.shape))


def originals(digests: Hashes) -> Ints:
    """For each text, the first row that is a copy of it: mostly its own."""
    _, firsts, copies = np.unique(digests, return_index=True, return_inverse=True)
    return firsts[copies]
