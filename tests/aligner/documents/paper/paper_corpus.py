"""Small generated collections for the tests of the paper's methods."""

import numpy as np

from aligner.documents.space import Collection
from indexer.counting import count_terms
from pseudoalign_types import NO_DAY


def parallel_texts(count, languages="xy", seed=0):
    """Text i has one mixture of topics in every language, and no word is in two languages."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(150, 0.1), 12)
    mixtures = 0.9 * random.dirichlet(np.full(12, 0.3), count) @ topics + 0.1 / 150
    return {
        lang: [
            " ".join(f"{lang}{word}" for word in random.choice(150, random.integers(150, 250), p=p)) for p in mixtures
        ]
        for lang in languages
    }


def collection(texts, days=None):
    return Collection(count_terms(texts), np.full(len(texts), NO_DAY) if days is None else np.asarray(days))


def collections(texts):
    return {lang: collection(each) for lang, each in texts.items()}


def same_rows(start, stop):
    return np.column_stack([np.arange(start, stop)] * 2)


def mrr(queries, partners):
    scores = queries @ partners.T
    return np.mean(1 / (scores >= scores.diagonal()[:, None]).sum(axis=1))
