"""What the company of a word says, once some translations are known: its subject, and its part of speech."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, row_numbers, unit_rows, unit_sparse_rows, with_values

from .association import pair_counts
from .corpus import Corpus

_COMMONEST = 60
_ROLES = 12
_RIDGE = 0.01


def subjects(text: Corpus, words: Ints, contexts: csr_array) -> csr_array:
    """Unit rows for these words: their positive mutual information with each context, within a sentence.

    `contexts` is words × contexts, and gives a word and its translation the same one.
    """
    sentences = (text.counts() > 0).astype(np.float32)
    counts = (sentences[:, words].T @ (sentences @ contexts)).tocsr()
    usual = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[row_numbers(counts)] * usual[counts.indices] / max(usual.sum(), 1)
    weights = np.maximum(np.log(counts.data / expected), 0) * counts.data / (counts.data + 1)
    vectors = unit_sparse_rows(with_values(counts, weights))
    vectors.eliminate_zeros()
    return vectors


def neighbours(text: Corpus, words: Ints) -> Floats:
    """How often each of the commonest words stands just before, and just after, each of these."""
    ranks = np.minimum(np.argsort(np.argsort(-text.frequencies, kind="stable")), _COMMONEST)[text.tokens]
    sides = (pair_counts(text.tokens, np.roll(ranks, step), (len(text.words), _COMMONEST + 1)) for step in (1, -1))
    shares: Floats = np.hstack([side[words].toarray() for side in sides]) / text.frequencies[words, None]
    return np.sqrt(shares)


def roles(a: Floats, b: Floats, known_a: Ints, known_b: Ints) -> tuple[Floats, Floats]:
    """Both languages' `neighbours` as unit rows in one space, by canonical correlation (Haghighi et al. 2008)."""
    a, b = a - a[known_a].mean(axis=0), b - b[known_b].mean(axis=0)
    a, b = a @ _whitening(a[known_a]), b @ _whitening(b[known_b])
    left, strength, right = np.linalg.svd(a[known_a].T @ b[known_b] / len(known_a))
    return unit_rows(a @ left[:, :_ROLES] * strength[:_ROLES]), unit_rows(b @ right[:_ROLES].T * strength[:_ROLES])


def _whitening(rows: Floats) -> Floats:
    spreads, axes = np.linalg.eigh(rows.T @ rows / len(rows) + _RIDGE * np.eye(rows.shape[1]))
    whitening: Floats = axes / np.sqrt(spreads)
    return whitening
