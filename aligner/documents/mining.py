"""Self-training: learn from the pairs in hand, find more pairs with what was learnt, and repeat."""

from collections.abc import Mapping

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows
from aligner.parallel import for_each
from pseudoalign_types import Progress

from .concepts import Concepts, Stems, fit_concepts
from .encoder_view import encoder_arrays, encoder_block, reweighed
from .held_out import HeldOut
from .lags import fit_lag_prior
from .matching import SURE, Matches, Side, match
from .nearest import closest
from .ridge import Language, Ridge
from .routes import PROBES, Route
from .scoring import Embedded, compose, in_blocks
from .shared_terms import SIGNATURE, fit_spelt_alike, sign
from .space import Arrays, Collection, Links, counts_of, pairs_between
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
_NEARLY_ALL = 0.95
_WANTED_PAIRS = 2048
_TESTED_KNOWN = 256
_SAMPLE = 32_768
# Among unrelated collections, whose guesses lean on each other, up to 9 were seen to pass.
_LEAST_CONFIRMED = 16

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
        progress("Weighing terms", 0, 2)
        samples = {lang: counts_of(c.counts, sample_rows(len(c), _SAMPLE)) for lang, c in collections.items()}
        self.spelt_alike = fit_spelt_alike(samples)
        self.encoder = self._unweighted = encoder_arrays(collections)
        self._encoded = {lang: encoder_block(self.encoder, lang, each) for lang, each in collections.items()}
        progress("Weighing terms", 1, 2)
        self.languages = for_each(lambda lang: Language(collections[lang].counts), collections)
        self._stems = for_each(lambda lang: Stems(collections[lang].counts), collections)
        self._signatures = {lang: np.zeros(len(collection), SIGNATURE) for lang, collection in collections.items()}
        self._sign(self.spelt_alike, ["terms", "sounds"])
        progress("Weighing terms", 2, 2)

    def mine(self) -> Found:
        """Every route's matches, each scored by a model that did not learn from it."""
        sizes = {route: len(self.collections[route[0]]) for route in self.routes}
        probes = {route: size if size <= PROBES else _WANTED_PAIRS for route, size in sizes.items()}
        yields = dict.fromkeys(self.routes, 0.0)
        found: Found = {}
        mined: Links = {}
        for number in range(_MOST_ROUNDS):
            self._progress("Finding pairs", number, _MOST_ROUNDS + 1)
            found, asked, earlier = self._round(mined, probes), probes, yields
            mined = worth_learning(found, _GUESSES[number] if number < len(_GUESSES) else 0)
            yields = {r: np.count_nonzero(found[r].confidence >= SURE) / asked[r] for r in found}
            if number and all(_settled(yields[route], earlier[route], number) for route in found):
                break
            # Where few documents have a partner, more of them have to ask.
            probes = {r: min(sizes[r], max(asked[r], int(_WANTED_PAIRS / max(yields[r], 1 / 8)))) for r in found}
        self._progress("Finding pairs", _MOST_ROUNDS, _MOST_ROUNDS + 1)
        found = self._judged(found)
        # What was guessed about an unrelated language must not linger in the others.
        reliable: Found = {route: matches for route, matches in found.items() if matches.reliable}
        if reliable and (asked != sizes or len(reliable) < len(found)):
            reliable = self._judged(self._round(worth_learning(reliable), {route: sizes[route] for route in reliable}))
        self._progress("Finding pairs", _MOST_ROUNDS + 1, _MOST_ROUNDS + 1)
        return {**found, **reliable}

    def regress(self, stories: Stories) -> dict[str, Ridge]:
        return for_each(lambda lang: Ridge.of(self.languages[lang], stories.rows[lang]), stories.rows)

    def concepts(self, links: Links) -> Concepts:
        return fit_concepts(self._stems, links)

    def with_known(self, mined: Links) -> Links:
        return {r: np.vstack([pairs_between(self.known, *r), pairs_between(mined, *r)]) for r in self.routes}

    def _round(self, mined: Links, probes: Mapping[Route, int]) -> Found:
        documents = sum(map(len, self.collections.values()))
        stories = join_stories(self.known, mined, np.clip(_COORDINATES // documents, _FEWEST_STORIES, _MOST_STORIES))
        ridges = self.regress(stories)
        weights = self._encoder_weights(stories, ridges) if self.encoder else {}
        self.encoder = reweighed(self._unweighted, weights)
        in_hand = self.with_known(mined)
        concepts = self.concepts(in_hand)
        self._sign(concepts.arrays, ["concepts"])
        concepts.hold_out(self._signatures, in_hand)
        asked = {lang for route in probes for lang in route}
        sides = {lang: self._side(lang, stories, ridges.get(lang), weights.get(lang, 1)) for lang in asked}
        found = {}
        for (a, b), count in probes.items():
            prior = fit_lag_prior(sides[a].days, sides[b].days, in_hand[a, b])
            known, refused = pairs_between(self.known, a, b), pairs_between(self._refused, a, b)
            asking = np.union1d(sample_rows(len(sides[a].days), count), known[:_TESTED_KNOWN, 0])
            found[a, b] = match(sides[a], sides[b], prior, known, refused, asking)
        return found

    def _judged(self, found: Found) -> Found:
        return {
            r: m if m.reliable else m._replace(confirmed=self._confirms(r, m.confident())) for r, m in found.items()
        }

    def _confirms(self, route: Route, pairs: Ints) -> bool:
        """Whether enough of the pairs come first under a regression on the others, with no other evidence."""
        if len(pairs) < _LEAST_CONFIRMED:
            return False
        stories = join_stories({}, {route: pairs}, _FEWEST_STORIES)
        ridges, pairs = self.regress(stories), pairs[:_FEWEST_STORIES]
        rivals = np.union1d(pairs[:, 1], sample_rows(len(self.collections[route[1]]), PROBES))
        vectors = self._held_out(stories, ridges, {route[0]: pairs[:, 0], route[1]: rivals})
        best = rivals[closest(vectors[route[0]], vectors[route[1]])]
        return bool(np.count_nonzero(best == pairs[:, 1]) >= _LEAST_CONFIRMED)

    def _held_out(self, stories: Stories, ridges: Mapping[str, Ridge], asked: Mapping[str, Ints]) -> dict[str, Floats]:
        return {
            lang: HeldOut(self.languages[lang], stories, lang, ridges[lang], len(rows)).vectors(rows)
            for lang, rows in asked.items()
        }

    def _sign(self, arrays: Arrays, kinds: list[str]) -> None:
        for_each(
            lambda lang: sign(self._signatures[lang], arrays, lang, self.collections[lang].counts, kinds),
            self.collections,
        )

    def _side(self, lang: str, stories: Stories, ridge: Ridge | None, encoder_weight: float) -> Side:
        collection, signatures = self.collections[lang], self._signatures[lang]
        sizes = collection.counts.matrix.sum(axis=1)
        held_out = HeldOut(self.languages[lang], stories, lang, ridge, len(collection))

        def embed(rows: Ints) -> Embedded:
            encoded = self._encoded[lang][rows] * encoder_weight**0.5
            return compose([held_out.vectors(rows), encoded], signatures[rows], sizes[rows])

        own_columns = np.full(len(collection), -1)
        if ridge:
            own_columns[stories.rows[lang]] = stories.numbers[lang]
        return Side(*in_blocks(embed, len(collection), held_out.block), collection.days, own_columns)

    def _encoder_weights(self, stories: Stories, ridges: Mapping[str, Ridge]) -> dict[str, float]:
        own = self._held_out(stories, ridges, stories.rows)
        encoded = {lang: self._encoded[lang][rows] for lang, rows in stories.rows.items()}
        return encoder_weights(stories, own, encoded, self.routes)


def worth_learning(found: Found, guesses: float = 0) -> Links:
    """The sure pairs come first, and shuffled: the very surest are the easiest, and teach the least."""
    links = {}
    for route, matches in found.items():
        pairs = matches.pairs[: max(len(matches.confident()), int(guesses * len(matches.pairs)))].copy()
        np.random.default_rng(0).shuffle(pairs[: np.count_nonzero(matches.confidence >= SURE)])
        links[route] = pairs
    return links


def _settled(share: float, earlier: float, number: int) -> bool:
    """Whether another round would make few more documents sure. While guesses are learnt from, that cannot be told."""
    past_guessing = number > len(_GUESSES) or share > 2 * max(_GUESSES)
    return share > _NEARLY_ALL or (past_guessing and share <= (1 + _SETTLED) * earlier)
