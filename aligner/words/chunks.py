"""Beyond ASCII, tokenising is slow. Text repeats itself, so what stands between two spaces is tokenised once."""

import functools
from collections.abc import Callable
from itertools import chain

type Tokenize = Callable[[str], list[str]]

_LONGEST_CHUNK = 30
"""A line with longer ones on average is in a script without spaces, and its chunks would not come again."""


def remembering(tokenize: Tokenize) -> Tokenize:
    """For a tokeniser that never looks across white space. Its memory lasts as long as the function returned."""
    tokens_of = functools.cache(tokenize)

    def by_chunks(line: str) -> list[str]:
        if line.isascii() or len(line) > _LONGEST_CHUNK * line.count(" "):
            return tokenize(line)
        return list(chain.from_iterable(map(tokens_of, line.split())))

    return by_chunks
