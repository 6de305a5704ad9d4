"""The default method: mine the pairs of each route by self-training, then fit one space to them all."""

from collections.abc import Mapping

import numpy as np

from aligner.arrays import Floats, Ints, unit_rows
from aligner.documents.embedding import Embedding
from aligner.documents.encoder_view import EncoderView
from aligner.documents.learnt import Learnt, Unlearnt
from aligner.documents.matching.matches import Matches
from aligner.documents.matching.routes import Route, choose_routes
from aligner.documents.methods import NoOptions
from aligner.documents.space import Pairings, Training, pairs_between, part_of
from aligner.documents.terms.signatures import Signer
from aligner.documents.terms.vocabulary import digests, originals
from aligner.parallel import for_each
from pseudoalign_types import Progress

from .groups import Groups, group_points, join_groups
from .mining import Language, Mined, mine, worth_learning
from .ridge import Ridge
from .space import FeatureVectors, JointSpace
from .topic_block import topic_points

DIMENSIONS = 464
MOST_GROUPS = 4096
_ROUTES_AHEAD = 3
"""A language keeps its kernel only if one of so many next routes will use it."""
# Tuned on wiki-concepts and mlqa.
_FINAL_RIDGE = 2.5
_LEAST_TRUST = 0.15
"""The weight of the least confident pair, which would otherwise be learnt by heart like any other."""
_TOPIC_WEIGHT = 0.3
"""Tuned on kyoto's topics against mlqa's MRR."""


def fit_joint(training: Training, options: NoOptions, progress: Progress) -> Learnt:
    """Exact copies take no part: each would be its original's closest rival."""
    kept, places, collections = {}, {}, dict(training.collections)
    for lang, collection in training.collections.items():
        kept[lang], places[lang] = np.unique(originals(digests(collection.counts)), return_inverse=True)
        if len(kept[lang]) < len(collection):
            collections[lang] = part_of(collection, kept[lang])
    known, refused = _moved(training.known, places), _moved(training.refused, places)
    embedding, links, found, unlearnt = _learn(Training(collections, known, refused, training.encoder), progress)
    pairs = _moved({route: matches.pairs for route, matches in found.items()}, kept)
    matches = {route: each._replace(pairs=pairs[route]) for route, each in found.items()}
    for lang, (rows, vectors) in unlearnt.items():
        copies = np.flatnonzero(np.isin(places[lang], rows))
        unlearnt[lang] = Unlearnt(copies, vectors[np.searchsorted(rows, places[lang][copies])])
    return Learnt(embedding, _moved(links, kept), matches, unlearnt)


def _moved(pairings: Pairings, rows: Mapping[str, Ints]) -> Pairings:
    return {(a, b): np.column_stack([rows[a][each[:, 0]], rows[b][each[:, 1]]]) for (a, b), each in pairings.items()}


def _learn(
    training: Training, progress: Progress
) -> tuple[Embedding, Pairings, dict[Route, Matches], dict[str, Unlearnt]]:
    collections = training.collections
    encoder = EncoderView.fit(training.encoder, collections) if training.encoder else None

    def language(lang: str) -> Language:
        own = collections[lang]
        return Language(own, encoder.block(lang, own) if encoder else np.zeros((len(own), 0), np.float32))

    progress("Weighing terms", 0, 1)
    languages = for_each(language, collections)
    mined = _mine_routes(training, languages, progress)
    reliable = {route: each.matches for route, each in mined.items() if each.matches.reliable}
    groups = join_groups(training.known, {r: worth_learning(m) for r, m in reliable.items()}, MOST_GROUPS)
    space, topic_dimensions, unlearnt = _fit_space(groups, languages, _trust(training, reliable), progress)

    signers, weights = {}, {}
    for lang, own in languages.items():
        routes = [route for route in reliable if lang in route] or [route for route in mined if lang in route]
        signers[lang] = Signer.fit(
            own.spelling, [(languages[x].spelling, mined[r].number_weight) for r in routes for x in r if x != lang]
        )
        weights[lang] = max(mined[route].encoder_weight for route in routes)
    embedding = Embedding(space, topic_dimensions, _TOPIC_WEIGHT, signers, encoder and encoder.reweighed(weights))
    return embedding, groups.links(), {route: each.matches for route, each in mined.items()}, unlearnt


def _mine_routes(training: Training, languages: Mapping[str, Language], progress: Progress) -> dict[Route, Mined]:
    """Each by itself, so that no language spoils two others. A later route starts from what the earlier ones imply."""
    routes = choose_routes({lang: len(each) for lang, each in languages.items()}, training.known)
    mined: dict[Route, Mined] = {}
    for done, (a, b) in enumerate(routes):
        progress("Finding pairs", done, len(routes))
        sure = {r: each.matches.confident() for r, each in mined.items() if each.matches.reliable and {a, b} & {*r}}
        hints = pairs_between(join_groups(training.known, sure, MOST_GROUPS).links(), a, b)
        known, refused = pairs_between(training.known, a, b), pairs_between(training.refused, a, b)
        mined[a, b] = mine(languages[a], languages[b], known, refused, hints)
        for lang in languages.keys() - {lang for route in routes[done + 1 :][:_ROUTES_AHEAD] for lang in route}:
            languages[lang].kernel.clear()
    return mined


def _trust(training: Training, found: Mapping[Route, Matches]) -> dict[str, Floats]:
    """For each document, the confidence of its best pair."""
    trust = {lang: np.zeros(len(each), np.float32) for lang, each in training.collections.items()}
    scored = [(r, each.pairs, each.confidence) for r, each in found.items()]
    for langs, pairs, confidence in scored + [(r, each, np.ones(len(each))) for r, each in training.known.items()]:
        for lang, rows in zip(langs, pairs.T, strict=True):
            np.maximum.at(trust[lang], rows, confidence)
    return trust


def _fit_space(
    groups: Groups, languages: Mapping[str, Language], trust: Mapping[str, Floats], progress: Progress
) -> tuple[JointSpace, int, dict[str, Unlearnt]]:
    """The space, how many of its first dimensions are the topic block, and the training documents as if left out."""
    progress("Fitting the space", 0, len(languages))
    ridges = for_each(
        lambda lang: Ridge.of(
            languages[lang].features,
            groups.rows[lang],
            _FINAL_RIDGE / (_LEAST_TRUST + (1 - _LEAST_TRUST) * trust[lang][groups.rows[lang]]),
        ),
        groups.rows,
    )
    fine = group_points(groups, ridges, DIMENSIONS)
    topical = fine[:, :0]
    if groups.count:
        topical = topic_points(groups, {lang: each.collection.counts for lang, each in languages.items()})
        # At the size of the other coordinates, which a feature's one scale has to suit too.
        topical *= (topical.shape[1] / groups.count) ** 0.5
    points, tables, unlearnt = np.hstack([topical, fine]), {}, {}
    for done, (lang, language) in enumerate(languages.items(), 1):
        features = language.features
        if lang in ridges:
            unlearnt[lang] = Unlearnt(
                groups.rows[lang], unit_rows(ridges[lang].held_out() @ fine[groups.numbers[lang]])
            )
            vectors = ridges.pop(lang).feature_vectors(points[groups.numbers[lang]])
            tables[lang] = FeatureVectors.of(features.vocabulary, features.idf, vectors)
        else:
            tables[lang] = FeatureVectors.of(features.vocabulary[:0], features.idf[:0], points[:0].copy())
        progress("Fitting the space", done, len(languages))
    return JointSpace(tables), topical.shape[1], unlearnt
