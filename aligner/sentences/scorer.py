"""All that is known of two texts. Both the aligner and the miner ask it, and teach it what they find."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints
from aligner.words.corpus import numbered

from .beads import NO_BEADS
from .lengths import LengthModel
from .lexicon import learn_lexicon, word_evidence
from .meaning import Encode, Meaning
from .priors import cognates
from .side import Side

_WORD_WEIGHT = 0.7
"""Below 1, since the words of a sentence are not the independent witnesses that Model 1 takes them for."""
# By logistic regression on the planted translations of benchmarks/mining.py.
_GAIN, _LOSS, _LONE_NUMBER, _LENGTH = 0.28, 1.5, 1.6, 0.7


class BeadScorer:
    def __init__(self, a: Side, b: Side, *, listed: csr_array | None = None, encode: Encode | None = None) -> None:
        """Each side has at least one sentence. `listed` holds the prior counts from a user's lexicon."""
        self.a, self.b = a, b
        self.documents = np.arange(len(a.documents) - 1)
        self._copies = numbered([*a.sentences, *b.sentences])
        self._prior = cognates(a, b) if listed is None else cognates(a, b) + listed
        self.lexicon = learn_lexicon(a, b, NO_BEADS, self._prior)
        # Unlike the ratio of whole lengths, that of mean lengths holds when part of a text is missing.
        self.lengths = LengthModel(a, b, float((b.lengths.mean() + 1) / (a.lengths.mean() + 1)))
        self.meaning = Meaning(a, b, encode) if encode else None

    def learn(self, beads: Ints) -> None:
        """Forget what was learnt before, and learn from these beads."""
        # Untranslated copies would teach that every word is its own translation, and that lengths agree exactly.
        beads = beads[self._copies[beads[:, 0]] != self._copies[len(self.a) + beads[:, 2]]]
        beads = beads[np.argsort(beads[:, 0], kind="stable")]
        self.lexicon = learn_lexicon(self.a, self.b, beads, self._prior)
        self.lengths = self.lengths.refitted(beads)

    def of_words(self, beads: Ints) -> Floats:
        """Log odds that the two sides translate each other, and are not unrelated."""
        gain, loss, _ = word_evidence(self.lexicon, self.a.terms, self.b.terms, beads)
        return _WORD_WEIGHT * (gain + loss)

    def strictly(self, beads: Ints, *, within_subject: bool = False) -> Floats:
        """A score against a harder rival: the best of many sentences, which shares words too.

        What tells that from a translation is less what it shares than what it lacks. `within_subject` also discounts
        the words that any two sentences of these documents might share.
        """
        a, b = (side.terms_within_subject if within_subject else side.terms for side in (self.a, self.b))
        gain, loss, lone_numbers = word_evidence(self.lexicon, a, b, beads)
        words: Floats = _GAIN * gain + _LOSS * loss - _LONE_NUMBER * lone_numbers
        return words + _LENGTH * self.lengths.evidence(beads)
