"""Self-training: learn from the pairs in hand, find more pairs with what was learnt, and repeat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, sample_rows, slices, unit_rows
from pseudoalign_types import Progress

from .concepts import Stems, fit_concepts
from .encoder_view import encoder_arrays, encoder_block
from .lags import fit_lag_prior
from .matching import Matches, Side, match
from .ridge import Language, Ridge
from .routes import PROBES, Route
from .scoring import compose, stacked
from .shared_terms import SIGNATURE, fit_spelt_alike, sign
from .space import Collection, Links, counts_of, pairs_between
from .stories import Stories, join_stories
from .view_weights import encoder_weights

# A round's vectors have a dimension for each story. Fewer would be cheaper, but leaving a document out of a reduced
# space is not exact: it was measured to cost 0.05 of F1 on news.
_FEWEST_STORIES, _MOST_STORIES = 384, 1536
_COORDINATES = 24_000_000
_MOST_ROUNDS = 10
# While too little is known to be sure of anything, the best guesses are still worth learning from.
_GUESSES = (0.2, 0.3, 0.3)
_SETTLED = 0.02
_SURE = 0.9
_SAMPLE = 32_768
_BLOCK = 8192

type Found = Mapping[Route, Matches]


class Miner:
    def __init__(
        self,
        collections: Mapping[str, Collection],
        known: Links,
        refused: Links,
        routes: list[Route],
        progress: Progress,
    ) -> None:
        self.collections, self.known, self.routes = collections, known, routes
        self._refused, self._progress = refused, progress
        progress("Weighing terms", 0, len(collections))
        samples = {lang: counts_of(c.counts, sample_rows(len(c), _SAMPLE)) for lang, c in collections.items()}
        self.spelt_alike = fit_spelt_alike(samples)
        self.encoder = encoder_arrays(collections, {})
        self.languages: dict[str, Language] = {}
        self._stems, self._signatures = {}, {}
        for done, (lang, collection) in enumerate(collections.items(), 1):
            self.languages[lang], self._stems[lang] = Language(collection.counts), Stems(collection.counts)
            self._signatures[lang] = np.zeros(len(collection), SIGNATURE)
            sign(self._signatures[lang], self.spelt_alike, lang, collection.counts)
            progress("Weighing terms", done, len(collections))

    def mine(self) -> Found:
        """Every route's matches, each scored by a model that did not learn from it."""
        everyone = all(len(self.collections[asking]) <= PROBES for asking, _ in self.routes)
        found: Found = {}
        mined: Links = {}
        for number in range(_MOST_ROUNDS):
            self._progress("Finding pairs", number, _MOST_ROUNDS + 1)
            found, earlier = self._round(mined, PROBES), mined
            mined = worth_learning(found, _SURE, _GUESSES[number] if number < len(_GUESSES) else 0)
            if number and all(_settled(found[route], len(earlier[route]), number) for route in found):
                break
        self._progress("Finding pairs", _MOST_ROUNDS, _MOST_ROUNDS + 1)
        if not everyone or not all(matches.reliable for matches in found.values()):
            # What was guessed about an unrelated language must not linger in the others.
            reliable = {route: matches for route, matches in found.items() if matches.reliable}
            last = self._round(worth_learning(reliable, _SURE), None)
            found = {route: last[route] if route in reliable else last[route].distrusted() for route in last}
        self._progress("Finding pairs", _MOST_ROUNDS + 1, _MOST_ROUNDS + 1)
        return found

    def concepts(self, mined: Links) -> dict[str, NDArray[Any]]:
        return fit_concepts(self._stems, self.with_known(mined))

    def with_known(self, mined: Links) -> Links:
        return {r: np.vstack([pairs_between(self.known, *r), pairs_between(mined, *r)]) for r in self.routes}

    def _round(self, mined: Links, most_probes: int | None) -> Found:
        documents = sum(map(len, self.collections.values()))
        stories = join_stories(self.known, mined, np.clip(_COORDINATES // documents, _FEWEST_STORIES, _MOST_STORIES))
        ridges = {lang: Ridge.of(self.languages[lang], rows) for lang, rows in stories.rows.items()}
        if self.encoder:
            self._reweigh_encoder(stories, ridges)
        concepts = self.concepts(mined)
        sides = {lang: self._side(lang, stories, ridges.get(lang), concepts) for lang in self.collections}
        found = {}
        for (a, b), pairs in self.with_known(mined).items():
            prior = fit_lag_prior(sides[a].days, sides[b].days, pairs)
            known, refused = pairs_between(self.known, a, b), pairs_between(self._refused, a, b)
            probes = sample_rows(len(sides[a].days), most_probes) if most_probes else None
            found[a, b] = match(sides[a], sides[b], prior, known, refused, probes)
        return found

    def _side(self, lang: str, stories: Stories, ridge: Ridge | None, concepts: Mapping[str, NDArray[Any]]) -> Side:
        collection, signatures = self.collections[lang], self._signatures[lang]
        sign(signatures, concepts, lang, collection.counts, ["concepts"])
        encoded, sizes = encoder_block(self.encoder, lang, collection), collection.counts.matrix.sum(axis=1)
        blocks = (
            compose([self._held_out(lang, rows, stories, ridge), encoded[rows]], signatures[rows], sizes[rows])
            for rows in np.array_split(np.arange(len(collection)), len(slices(len(collection), _BLOCK)))
        )
        return Side(*stacked(blocks, len(collection)), collection.days)

    def _held_out(self, lang: str, rows: Ints, stories: Stories, ridge: Ridge | None) -> Floats:
        """Documents as weights on the stories. Without its own story, a document is as if it had been left out."""
        vectors = np.zeros((len(rows), stories.count), np.float32)
        if ridge:
            vectors[:, stories.numbers[lang]] = ridge.coefficients(self.languages[lang].features(rows))
            _, trained, places = np.intersect1d(rows, stories.rows[lang], return_indices=True)
            vectors[trained, stories.numbers[lang][places]] = 0
        return unit_rows(vectors)

    def _reweigh_encoder(self, stories: Stories, ridges: Mapping[str, Ridge]) -> None:
        plain = encoder_arrays(self.collections, {})
        own = {lang: self._held_out(lang, rows, stories, ridges[lang]) for lang, rows in stories.rows.items()}
        views = {lang: encoder_block(plain, lang, self.collections[lang])[rows] for lang, rows in stories.rows.items()}
        self.encoder = encoder_arrays(self.collections, encoder_weights(stories, own, views, self.routes))


def worth_learning(found: Found, least: float, guesses: float = 0) -> Links:
    """The sure pairs come first, and shuffled: the very surest are the easiest, and teach the least."""
    links = {}
    for route, matches in found.items():
        pairs = matches.pairs[
            : max(np.count_nonzero(matches.confidence >= least), int(guesses * len(matches.pairs)))
        ].copy()
        np.random.default_rng(0).shuffle(pairs[: np.count_nonzero(matches.confidence >= _SURE)])
        links[route] = pairs
    return links


def _settled(matches: Matches, earlier: int, number: int) -> bool:
    """Whether another round would bring few new pairs. While guesses are still learnt from, that cannot be told."""
    confident = int(np.count_nonzero(matches.confidence >= _SURE))
    past_guessing = number > len(_GUESSES) or confident > 2 * max(_GUESSES) * len(matches.pairs)
    return past_guessing and confident <= (1 + _SETTLED) * earlier
