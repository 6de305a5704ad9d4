"""Self-training: learn from the pairs in hand, find more pairs with what was learnt, and repeat."""

from collections.abc import Mapping

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows
from aligner.documents.encoder_view import EncoderView
from aligner.documents.matching.dates import fit_lag_prior
from aligner.documents.matching.matches import SURE, Matches, Pool, match
from aligner.documents.matching.routes import MOST_QUERIES, Route, choose_routes
from aligner.documents.profiles import Embedded, compose, in_blocks
from aligner.documents.space import Pairings, Training, counts_of, pairs_between
from aligner.documents.terms.signatures import SIGNATURE, Shared, fit_spelt_alike, sign
from aligner.neighbours.dense import closest
from aligner.parallel import for_each
from pseudoalign_types import Progress

from .concepts import Concepts, Stems, fit_concepts
from .groups import Groups, join_groups
from .held_out import HeldOut
from .ridge import Ridge, TfidfFeatures
from .view_weights import encoder_weights

# A round's vectors have a dimension for each group. Fewer would be cheaper, but leaving a document out of a reduced
# space is not exact: it was measured to cost 0.05 of F1 on news.
_FEWEST_GROUPS, _MOST_GROUPS = 384, 1536
_COORDINATES = 24_000_000
_MOST_ROUNDS = 10
# While too little is known to be sure of anything, the best guesses are still worth learning from.
_GUESSES = (0.2, 0.3, 0.3)
_SETTLED = 0.02
_NEARLY_ALL = 0.95
_WANTED_PAIRS = 2048
_TESTED_KNOWN = 256
_SAMPLE = 32_768
# Tuned on 38 unrelated combinations of the corpora in docs/figures.md, in which at most 9 pairs passed.
_LEAST_CONFIRMED = 16

type Found = Mapping[Route, Matches]


class Miner:
    def __init__(self, training: Training, progress: Progress) -> None:
        self.collections = collections = training.collections
        self.known, self._refused, self._progress = training.known, training.refused, progress
        self.routes = choose_routes({lang: len(collection) for lang, collection in collections.items()}, self.known)
        progress("Weighing terms", 0, 2)
        samples = {lang: counts_of(c.counts, sample_rows(len(c), _SAMPLE)) for lang, c in collections.items()}
        self.spelt_alike = fit_spelt_alike(samples)
        self._encoder = view = EncoderView.fit(training.encoder, collections) if training.encoder else None
        self._encoded = {
            lang: view.block(lang, each) if view else np.zeros((len(each), 0), np.float32)
            for lang, each in collections.items()
        }
        progress("Weighing terms", 1, 2)
        self.languages = for_each(lambda lang: TfidfFeatures(collections[lang].counts), collections)
        self._stems = for_each(lambda lang: Stems(collections[lang].counts), collections)
        self._signatures = {lang: np.zeros(len(collection), SIGNATURE) for lang, collection in collections.items()}
        self._sign(self.spelt_alike)
        progress("Weighing terms", 2, 2)

    def mine(self) -> tuple[Found, EncoderView | None]:
        """Every route's matches, each scored by a model that did not learn from it; and any encoder, weighed."""
        sizes = {route: len(self.collections[route[0]]) for route in self.routes}
        queries = {route: size if size <= MOST_QUERIES else _WANTED_PAIRS for route, size in sizes.items()}
        yields = dict.fromkeys(self.routes, 0.0)
        found: Found = {}
        mined: Pairings = {}
        for number in range(_MOST_ROUNDS):
            self._progress("Finding pairs", number, _MOST_ROUNDS + 1)
            (found, weights), asked, earlier = self._round(mined, queries), queries, yields
            mined = worth_learning(found, _GUESSES[number] if number < len(_GUESSES) else 0)
            yields = {r: np.count_nonzero(found[r].confidence >= SURE) / asked[r] for r in found}
            if number and all(_settled(yields[route], earlier[route], number) for route in found):
                break
            # Where few documents have a partner, it takes more queries.
            queries = {r: min(sizes[r], max(asked[r], int(_WANTED_PAIRS / max(yields[r], 1 / 8)))) for r in found}
        self._progress("Finding pairs", _MOST_ROUNDS, _MOST_ROUNDS + 1)
        found = self._judged(found)
        # What was guessed about an unrelated language must not linger in the others.
        reliable: Found = {route: matches for route, matches in found.items() if matches.reliable}
        if reliable and (asked != sizes or len(reliable) < len(found)):
            reliable, weights = self._round(worth_learning(reliable), {route: sizes[route] for route in reliable})
            reliable = self._judged(reliable)
        self._progress("Finding pairs", _MOST_ROUNDS + 1, _MOST_ROUNDS + 1)
        return {**found, **reliable}, self._encoder and self._encoder.reweighed(weights)

    def regress(self, groups: Groups) -> dict[str, Ridge]:
        return for_each(lambda lang: Ridge.of(self.languages[lang], groups.rows[lang]), groups.rows)

    def concepts(self, links: Pairings) -> Concepts:
        return fit_concepts(self._stems, links)

    def with_known(self, mined: Pairings) -> Pairings:
        return {r: np.vstack([pairs_between(self.known, *r), pairs_between(mined, *r)]) for r in self.routes}

    def _round(self, mined: Pairings, queries: Mapping[Route, int]) -> tuple[Found, dict[str, float]]:
        """The matches of so many `queries` on each route, and the weight of any encoder in each language."""
        documents = sum(map(len, self.collections.values()))
        groups = join_groups(self.known, mined, np.clip(_COORDINATES // documents, _FEWEST_GROUPS, _MOST_GROUPS))
        ridges = self.regress(groups)
        weights = self._encoder_weights(groups, ridges) if self._encoder else {}
        in_hand = self.with_known(mined)
        concepts = self.concepts(in_hand)
        self._sign({lang: {"concepts": each} for lang, each in concepts.features.items()})
        concepts.hold_out(self._signatures, in_hand)
        asked = {lang for route in queries for lang in route}
        pools = {lang: self._pool(lang, groups, ridges.get(lang), weights.get(lang, 1)) for lang in asked}
        found = {}
        for (a, b), count in queries.items():
            prior = fit_lag_prior(pools[a].days, pools[b].days, in_hand[a, b])
            known, refused = pairs_between(self.known, a, b), pairs_between(self._refused, a, b)
            rows = np.union1d(sample_rows(len(pools[a].days), count), known[:_TESTED_KNOWN, 0])
            found[a, b] = match(pools[a], pools[b], prior, known, refused, rows)
        return found, weights

    def _judged(self, found: Found) -> Found:
        return {
            r: m if m.reliable else m._replace(confirmed=self._confirms(r, m.confident())) for r, m in found.items()
        }

    def _confirms(self, route: Route, pairs: Ints) -> bool:
        """Whether enough of the pairs come first under a regression on the others, with no other evidence."""
        if len(pairs) < _LEAST_CONFIRMED:
            return False
        groups = join_groups({}, {route: pairs}, _FEWEST_GROUPS)
        ridges, pairs = self.regress(groups), pairs[:_FEWEST_GROUPS]
        rivals = np.union1d(pairs[:, 1], sample_rows(len(self.collections[route[1]]), MOST_QUERIES))
        vectors = self._held_out(groups, ridges, {route[0]: pairs[:, 0], route[1]: rivals})
        best = rivals[closest(vectors[route[0]], vectors[route[1]])]
        return bool(np.count_nonzero(best == pairs[:, 1]) >= _LEAST_CONFIRMED)

    def _held_out(self, groups: Groups, ridges: Mapping[str, Ridge], asked: Mapping[str, Ints]) -> dict[str, Floats]:
        return {
            lang: HeldOut(self.languages[lang], groups, lang, ridges[lang], len(rows)).vectors(rows)
            for lang, rows in asked.items()
        }

    def _sign(self, shared: Mapping[str, Shared]) -> None:
        for_each(
            lambda lang: sign(self._signatures[lang], shared[lang], self.collections[lang].counts),
            self.collections,
        )

    def _pool(self, lang: str, groups: Groups, ridge: Ridge | None, encoder_weight: float) -> Pool:
        collection, signatures = self.collections[lang], self._signatures[lang]
        sizes = collection.counts.matrix.sum(axis=1)
        held_out = HeldOut(self.languages[lang], groups, lang, ridge, len(collection))

        def embed(rows: Ints) -> Embedded:
            encoded = self._encoded[lang][rows] * encoder_weight**0.5
            return compose([held_out.vectors(rows), encoded], signatures[rows], sizes[rows])

        own_columns = np.full(len(collection), -1)
        if ridge:
            own_columns[groups.rows[lang]] = groups.numbers[lang]
        return Pool(*in_blocks(embed, len(collection), held_out.block), collection.days, own_columns)

    def _encoder_weights(self, groups: Groups, ridges: Mapping[str, Ridge]) -> dict[str, float]:
        own = self._held_out(groups, ridges, groups.rows)
        encoded = {lang: self._encoded[lang][rows] for lang, rows in groups.rows.items()}
        return encoder_weights(groups, own, encoded, self.routes)


def worth_learning(found: Found, guesses: float = 0) -> Pairings:
    """The sure pairs come first, and shuffled: the very surest are the easiest, and teach the least."""
    links = {}
    for route, matches in found.items():
        pairs = matches.pairs[: max(len(matches.confident()), int(guesses * len(matches.pairs)))].copy()
        np.random.default_rng(0).shuffle(pairs[: np.count_nonzero(matches.confidence >= SURE)])
        links[route] = pairs
    return links


def _settled(share: float, earlier: float, number: int) -> bool:
    """Whether another round would make few more documents sure. While guesses are learnt from, that cannot be texts."""
    past_guessing = number > len(_GUESSES) or share > 2 * max(_GUESSES)
    return share > _NEARLY_ALL or (past_guessing and share <= (1 + _SETTLED) * earlier)
