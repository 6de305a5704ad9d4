"""The default method: mine pairs by self-training, then fit one space to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pseudoalign_types import Progress

from .counterpart_words import fit_counterpart_words
from .joint_space import JointSpace, language_tables
from .mining import Found, Miner, worth_learning
from .routes import Route
from .space import Collection, Links
from .stories import join_stories, story_points
from .topic_block import topic_points
from .view_weights import topic_weight

DIMENSIONS = 464
MOST_STORIES = 4096


@dataclass(frozen=True)
class JointFit:
    space: JointSpace
    arrays: Mapping[str, NDArray[Any]]
    """The shared terms and concepts, the weight of topics and that of an encoder."""
    links: Links
    """The pairs that the space was trained on."""
    matches: Found


def fit_joint(
    collections: Mapping[str, Collection], known: Links, refused: Links, routes: list[Route], progress: Progress
) -> JointFit:
    miner = Miner(collections, known, refused, routes, progress)
    found = miner.mine()
    reliable = {route: matches for route, matches in found.items() if matches.reliable}
    mined = worth_learning(reliable)
    stories = join_stories(known, mined, MOST_STORIES)

    progress("Fitting the space", 0, len(collections))
    ridges = miner.regress(stories)
    fine = story_points(stories, ridges, DIMENSIONS)
    topical = fine[:, :0]
    if stories.count:
        topical = topic_points(stories, {lang: collection.counts for lang, collection in collections.items()})
        # At the size of the other coordinates, which a feature's one scale has to suit too.
        topical *= (topical.shape[1] / stories.count) ** 0.5
    points = np.hstack([topical, fine])
    tables: dict[str, NDArray[Any]] = {}
    for done, (lang, language) in enumerate(miner.languages.items(), 1):
        if lang in ridges:
            vectors = ridges.pop(lang).feature_vectors(points[stories.numbers[lang]])
            tables |= language_tables(lang, language.vocabulary, language.idf, vectors)
        else:
            tables |= language_tables(lang, language.vocabulary[:0], language.idf[:0], points[:0].copy())
        progress("Fitting the space", done, len(collections))
    in_hand = miner.with_known(mined)
    arrays = miner.spelt_alike | miner.concepts(in_hand).arrays | miner.encoder
    arrays |= fit_counterpart_words(collections, in_hand)
    arrays |= {
        "topic_dimensions": np.array(topical.shape[1]),
        "topic_weight": np.array(topic_weight(reliable.values())),
    }
    return JointFit(JointSpace(tuple(collections), tables), arrays, stories.links(), found)
