"""A text and its translation in two made-up languages, with the right beads."""

import random
from typing import NamedTuple

from tests.pseudoalign.word_pairs.invented import invented

LANGS = ("xa", "xb")


class Translated(NamedTuple):
    a: list[str]
    b: list[str]
    beads: set[tuple[tuple[int, ...], tuple[int, ...]]]


def translated(count, *, seed=0, missing=range(0), merged=0.15):
    """Either side sometimes joins up to four sentences. Those in `missing` are not translated."""
    corpus, rng, text, n = invented(count, seed=seed), random.Random(seed), Translated([], [], set()), 0
    while n < count:
        size = rng.choice([2, 2, 2, 3, 4]) if rng.random() < merged and not set(missing) & {*range(n, n + 4)} else 1
        a, b = corpus.a[n : n + size], [] if n in missing else corpus.b[n : n + size]
        if size > 1:
            a, b = rng.choice([(a, [" ".join(b)]), ([" ".join(a)], b)])
        text.beads.add(
            (tuple(range(len(text.a), len(text.a) + len(a))), tuple(range(len(text.b), len(text.b) + len(b))))
        )
        text.a.extend(a)
        text.b.extend(b)
        n += size
    return text


def f1(rows, beads):
    found = {(row.lines_a, row.lines_b) for row in rows}
    return 2 * len(found & beads) / (len(found) + len(beads))
