"""The default method: mine pairs by self-training, then fit one space to them."""

import numpy as np

from aligner.documents.embedding import Embedding
from aligner.documents.learnt import Learnt
from aligner.documents.methods import NoOptions
from aligner.documents.space import Training
from aligner.documents.terms.counterpart_words import fit_counterparts
from pseudoalign_types import Progress

from .groups import group_points, join_groups
from .mining import Miner, worth_learning
from .space import FeatureVectors, JointSpace
from .topic_block import topic_points
from .view_weights import topic_weight

DIMENSIONS = 464
MOST_GROUPS = 4096


def fit_joint(training: Training, options: NoOptions, progress: Progress) -> Learnt:
    collections, miner = training.collections, Miner(training, progress)
    found, encoder = miner.mine()
    reliable = {route: matches for route, matches in found.items() if matches.reliable}
    mined = worth_learning(reliable)
    groups = join_groups(training.known, mined, MOST_GROUPS)

    progress("Fitting the space", 0, len(collections))
    ridges = miner.regress(groups)
    fine = group_points(groups, ridges, DIMENSIONS)
    topical = fine[:, :0]
    if groups.count:
        topical = topic_points(groups, {lang: collection.counts for lang, collection in collections.items()})
        # At the size of the other coordinates, which a feature's one scale has to suit too.
        topical *= (topical.shape[1] / groups.count) ** 0.5
    points, tables = np.hstack([topical, fine]), {}
    for done, (lang, language) in enumerate(miner.languages.items(), 1):
        if lang in ridges:
            vectors = ridges.pop(lang).feature_vectors(points[groups.numbers[lang]])
            tables[lang] = FeatureVectors.of(language.vocabulary, language.idf, vectors)
        else:
            tables[lang] = FeatureVectors.of(language.vocabulary[:0], language.idf[:0], points[:0].copy())
        progress("Fitting the space", done, len(collections))
    in_hand = miner.with_known(mined)
    concepts = miner.concepts(in_hand).features
    shared = {lang: miner.spelt_alike[lang] | {"concepts": concepts[lang]} for lang in collections}
    weight = topic_weight(reliable.values()) if groups.count else 0.0
    embedding = Embedding(JointSpace(tables), topical.shape[1], weight, shared, encoder)
    return Learnt(embedding, groups.links(), found, fit_counterparts(collections, in_hand))
