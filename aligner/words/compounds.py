"""Compounds and their parts, by how common the parts are as words (Koehn and Knight 2003)."""

from collections.abc import Mapping

import numpy as np

from .corpus import Corpus, runs, starts_of
from .likeness import LONGEST_WORD

_SHORTEST = 4
_LONGEST_LINK = 2
"""Letters between two parts, as the s of Arbeitsamt."""


def with_parts(text: Corpus) -> Corpus:
    """Each compound followed by its parts, so that Rockmusik also counts as a use of Musik."""
    counts = dict(zip(text.words, text.frequencies.tolist(), strict=True))
    numbers = {word: number for number, word in enumerate(text.words)}
    forms = [[numbers[part] for part in (word, *_parts(word, counts))] for word in text.words]
    sizes = np.array([len(form) for form in forms])
    tokens = np.concatenate(forms)[runs(starts_of(sizes)[text.tokens], sizes[text.tokens])]
    return Corpus(tokens, starts_of(sizes[text.tokens])[text.starts], text.words)


def _parts(word: str, counts: Mapping[str, int]) -> list[str]:
    if len(word) > LONGEST_WORD:
        return []
    if "-" in word:
        return [part for part in word.split("-") if part in counts]
    splits = [
        (counts[word[:end]] * counts[word[start:]], word[:end], word[start:])
        for start in range(_SHORTEST, len(word) - _SHORTEST + 1)
        if word[start:] in counts
        for end in range(max(start - _LONGEST_LINK, _SHORTEST), start + 1)
        if word[:end] in counts
    ]
    return list(max(splits)[1:]) if splits and max(splits)[0] > counts[word] else []
