"""Pairs of lines that are too long to link at once, cut where their sentences correspond."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from aligner.words.chunks import Tokenize
from aligner.words.training import LONGEST

MOST_UNCUT = 10_000
"""Tokens a side. The equal pieces of more than that drift so far apart that they are no translations."""
_SURE = 0.9
_LONGEST_SENTENCE = 1000
"""In characters."""
_AFTER_STOP = regex.compile(r"(?<=\p{Sentence_Terminal}\s)(?=\S)")
_SPACES = tuple(" \t\n\r\f\v")


def cut_up(pair: tuple[str, str], langs: Sequence[str], tokenize: Tokenize, spaced: bool) -> list[tuple[str, str]]:
    """Pieces that joined are the two lines again. If `spaced`, they are cut only after a space."""
    if not any(_exceeds(line, LONGEST, tokenize) for line in pair):
        return [pair]
    from aligner.sentences.monotone import align, unconvincing
    from aligner.sentences.scorer import BeadScorer
    from aligner.sentences.side import read_side
    from pseudoalign.sentence_pairs.texts import terms_of

    a, b = (_sentences(line, lang, spaced) for line, lang in zip(pair, langs, strict=True))
    if min(len(a), len(b)) < 2:
        return [pair]
    scorer = BeadScorer(read_side([a], terms_of), read_side([b], terms_of))
    if unconvincing(scorer, found := align(scorer)):
        return [pair]
    sure = found.above(_SURE).beads
    cuts = np.unique(np.vstack([(0, 0), sure[:, ::2], sure[:, 1::2], (len(a), len(b))]), axis=0).tolist()
    return [("".join(a[top:bottom]), "".join(b[left:right])) for (top, left), (bottom, right) in pairwise(cuts)]


def too_long(pair: tuple[str, str], tokenize: Tokenize) -> bool:
    return all(_exceeds(text, MOST_UNCUT, tokenize) for text in pair)


def _exceeds(text: str, tokens: int, tokenize: Tokenize) -> bool:
    return len(text) > tokens and len(tokenize(text)) > tokens


def _sentences(line: str, lang: str, spaced: bool) -> list[str]:
    from pseudoalign.sentence_pairs.boundaries import sentences_of

    # In lower-cased text, no sentence seems to end. Any stop will do there, since only sure matches are cut at.
    pieces = (_AFTER_STOP.split(each) if len(each) > _LONGEST_SENTENCE else [each] for each in sentences_of(line, lang))
    ends = np.cumsum([len(piece) for some in pieces for piece in some]).tolist()
    inner = (end for end in ends[:-1] if not spaced or line.endswith(_SPACES, 0, end))
    return [line[start:end] for start, end in pairwise([0, *inner, len(line)])]
