"""Self-training for two languages: learn from the pairs in hand, find more with what was learnt, and repeat."""

from dataclasses import dataclass, replace

import numpy as np

from aligner.arrays import Floats, Ints, first_of_both, sample_rows
from aligner.documents.matching.candidates import Pool
from aligner.documents.matching.dates import fit_lag_prior
from aligner.documents.matching.matches import Matches, match
from aligner.documents.matching.routes import MOST_QUERIES
from aligner.documents.profiles import Embedded, Profiles, compose, describe, in_blocks
from aligner.documents.space import Collection, pairs_among
from aligner.documents.terms.signatures import Signer, Spelling
from aligner.neighbours.dense import closest
from aligner.parallel import in_parallel

from .encoder_weight import encoder_weight
from .held_out import HeldOut, Kernel
from .ridge import TfidfFeatures

# A round's vectors have a dimension for each training pair. Fewer would be cheaper, but leaving a document out of a
# reduced space is not exact: it was measured to cost 0.05 of F1 on news.
_FEWEST_PAIRS, _MOST_PAIRS = 384, 1536
_COORDINATES = 24_000_000
_GUESSES = (0.3, 0.3, 0.2, 0)
"""While too little is known to be sure of anything, each round learns from this share of the mutual neighbours."""
_BOLDNESS = 4
"""Or, if that is more, from this many times as many as are confident. Tuned on wiki-concepts and mlqa."""
_NUMBER_WEIGHT, _CLEAR_GAIN = 2.5, 1.5
"""Where two languages share little but numbers, those get this weight: if the first round then finds this many times
as many pairs."""
_SETTLED = 0.95
"""The share of a round's mutual neighbours that the round before had too."""
_EASY = 0.75
"""When this share of the mutual neighbours is sure, there is enough to learn from, and the next round is the last."""
_WANTED_PAIRS = 2048
_TESTED_KNOWN = 256
# Tuned on unrelated combinations of the corpora in docs/figures.md.
_LEAST_CONFIRMED = 16


class Language:
    """What all the routes of one language have in common."""

    def __init__(self, collection: Collection, encoded: Floats) -> None:
        """`encoded` is an encoder's block, or has no columns."""
        self.collection, self.encoded = collection, encoded
        self.features, self.spelling = TfidfFeatures(collection.counts), Spelling(collection.counts)
        self.wording, self.kernel = self.features.sketches(), Kernel(self.features)

    def __len__(self) -> int:
        return len(self.collection)

    def profiles(self, other: "Language", number_weight: float) -> Profiles:
        signer = Signer.fit(self.spelling, [(other.spelling, number_weight)])
        return describe(self.collection.counts, signer.sign_all(self.spelling))


@dataclass(frozen=True)
class Mined:
    matches: Matches
    """Each scored by a model that did not learn from it."""
    number_weight: float
    encoder_weight: float


def mine(a: Language, b: Language, known: Ints, refused: Ints, hints: Ints) -> Mined:
    """The documents of `a` are the queries. `hints` are likely pairs to start from."""
    most = int(np.clip(_COORDINATES // (len(a) + len(b)), _FEWEST_PAIRS, _MOST_PAIRS))

    profiles: dict[float, tuple[Profiles, Profiles]] = {}

    def one_round(guesses: Ints, count: int, number_weight: float) -> Mined:
        if number_weight not in profiles:
            profiles[number_weight] = a.profiles(b, number_weight), b.profiles(a, number_weight)
        pairs = np.vstack([known, guesses])
        trained = pairs[first_of_both(pairs)][:most]
        learnt = in_parallel(lambda n: HeldOut((a, b)[n].kernel, trained[:, n]), [0, 1])
        weight = _encoder_weight(a, b, learnt, trained)
        pools = [_pool(*each, weight) for each in zip((a, b), learnt, profiles[number_weight], strict=True)]
        prior = fit_lag_prior(a.collection.days, b.collection.days, pairs)
        queries = np.union1d(sample_rows(len(a), count), known[:_TESTED_KNOWN, 0])
        return Mined(match(pools[0], pools[1], prior, known, refused, queries), number_weight, weight)

    count = len(a) if len(a) <= MOST_QUERIES else _WANTED_PAIRS
    mined = one_round(hints, count, 1)
    if mined.matches.expected * _CLEAR_GAIN < len(mined.matches.pairs):
        by_numbers = one_round(hints, count, _NUMBER_WEIGHT)
        mined = by_numbers if by_numbers.matches.expected > _CLEAR_GAIN * mined.matches.expected else mined
    profiles = {mined.number_weight: profiles[mined.number_weight]}
    settled = False
    for share in _GUESSES:
        earlier = mined.matches
        settled = settled or len(earlier.sure()) >= _EASY * len(earlier.mutual)
        # Where few documents have a partner, it takes more queries. In the last round every document is one.
        enough = max(count, int(_WANTED_PAIRS / max(len(earlier.sure()) / count, 1 / 8)))
        count = len(a) if settled or not share else min(len(a), enough)
        mined = one_round(worth_learning(earlier, share), count, mined.number_weight)
        kept = pairs_among(mined.matches.mutual, earlier.mutual)
        settled = settled or bool(kept.sum() >= _SETTLED * len(kept))
        if settled and count == len(a):
            break
    if mined.matches.reliable:
        return mined
    return replace(mined, matches=mined.matches._replace(confirmed=_confirms(a, b, mined.matches.sure())))


def worth_learning(matches: Matches, share: float = 0) -> Ints:
    """The sure pairs come first, and shuffled: the very surest are the easiest, and teach the least."""
    sure = matches.sure()
    guesses = matches.mutual[: int(max(share * len(matches.mutual), _BOLDNESS * len(matches.confident())))]
    return np.vstack([np.random.default_rng(0).permutation(sure), guesses[~pairs_among(guesses, sure)]])


def _pool(language: Language, learnt: HeldOut, profiles: Profiles, encoder_weight: float) -> Pool:
    def embed(rows: Ints) -> Embedded:
        return compose([learnt.vectors(rows), language.encoded[rows] * encoder_weight**0.5], profiles[rows])

    embedded = in_blocks(embed, len(language), learnt.block, profiles)
    return Pool(*embedded, language.collection.days, language.wording, learnt.places)


def _encoder_weight(a: Language, b: Language, learnt: list[HeldOut], trained: Ints) -> float:
    if not a.encoded.shape[1]:
        return 0
    own = learnt[0].vectors(trained[:, 0]) @ learnt[1].vectors(trained[:, 1]).T
    return encoder_weight(own, a.encoded[trained[:, 0]] @ b.encoded[trained[:, 1]].T)


def _confirms(a: Language, b: Language, pairs: Ints) -> bool:
    """Whether enough of the pairs come first under a regression on the others, with no other evidence."""
    if len(pairs) < _LEAST_CONFIRMED:
        return False
    pairs = pairs[:_FEWEST_PAIRS]
    rivals = np.union1d(pairs[:, 1], sample_rows(len(b), MOST_QUERIES))
    queries = HeldOut(a.kernel, pairs[:, 0]).vectors(pairs[:, 0])
    best = rivals[closest(queries, HeldOut(b.kernel, pairs[:, 1]).vectors(rivals))]
    return bool(np.count_nonzero(best == pairs[:, 1]) >= _LEAST_CONFIRMED)
