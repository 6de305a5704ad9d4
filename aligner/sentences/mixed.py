"""Document pairs of which some are translations and others only share a subject."""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from aligner.arrays import Bools, Floats, Ints, row_numbers
from pseudoalign_types import Progress, no_progress

from .beads import Alignment, joined
from .mining import mine
from .monotone import align
from .scorer import BeadScorer

# Set so that NTREX, kyoto and lanka-hiru count as translated, and the articles of wiki-concepts do not.
_DOUBT, _BENEFIT, _CONVINCING, _USUAL = 0.9, 1.2, (0.3, 0.8), (0.03, 0.995)
_FEW_BEADS = 2000
_PART = 64


class MixedAlignment(NamedTuple):
    found: Alignment
    """In order, and with sentences on both sides."""
    translated: Bools
    """For each document pair, whether it is a translation."""
    comparability: Floats
    """For each document pair, the expected share of its text that has a translation in the other document."""
    parallelness: float


def align_or_mine(scorer: BeadScorer, *, progress: Progress = no_progress) -> MixedAlignment:
    """Align every pair as a translation, and mine those where too little of the result convinces."""
    a, first_lengths = scorer.a, scorer.lengths
    found = align(scorer, progress=progress).above(0)
    odds = _second_opinion(scorer, found)
    comparability = _shares(scorer, found.beads, expit(odds))
    # Among translations a weak one gets the benefit of the doubt, and among independent texts it does not.
    translated = comparability >= np.clip(_DOUBT - _BENEFIT * comparability.mean(), *_CONVINCING)
    # The aligner takes for granted that it reads a translation. The less that holds, the more a bead must show itself.
    trust = logit(np.clip(comparability, 0.02, 0.999)) + logit(np.clip(translated.mean(), *_USUAL))
    documents = a.document_of(found.beads[:, 0])
    found = Alignment(found.beads, found.probabilities * expit(odds + trust[documents])).where(translated[documents])
    if not translated.all():
        known, scorer.lengths = found.above(0.5).beads, first_lengths
        scorer.learn(known)
        mined = mine(scorer, np.flatnonzero(~translated), known=known, progress=progress)
        comparability = np.where(translated, comparability, _shares(scorer, *mined))
        found = joined([found, mined])
        found = found.where(np.argsort(found.beads[:, 0]))
    return MixedAlignment(found, translated, comparability, parallelness(scorer, found.above(0.5).beads))


def _second_opinion(scorer: BeadScorer, found: Alignment) -> Floats:
    """Each bead's strict score by a lexicon that has not seen its part of the document.

    Two unrelated articles that each repeat a name would otherwise teach it that one name translates the other.
    """
    documents = scorer.a.document_of(found.beads[:, 0])
    # More folds keep more of a small text to learn from.
    count = 5 if len(documents) < _FEW_BEADS else 2
    folds = (documents + (found.beads[:, 0] - scorer.a.documents[documents]) // _PART) % count
    odds, judge = np.zeros(len(documents)), copy(scorer)
    for fold in np.unique(folds):
        judge.learn(found.where(folds != fold).above(0.4).beads)
        odds[folds == fold] = judge.strictly(found.beads[folds == fold], within_subject=True)
    return odds


def _shares(scorer: BeadScorer, beads: Ints, weights: Floats) -> Floats:
    """The weighted share of each document pair's characters that lies in these beads: the mean of both sides."""
    shares = np.zeros(len(scorer.documents))
    for side, spans in (scorer.a, beads[:, :2]), (scorer.b, beads[:, 2:]):
        whole = side.characters(np.column_stack([side.documents[:-1], side.documents[1:]]))
        inside = np.bincount(side.document_of(spans[:, 0]), weights * side.characters(spans), len(whole))
        shares += inside / np.maximum(whole, 1) / 2
    return shares


def parallelness(scorer: BeadScorer, beads: Ints) -> float:
    """Fung and Cheung's measure: the sum of f(a, b) / (f(a) f(b)) over a lexicon's entries.

    f(a, b) counts the beads that hold both words, and f(a) a word's occurrences in the whole corpus. Their lexicon is
    a dictionary. Ours is each term's commonest learnt translation, if that was linked more than once.
    """
    a, b, lexicon = scorer.a, scorer.b, scorer.lexicon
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
