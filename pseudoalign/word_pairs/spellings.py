"""Words and terms as a glossary prints them: in the case that they usually have."""

import numpy as np

from aligner.arrays import Ints
from aligner.neighbours.top_k import places
from aligner.words.corpus import Corpus
from aligner.words.phrases import phrase_numbers

from .texts import Text, spaced

_AT_START = 0.01
"""What a spelling counts at the start of a sentence, where any word has a capital."""


def usual_words(text: Text) -> list[str]:
    """For each folded word."""
    weights = np.bincount(text.shown.tokens, _weights(text.shown), len(text.shown.words))
    word_of = np.zeros(len(weights), np.int64)
    word_of[text.shown.tokens] = text.folded.tokens
    best = np.flatnonzero(places(word_of, weights) == 0)
    return [text.shown.words[form] for form in best[np.argsort(word_of[best])].tolist()]


def usual_phrases(text: Text, starts: Ints, lengths: Ints) -> list[str]:
    """For each run of tokens, with spaces between its words. "European Union" has a capital that "union" lacks."""
    if not len(starts):
        return []
    numbers, forms = (phrase_numbers(side, int(lengths.max())) for side in text)
    wanted = numbers[lengths - 1, starts]
    sizes, found = np.nonzero(np.isin(numbers, wanted))
    phrase, form = numbers[sizes, found], forms[sizes, found]
    best = places(phrase, np.bincount(form, _weights(text.shown)[found])[form]) == 0
    order = np.argsort(phrase[best])
    return spaced(text.shown, found[best][order][np.searchsorted(phrase[best][order], wanted)], lengths)


def _weights(text: Corpus) -> np.ndarray:
    weights = np.ones(len(text.tokens))
    weights[text.starts[:-1][text.lengths > 0]] = _AT_START
    return weights
