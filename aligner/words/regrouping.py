"""Words that a dictionary cut in two, such as 许可 and 证, which the other language shows to be one: license."""

import numpy as np

from aligner.arrays import Bools, Floats, Ints

from .corpus import Corpus
from .phrases import phrase_numbers

_LIKELY = 0.4
_LEAST_COUNT = 2
_LEAST_SHARE = 0.5


def continues_word(
    text: Corpus, paired: int, joinable: Bools, tokens: Ints, partners: Ints, posteriors: Floats
) -> Bools:
    """For each token, whether it and the one before it mostly translate one and the same word.

    The first `paired` tokens lie in sentence pairs. Each of `tokens` comes from its partner with that posterior.
    """
    source = np.full(len(text.tokens), -1)
    source[tokens[posteriors > _LIKELY]] = partners[posteriors > _LIKELY]
    numbers, can_join = phrase_numbers(text, 2)[1], joinable[text.tokens]
    firsts = np.flatnonzero((numbers >= 0) & can_join & np.roll(can_join, -1))
    seen = firsts[firsts < paired]
    shared = (source[seen] >= 0) & (source[seen] == source[seen + 1])
    size = numbers.max(initial=0) + 1
    together, met = np.bincount(numbers[seen], shared, size), np.bincount(numbers[seen], minlength=size)
    continues = np.zeros(len(text.tokens), np.bool_)
    continues[firsts + 1] = ((together >= _LEAST_COUNT) & (together >= _LEAST_SHARE * met))[numbers[firsts]]
    return continues


def regrouped(text: Corpus, continues: Bools) -> Corpus:
    """The text with those tokens joined to the ones before them."""
    places = np.cumsum(~continues) - 1
    tokens, words = text.tokens[~continues], list(text.words)
    for token, place in zip(text.tokens[continues].tolist(), places[continues].tolist(), strict=True):
        words.append(words[tokens[place]] + text.words[token])
        tokens[place] = len(words) - 1
    used, tokens = np.unique(tokens, return_inverse=True)
    starts = np.append(0, places + 1)[text.starts]
    return Corpus(tokens.astype(np.int32), starts, []).respelled(words[word] for word in used.tolist())
