"""Document pairs of which some are translations and others only tell the same story."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from aligner.arrays import Bools, Floats, Ints, row_numbers
from pseudoalign_types import Progress, no_progress

from .beads import Alignment, joined
from .evidence import Evidence
from .mining import mine
from .monotone import align

_TRANSLATION = 0.5
_CHANCE_EVIDENCE = 2
"""What the best path through two unrelated texts often finds for a bead."""


class MixedAlignment(NamedTuple):
    found: Alignment
    """In order, and with sentences on both sides."""
    translated: Bools
    """For each document pair, whether it is a translation."""
    comparability: Floats
    """For each document pair, the expected share of its text that has a translation in the other document."""
    parallelness: float


def align_or_mine(evidence: Evidence, *, progress: Progress = no_progress) -> MixedAlignment:
    """Align every pair as a translation, and mine those where the result convinces for less than half of the text."""
    found = align(evidence, progress=progress).above(0)
    odds = evidence.of_words(found.beads) + evidence.lengths.evidence(found.beads)
    if evidence.meaning:
        odds += evidence.meaning.evidence(found.beads)
    comparability = _shares(evidence, found.beads, expit(odds - _CHANCE_EVIDENCE))
    translated = comparability >= _TRANSLATION
    if not translated.all():
        found = found.where(translated[evidence.a.document_of(found.beads[:, 0])])
        mined = mine(evidence, np.flatnonzero(~translated), known=found.above(0.5).beads, progress=progress)
        comparability = np.where(translated, comparability, _shares(evidence, *mined))
        found = joined([found, mined])
        found = found.where(np.argsort(found.beads[:, 0]))
    return MixedAlignment(found, translated, comparability, parallelness(evidence, found.above(0.5).beads))


def _shares(evidence: Evidence, beads: Ints, weights: Floats) -> Floats:
    """The weighted share of each document pair's characters that lies in these beads: the mean of both sides."""
    shares = np.zeros(len(evidence.documents))
    for side, spans in (evidence.a, beads[:, :2]), (evidence.b, beads[:, 2:]):
        whole = side.characters(np.column_stack([side.documents[:-1], side.documents[1:]]))
        inside = np.bincount(side.document_of(spans[:, 0]), weights * side.characters(spans), len(whole))
        shares += inside / np.maximum(whole, 1) / 2
    return shares


def parallelness(evidence: Evidence, beads: Ints) -> float:
    """Fung and Cheung's measure: the sum of f(a, b) / (f(a) f(b)) over a lexicon's entries.

    f(a, b) counts the beads that hold both words, and f(a) a word's occurrences in the whole corpus. Their lexicon is
    a dictionary. Ours is each term's commonest learnt translation, if that was linked more than once.
    """
    a, b, lexicon = evidence.a, evidence.b, evidence.lexicon
    table = csr_array(
        (lexicon.counts, lexicon.partners, lexicon.starts), shape=(len(a.stems.words), len(b.stems.words))
    )
    if not table.nnz or not len(beads):
        return 0.0
    best = (table.data > 1) & (table.data == table.max(axis=1).toarray()[row_numbers(table)])
    terms_a, terms_b = row_numbers(table)[best], table.indices[best]
    holds_a, holds_b = (text.counts().tocsc() > 0 for text in (a.passages(beads[:, :2]), b.passages(beads[:, 2:])))
    together = holds_a[:, terms_a].multiply(holds_b[:, terms_b]).sum(axis=0)
    return float((together / a.stems.frequencies[terms_a] / b.stems.frequencies[terms_b]).sum())
