"""The topical part of the joint space, from the paper's language models and its diffusion-kernel graph."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, unit_rows
from aligner.documents.graph import LanguageModels, root_models
from aligner.documents.space import counts_of
from aligner.parallel import sparse_dot
from pseudoalign_types import TermCounts

from .groups import Groups

TOPIC_DIMENSIONS = 48
_SMOOTHING = 0.5


def topic_points(groups: Groups, counts: Mapping[str, TermCounts]) -> Floats:
    """Each group's principal components as a root language model, smoothed over its neighbours in every language."""
    members = {lang: counts_of(counts[lang], rows) for lang, rows in groups.rows.items()}
    models = {lang: root_models(texts.matrix) for lang, texts in members.items()}
    points: Floats = np.random.default_rng(0).standard_normal((groups.count, 2 * TOPIC_DIMENSIONS), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(points)[0]
        points = _summed(groups, {lang: _centred_kernel(m, basis[groups.numbers[lang]]) for lang, m in models.items()})
    values, rotation = np.linalg.eigh(points.T @ points)
    strongest = np.argsort(-values)[:TOPIC_DIMENSIONS]
    # The columns now have the lengths of the kernel's eigenvalues. Their square roots give principal components.
    points = unit_rows(points @ rotation[:, strongest] * (np.abs(values[strongest]) + 1e-9) ** -0.25)
    around = {
        lang: unit_rows(LanguageModels.of(texts).graph() @ points[groups.numbers[lang]])
        for lang, texts in members.items()
    }
    return unit_rows(points + _SMOOTHING * unit_rows(_summed(groups, around)))


def _centred_kernel(models: csr_array, vectors: Floats) -> Floats:
    products = sparse_dot(models, sparse_dot(models.T.tocsr(), vectors - vectors.mean(axis=0)))
    centred: Floats = products - products.mean(axis=0)
    return centred


def _summed(groups: Groups, by_language: Mapping[str, Floats]) -> Floats:
    total = np.zeros((groups.count, next(iter(by_language.values())).shape[1]), np.float32)
    for lang, values in by_language.items():
        total[groups.numbers[lang]] += values
    return total
