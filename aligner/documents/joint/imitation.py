"""A model that puts texts into a space of which only some documents' vectors are left."""

from collections.abc import Mapping

import numpy as np

from aligner.arrays import Floats
from aligner.documents.embedding import Embedding
from aligner.documents.fitting import completed
from aligner.documents.learnt import Learnt
from aligner.documents.model import Model
from aligner.documents.space import Collection, Training

from .ridge import Ridge, TfidfFeatures
from .space import FeatureVectors, JointSpace

_RIDGE = 0.1
"""Small, since the vectors are no noisy labels."""


def imitation(collections: Mapping[str, Collection], vectors: Mapping[str, Floats]) -> Model:
    """`vectors` has a row for each document. The model has no signatures and no date prior."""
    tables = {}
    for lang, collection in collections.items():
        features = TfidfFeatures(collection.counts)
        ridge = Ridge.of(features, np.arange(len(collection)), _RIDGE)
        tables[lang] = FeatureVectors.of(features.vocabulary, features.idf, ridge.feature_vectors(vectors[lang]))
    return completed(Training(collections, {}), "joint", Learnt(Embedding(JointSpace(tables)), {}, {})).model
