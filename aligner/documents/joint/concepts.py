"""A lexicon from paired documents. Stems that keep turning up in the same pairs become one concept."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, column_counts, first_of_both, sample_rows, scale_columns, slices
from aligner.documents.space import Pairings
from aligner.documents.terms.features import damped, idf, stems
from aligner.documents.terms.signatures import SharedFeatures, Signatures, weaken_common
from aligner.documents.terms.vocabulary import Hashes
from aligner.neighbours.top_k import strongest
from aligner.parallel import in_parallel
from pseudoalign_types import TermCounts

from .groups import join_groups

_MOST_PAIRS = 16_384
_STEMS_OF_A_DOCUMENT = 128
# Tuned on lanka-hiru and libreoffice-help.
_LEAST_PAIRS = 3
_DISCOUNT = 1.5
_LEAST_DICE = 0.2


class Stems:
    """One language's documents as counts of stems."""

    def __init__(self, counts: TermCounts) -> None:
        self.vocabulary, self._of_terms = stems(counts.terms).own_matrix()
        self._counts = counts.matrix
        self.sample = self.counts(sample_rows(counts.matrix.shape[0], _MOST_PAIRS))
        self.idf = idf(column_counts(self.sample), self.sample.shape[0]).astype(np.float32)

    def counts(self, rows: Ints) -> csr_array:
        return damped(self._counts[rows]) @ self._of_terms

    def telling(self, rows: Ints) -> csr_array:
        """Ones for each document's weightiest stems, of those that enough of these documents hold."""
        counts = self.counts(rows)
        weighted = scale_columns(counts, self.idf * (column_counts(counts) >= _LEAST_PAIRS))
        columns, weights = strongest(weighted, _STEMS_OF_A_DOCUMENT)
        places = np.nonzero(weights)[0].astype(np.int32), columns[weights > 0].astype(np.int32)
        return csr_array((np.ones(len(places[0]), np.float32), places), shape=counts.shape)


class _Translations(NamedTuple):
    stems: Ints
    """(m, 2) columns, the strongest first."""
    dice: Floats
    without_one: Floats
    """The part of its weight left without one of the pairs that show it: 0 if it would not have been found."""


class Concepts(NamedTuple):
    features: dict[str, SharedFeatures]
    without_one: dict[tuple[str, str], tuple[Hashes, Floats]]
    """For each two languages, the codes of their concepts and `_Translations.without_one`."""

    def hold_out(self, signatures: Mapping[str, Signatures], links: Pairings) -> None:
        """Take from each pair what it added to the lexicon, or it would vouch for itself."""
        for (a, b), (codes, factors) in self.without_one.items():
            weaken_common(signatures[a], signatures[b], links[a, b][:_MOST_PAIRS], codes, factors)


def fit_concepts(languages: Mapping[str, Stems], links: Pairings) -> Concepts:
    found, strengths = {}, {lang: np.zeros(len(each.idf), np.float32) for lang, each in languages.items()}
    for (a, b), pairs in links.items():
        rows_a, rows_b = pairs[:_MOST_PAIRS].T
        found[a, b] = _translations(languages[a].telling(rows_a), languages[b].telling(rows_b))
        of_a, of_b = found[a, b].stems.T
        weights = np.sqrt(found[a, b].dice) * np.minimum(languages[a].idf[of_a], languages[b].idf[of_b])
        for lang, columns in ((a, of_a), (b, of_b)):
            np.maximum.at(strengths[lang], columns, weights)
    # Translations join into concepts just as pairs of documents join into groups.
    concepts = join_groups({}, {langs: each.stems for langs, each in found.items()})
    codes = np.random.default_rng(0).integers(1 << 32, size=concepts.count, dtype=np.uint64)
    codes_of = {lang: np.zeros(len(each.idf), np.uint64) for lang, each in languages.items()}
    features = {}
    for lang, each in languages.items():
        columns = concepts.rows.get(lang, np.zeros(0, int))
        codes_of[lang][columns] = codes[concepts.numbers.get(lang, columns)]
        kept = each.vocabulary[columns], strengths[lang][columns], codes_of[lang][columns]
        features[lang] = SharedFeatures.of("concepts", *kept, each.sample[:, columns])
    return Concepts(features, {(a, b): (codes_of[a][t.stems[:, 0]], t.without_one) for (a, b), t in found.items()})


def _translations(a: csr_array, b: csr_array) -> _Translations:
    """The pairs of stems that are each other's best by Dice's coefficient."""
    postings, in_a, in_b = a.T.tocsr(), column_counts(a), column_counts(b)

    def strong(block: slice) -> tuple[Ints, Floats]:
        together = postings[block] @ b
        at = np.flatnonzero(together.data >= _LEAST_PAIRS)
        pairs = np.column_stack([np.searchsorted(together.indptr, at, "right") - 1 + block.start, together.indices[at]])
        dice = 2 * (together.data[at] - _DISCOUNT) / (in_a[pairs[:, 0]] + in_b[pairs[:, 1]])
        return pairs[dice >= _LEAST_DICE], dice[dice >= _LEAST_DICE]

    pairs, dice = map(np.concatenate, zip(*in_parallel(strong, slices(len(in_a), 8192)), strict=True))
    order = np.lexsort((*pairs.T, -dice))
    best = order[first_of_both(pairs[order])]
    occurrences = in_a[pairs[best, 0]] + in_b[pairs[best, 1]]
    together = np.rint(dice[best] * occurrences / 2 + _DISCOUNT)
    lessened = 2 * (together - 1 - _DISCOUNT) / (occurrences - 2)
    runners_up = [np.full(len(each), _LEAST_DICE) for each in (in_a, in_b)]
    for side, runner_up in enumerate(runners_up):
        np.maximum.at(runner_up, np.delete(pairs[:, side], best), np.delete(dice, best))
    to_beat = np.maximum(runners_up[0][pairs[best, 0]], runners_up[1][pairs[best, 1]])
    survives = (together > _LEAST_PAIRS) & (lessened >= to_beat)
    return _Translations(pairs[best], dice[best], survives * np.sqrt(lessened / dice[best]))
