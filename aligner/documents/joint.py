"""The default method: learn a space from the pairs in hand, find more pairs in it, and repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, sample_rows, unit_rows
from pseudoalign_types import Progress

from .encoder_view import encoder_arrays, encoder_block
from .joint_space import JointSpace, language_tables
from .lags import fit_lag_prior
from .matching import CONFIDENT, Matches, Side, match
from .ridge import Language, Ridge
from .routes import PROBES, Route
from .scoring import compose
from .shared_terms import SharedTerms, fit_shared_terms
from .space import NO_PAIRS, Collection, Links, counts_of, pairs_between
from .stories import Stories, join_stories, story_points
from .topic_block import TOPIC_DIMENSIONS, topic_points
from .view_weights import LEAST_TOPIC_WEIGHT, encoder_weights, topic_weight

DIMENSIONS = 592
MOST_TRAINED = 4096
"""Documents of one language in the final fit."""

_ROUND_DIMENSIONS = 384
_ROUND_TRAINED = 1536
_MOST_ROUNDS = 10
# While the space is too poor to be sure of anything, its best guesses are still worth learning from.
_GUESSES = (0.2, 0.3, 0.3)
_SETTLED = 0.03
_SAMPLE = 32_768

type HeldOut = Mapping[str, tuple[Ints, Floats]]
"""For each language, its training documents and the unit vector that each would have if it were not one."""


@dataclass(frozen=True)
class JointFit:
    space: JointSpace
    arrays: Mapping[str, NDArray[Any]]
    """The shared terms, the weight of topics and that of an encoder."""
    links: Links
    """The pairs that it was trained on."""
    held_out: HeldOut


def fit_joint(
    collections: Mapping[str, Collection], known: Links, refused: Links, routes: list[Route], progress: Progress
) -> JointFit:
    trainer = _Trainer(collections, known, refused, routes, progress)
    found: dict[Route, Matches] = {}
    mined: Links = {}
    for number in range(_MOST_ROUNDS):
        progress("Finding pairs", number, _MOST_ROUNDS)
        found = trainer.find_pairs(join_stories(known, mined, _ROUND_TRAINED))
        earlier, mined = mined, _worth_learning(found, _GUESSES[number] if number < len(_GUESSES) else 0)
        if all(_settled(matches, len(earlier.get(route, NO_PAIRS)), number) for route, matches in found.items()):
            break
    progress("Finding pairs", _MOST_ROUNDS, _MOST_ROUNDS)
    mined = _worth_learning({route: matches for route, matches in found.items() if matches.reliable}, 0)
    return trainer.finish(join_stories(known, mined, MOST_TRAINED))


def _worth_learning(found: Mapping[Route, Matches], guesses: float) -> Links:
    return {route: m.pairs[: max(len(m.confident()), int(guesses * len(m.pairs)))] for route, m in found.items()}


def _settled(matches: Matches, earlier: int, number: int) -> bool:
    """Whether another round would bring few new pairs. Guesses are no sign of that, unless none were needed."""
    confident = np.count_nonzero(matches.confidence >= CONFIDENT)
    past_guessing = number > len(_GUESSES) or (number > 0 and confident >= 0.9 * len(matches.pairs))
    return bool(past_guessing and confident <= (1 + _SETTLED) * earlier)


class _Trainer:
    def __init__(
        self,
        collections: Mapping[str, Collection],
        known: Links,
        refused: Links,
        routes: list[Route],
        progress: Progress,
    ) -> None:
        self.collections, self.known, self.refused, self.routes = collections, known, refused, routes
        self.progress = progress
        samples = {lang: counts_of(c.counts, sample_rows(len(c), _SAMPLE)) for lang, c in collections.items()}
        progress("Weighing terms", 0, len(collections))
        self.shared = fit_shared_terms(samples)
        self.encoder = encoder_arrays(collections, {})
        self.languages, self.signatures = {}, {}
        for done, (lang, collection) in enumerate(collections.items(), 1):
            self.languages[lang] = Language(collection.counts)
            self.signatures[lang] = SharedTerms(self.shared).signatures(lang, collection.counts)
            progress("Weighing terms", done, len(collections))

    def find_pairs(self, stories: Stories) -> dict[Route, Matches]:
        ridges, points, held_out = self._regress(stories, _ROUND_DIMENSIONS)
        sides = {}
        for lang, collection in self.collections.items():
            if lang in ridges:
                vectors = self.languages[lang].project(ridges[lang].feature_vectors(points[stories.numbers[lang]]))
                vectors[stories.rows[lang]] = held_out[lang]
            else:
                vectors = np.zeros((len(collection), points.shape[1]), np.float32)
            vectors = unit_rows(vectors)
            blocks = [vectors, encoder_block(self.encoder, lang, collection)]
            sides[lang] = Side(
                *compose(blocks, self.signatures[lang], collection.counts.matrix.sum(axis=1)), collection.days
            )
        links, found = stories.links(), {}
        for a, b in self.routes:
            prior = fit_lag_prior(sides[a].days, sides[b].days, pairs_between(links, a, b))
            known, refused = pairs_between(self.known, a, b), pairs_between(self.refused, a, b)
            probes = sample_rows(len(sides[a].days), PROBES)
            found[a, b] = match(sides[a], sides[b], prior, known, refused, probes)
        return found

    def finish(self, stories: Stories) -> JointFit:
        self.progress("Fitting the space", 0, len(self.languages))
        ridges, fine, held_out = self._regress(stories, DIMENSIONS)
        topical, weight = np.zeros((stories.count, 0), np.float32), LEAST_TOPIC_WEIGHT
        if stories.count:
            topical = topic_points(stories, {lang: c.counts for lang, c in self.collections.items()})
            # At the size of the other coordinates, which a feature's one scale has to suit too.
            topical *= (topical.shape[1] / stories.count) ** 0.5
            views = {lang: unit_rows(ridge.held_out(topical[stories.numbers[lang]])) for lang, ridge in ridges.items()}
            weight = topic_weight(stories, held_out, views, self.routes)
        points = np.hstack([topical, fine])
        tables: dict[str, NDArray[Any]] = {}
        for done, (lang, language) in enumerate(self.languages.items(), 1):
            if lang in ridges:
                vectors = ridges.pop(lang).feature_vectors(points[stories.numbers[lang]])
                tables |= language_tables(lang, language.vocabulary, language.idf, vectors)
            else:
                tables |= language_tables(lang, language.vocabulary[:0], language.idf[:0], points[:0].copy())
            self.progress("Fitting the space", done, len(self.languages))
        topics = {
            "topic_dimensions": np.array(min(TOPIC_DIMENSIONS, topical.shape[1])),
            "topic_weight": np.array(weight),
        }
        return JointFit(
            JointSpace(tuple(self.languages), tables),
            self.shared | self.encoder | topics,
            stories.links(),
            {lang: (stories.rows[lang], vectors) for lang, vectors in held_out.items()},
        )

    def _regress(self, stories: Stories, dimensions: int) -> tuple[dict[str, Ridge], Floats, dict[str, Floats]]:
        """Each language's regression, the stories' points and the held-out vectors. Also reweighs an encoder."""
        ridges = {lang: Ridge.of(self.languages[lang], rows) for lang, rows in stories.rows.items()}
        points = story_points(stories, ridges, dimensions)
        held_out = {lang: unit_rows(ridge.held_out(points[stories.numbers[lang]])) for lang, ridge in ridges.items()}
        if self.encoder:
            plain = encoder_arrays(self.collections, {})
            views = {
                lang: encoder_block(plain, lang, self.collections[lang])[rows] for lang, rows in stories.rows.items()
            }
            self.encoder = encoder_arrays(self.collections, encoder_weights(stories, held_out, views, self.routes))
        return ridges, points, held_out
