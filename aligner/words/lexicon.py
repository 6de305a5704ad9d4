"""One score for a translation from every kind of evidence at hand, after Koehn and Knight (2002)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, row_numbers, with_values
from aligner.neighbours.dense import nearest
from aligner.neighbours.top_k import places
from aligner.spelling import snowball_stems, stem, unaccented

from .association import pair_counts, values_at
from .corpus import Corpus, numbered
from .likeness import likeness
from .links import Links

_LINK_SMOOTHING = 2
_HALF_SURE = 0.25
"""The total that becomes a score of 0.5."""
# Tuned on the MUSE dictionaries of docs/corpora.md.
_COGNATE_WEIGHT, _COGNATE_POWER = 0.4, 3
_CLUE_WEIGHTS = {"cooccurrence": 1.0, "vectors": 0.5}
_CLUE_BONUS_IF_ALIKE = 2
_FREQUENCY_POWER = 0.2
_CLUES_BESIDE_LINKS = 0.1
_SOURCE_POWER, _TARGET_POWER = 0.7, 0.3
_FAMILY_WEIGHT = 0.28
_ENDING_POWERS = {3: 0.25, 2: 0.1}
"""By the number of letters."""
_MAIN_SHARE, _LARGEST_FAMILY = 0.2, 50
_LEAST_ODDS_OF_BEST = 0.4
_WELL_SEEN = 5


class LinkCounts(NamedTuple):
    counts: csr_array
    """Words of A × words of B."""
    seen_a: Ints
    seen_b: Ints
    """How often each word stands in the parallel sentences."""

    @classmethod
    def of(cls, a: Corpus, b: Corpus, links: Links) -> "LinkCounts":
        counts = pair_counts(a.tokens[links.a], b.tokens[links.b], (len(a.words), len(b.words)), links.probability)
        return cls(counts, a.frequencies, b.frequencies)


def nearest_vectors(a: tuple[Ints, Floats], b: tuple[Ints, Floats], shape: tuple[int, int], top: int) -> csr_array:
    """The `top` cosines for each word. Each side gives word numbers and their unit vectors in the shared space."""
    columns, cosines = nearest(a[1], b[1], top)
    near = cosines > 0
    return pair_counts(a[0][np.nonzero(near)[0]], b[0][columns[near]], shape, np.minimum(cosines[near], 1))


def combine(
    a: Corpus, b: Corpus, langs: tuple[str, str], links: LinkCounts | None, clues: Mapping[str, csr_array]
) -> csr_array:
    """Scores from 0 to 1. `clues` holds the best few of any of `cognates`, `cooccurrence` and `vectors`.

    It may also hold the probabilities from `comparable` text, which stand unless a word has many links.
    """
    shape = len(a.words), len(b.words)
    families = _families(a, b, langs, links) if links else []
    candidates = sum([*clues.values(), *(family.forms() for family in families)], csr_array(shape, dtype=np.float32))
    candidates = (candidates + links.counts if links else candidates).tocsr()
    rows, columns = row_numbers(candidates), candidates.indices
    alike = np.zeros(len(rows), np.float32)
    if "cognates" in clues:
        alike = np.maximum(2 * likeness(a.words, b.words, rows, columns) - 1, 0)
    # Translations are about equally frequent, which look-alikes and chance neighbours seldom are.
    ratio = a.frequencies[rows] / b.frequencies[columns] * len(b.tokens) / max(len(a.tokens), 1)
    total = _COGNATE_WEIGHT * alike**_COGNATE_POWER
    for name, weight in _CLUE_WEIGHTS.items():
        if name in clues:
            total += weight * (1 + _CLUE_BONUS_IF_ALIKE * alike) * values_at(_decisive(clues[name]), rows, columns)
    total *= np.minimum(ratio, 1 / ratio) ** _FREQUENCY_POWER
    if links:
        seen_a, seen_b = links.seen_a[rows], links.seen_b[columns]
        # Where a word was seen beside its translation, the indirect evidence only settles close calls.
        total *= _CLUES_BESIDE_LINKS + (1 - _CLUES_BESIDE_LINKS) / (1 + seen_a) ** 2
        count = values_at(links.counts, rows, columns)
        total += count / (seen_a + _LINK_SMOOTHING) ** _SOURCE_POWER / (seen_b + _LINK_SMOOTHING) ** _TARGET_POWER
        total += sum(_FAMILY_WEIGHT * family.probability(rows, columns) for family in families)
        for letters, power in _ENDING_POWERS.items():
            total *= _endings(a, b, links, letters, rows, columns) ** power
    scores = total / (total + _HALF_SURE)
    if "comparable" in clues:
        likely, seen = clues["comparable"], links.seen_a[rows] if links else np.zeros(len(rows))
        # A word that is too rare to be judged, and was never in a sentence pair, has only its spelling to go by.
        unjudged = np.where((seen > 0) | (alike > 0), scores, 0)
        indirect = np.where(np.diff(likely.indptr)[rows] > 0, values_at(likely, rows, columns), unjudged)
        scores = np.where(seen < _WELL_SEEN, indirect, scores)
    return with_values(candidates, scores)


def _decisive(similarities: csr_array) -> csr_array:
    """Lower a similarity unless it is the best of both its words: a hub is near everything and translates nothing."""
    rows, values = row_numbers(similarities), similarities.data
    best_a, best_b = similarities.max(1).toarray(), similarities.max(0).toarray()
    return with_values(similarities, values * (values / best_a[rows] * values / best_b[similarities.indices]) ** 3)


class _Family:
    """Link counts pooled over the forms of a stem, which speak for forms that were seldom seen."""

    def __init__(self, stems_a: Ints, stems_b: Ints, links: LinkCounts) -> None:
        self._a, self._b = stems_a, stems_b
        rows, shape = stems_a[row_numbers(links.counts)], links.counts.shape
        shares = links.counts.data / (np.bincount(stems_a, links.seen_a)[rows] + 1)
        self._shares = pair_counts(rows, stems_b[links.counts.indices], shape, shares.astype(np.float32))

    def probability(self, rows: Ints, columns: Ints) -> Floats:
        return values_at(self._shares, self._a[rows], self._b[columns])

    def forms(self) -> csr_array:
        """Every word with every form of its stem's main translations."""
        main = self._shares * (self._shares > _MAIN_SHARE)
        # Hundreds of words that start alike are no family.
        members = np.flatnonzero(np.bincount(self._b)[self._b] <= _LARGEST_FAMILY)
        return main[self._a] @ pair_counts(self._b[members], members, (len(self._b), len(self._b)))


def _families(a: Corpus, b: Corpus, langs: tuple[str, str], links: LinkCounts) -> list[_Family]:
    starts = [numbered(stem(unaccented(word), 5) for word in side.words) for side in (a, b)]
    stems = [numbered(snowball_stems(side.words, lang)) for side, lang in zip((a, b), langs, strict=True)]
    return [_Family(starts[0], starts[1], links), _Family(stems[0], stems[1], links)]


def _endings(a: Corpus, b: Corpus, links: LinkCounts, letters: int, rows: Ints, columns: Ints) -> Floats:
    """How much more often than by chance the two words' endings are linked: it gives a plural its plural."""
    ends_a, ends_b = (numbered(word[-letters:] for word in side.words) for side in (a, b))
    linked = row_numbers(links.counts)
    shares = links.counts.data / links.seen_a[linked]
    counts = pair_counts(ends_a[linked], ends_b[links.counts.indices], links.counts.shape, shares)
    expected = counts.sum(1)[ends_a[rows]] * counts.sum(0)[ends_b[columns]] / max(counts.sum(), 1)
    ratio: Floats = (values_at(counts, ends_a[rows], ends_b[columns]) + 2) / (expected + 2)
    return ratio


def best_entries(scores: csr_array, frequencies_b: Ints, top: int) -> tuple[Ints, Ints, Floats]:
    """Each word's `top` translations, best first, without those whose odds are far below the best one's."""
    rows, columns, values = row_numbers(scores), scores.indices, scores.data
    odds = values / (1.01 - values)
    best = np.zeros(scores.shape[0], odds.dtype)
    np.maximum.at(best, rows, odds)
    place = places(rows, values, frequencies_b[columns])
    kept = np.flatnonzero((place < top) & (odds > _LEAST_ODDS_OF_BEST * best[rows]))
    kept = kept[np.argsort(place[kept], kind="stable")]
    return rows[kept], columns[kept], values[kept]
