"""Beyond ASCII, tokenising is slow. Text repeats itself, so what stands between two spaces is tokenised once."""

import functools
import re
from collections.abc import Callable
from itertools import chain

type Tokenize = Callable[[str], list[str]]

_EAST_ASIAN = re.compile("[\u2e80-\U0003ffff]")
_LONGEST_CHUNK = 30
"""A line with longer ones on average is in a script without spaces, and its chunks would not come again."""


def remembering(tokenize: Tokenize) -> Tokenize:
    """For a tokeniser that looks across white space only in East Asian text. The result holds the memory."""
    tokens_of = functools.cache(tokenize)

    def by_chunks(line: str) -> list[str]:
        if line.isascii() or len(line) > _LONGEST_CHUNK * line.count(" ") or _EAST_ASIAN.search(line):
            return tokenize(line)
        return list(chain.from_iterable(map(tokens_of, line.split())))

    return by_chunks
