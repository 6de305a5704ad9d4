"""Documents as language models, and each one's nearest neighbours under the multinomial diffusion kernel."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, distinct, row_numbers, with_values
from aligner.hashes import Hashes, hash_terms, look_up
from aligner.neighbours.sparse import nearest_sparse
from pseudoalign_types import PAIR_MARK, TermCounts

from .terms.vocabulary import move_columns


def word_counts(counts: TermCounts) -> tuple[Hashes, csr_array]:
    """The sorted hashes of the words in use, and their counts. Character pairs are left out, as in the paper."""
    is_word = np.fromiter((PAIR_MARK not in term for term in counts.terms), np.bool_, len(counts.terms))
    used = is_word & (column_counts(counts.matrix) > 0)
    hashes = hash_terms(counts.terms)
    vocabulary = distinct(hashes[used])
    return vocabulary, move_columns(counts.matrix, look_up(vocabulary, hashes), len(vocabulary))


def root_models(counts: csr_array) -> csr_array:
    """The square root of each row's maximum-likelihood language model, which is a unit vector."""
    rows = row_numbers(counts)
    return with_values(counts, np.sqrt(counts.data / np.bincount(rows, counts.data, counts.shape[0])[rows]))


def diffusion_kernel(cosines: Floats, time: float = 0.5) -> Floats:
    """Equation 1 of Diaz and Metzler, from the dot products of root language models."""
    affinities: Floats = np.exp(np.square(np.arccos(np.minimum(cosines, 1))) / -time)
    return affinities


@dataclass(frozen=True)
class LanguageModels:
    """Documents of one language that any text can be compared with."""

    vocabulary: Hashes
    postings: csr_array
    """Root language models as terms × documents, so that a query reads only its own terms from a memory map."""

    @classmethod
    def of(cls, counts: TermCounts) -> Self:
        vocabulary, words = word_counts(counts)
        return cls(vocabulary, root_models(words).T.tocsr())

    def __len__(self) -> int:
        return int(self.postings.shape[1])

    def models(self, counts: TermCounts) -> csr_array:
        """Root language models over the documents' vocabulary. Other words still count towards a text's length."""
        hashes, words = word_counts(counts)
        return move_columns(root_models(words), look_up(self.vocabulary, hashes), len(self.vocabulary))

    def affinities(self, models: csr_array, k: int = 25, *, time: float = 0.5, skip: Ints | None = None) -> csr_array:
        """The kernel between each text and its k nearest documents, of those that share a word with it."""
        cosines = nearest_sparse(models, self.postings, k, skip=skip)
        return with_values(cosines, diffusion_kernel(cosines.data, time))

    def graph(self, k: int = 25, *, time: float = 0.5) -> csr_array:
        """The paper's W: an undirected edge between each document and its k nearest others."""
        directed = self.affinities(self.postings.T.tocsr(), k, time=time, skip=np.arange(len(self)))
        return directed.maximum(directed.T)
