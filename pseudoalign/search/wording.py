"""The syntax of a query: words, "words that must be there", and -words that must not."""

import logging
import re
from collections import Counter
from typing import NamedTuple

from indexer.tokens import index_terms
from pseudoalign_types import PAIR_MARK, PseudoalignError

_log = logging.getLogger(__name__)

_PART = re.compile(r"""((?<!\S)-(?=[^\W\d]|["“„«「]))?(?:["“„«「]([^"“”«»「」]+)["”“»」]|([^\s"“„«「]+))""")
LONGEST_WITH_SYNTAX = 50
"""Tokens. More are a pasted text, whose quotation marks and dashes are its author's."""
_MOST_WORDS = 1000

type Phrase = list[str]
"""Index terms that belong together."""


class Wording(NamedTuple):
    text: str
    """Without what is excluded."""
    words: list[str]
    required: list[Phrase]
    excluded: list[Phrase]


def parse(text: str, *, all_words: bool = False) -> Wording:
    bag = Counter(index_terms(text))
    if all_words and len(bag) > _MOST_WORDS:
        raise PseudoalignError(f"--all-words takes at most {_MOST_WORDS:,} different words.")
    if sum(count for term, count in bag.items() if PAIR_MARK not in term) > LONGEST_WITH_SYNTAX and not all_words:
        if len(bag) > _MOST_WORDS:
            _log.info("Of a query's %s different words, the %s most repeated are used.", f"{len(bag):,}", _MOST_WORDS)
        return Wording(text, [word for word, _ in bag.most_common(_MOST_WORDS)], [], [])
    kept, required, excluded = [], [], []
    for minus, quoted, plain in _PART.findall(text):
        terms = index_terms(quoted or plain)
        if minus:
            excluded += [terms] * bool(terms)
        else:
            kept.append(quoted or plain)
            required += [terms] * bool(terms and (quoted or all_words))
    wanted = " ".join(kept)
    return Wording(wanted, list(dict.fromkeys(index_terms(wanted))), required, excluded)


def conditions(phrase: Phrase, *, translated: bool) -> list[list[str]]:
    """A document has the phrase if it has a term of each list.

    Where words are not spaced, some pairs of characters straddle two words, and those have no translation.
    """
    if not translated:
        return [[term] for term in phrase]
    pairs = [term for term in phrase if PAIR_MARK in term]
    return [[term, *(p for p in pairs if term in p.split(PAIR_MARK))] for term in phrase if PAIR_MARK not in term]
