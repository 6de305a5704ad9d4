"""The hashed forms that a term is looked up by: as it is written, by its stem, and by its first letters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.hashes import Hashes, hash_terms, look_up
from aligner.spelling import snowball_stems, stem, unaccented
from aligner.words.corpus import runs

WHOLE, STEM = 0, 1
"""Levels. A higher one is that many first letters."""

# Letters that keyboards and spelling habits put for one another.
_KIN = str.maketrans("یىېێکڪأإآٱۀةہۃıёґșțςךםןףץ", "ييييككااااههههiегşţσכמנפצ", "ʻʼ")
_BARRED = str.maketrans("đłøħ", "dloh")


def changed_at_once(change: Callable[[str], str], terms: Sequence[str]) -> list[str]:
    """One call on all terms, a line each, which is many times faster than a call for each."""
    return change("\n".join(terms)).split("\n") if terms else []


def as_typed(terms: Sequence[str]) -> list[str]:
    """The same for all the ways in which people type one word."""
    return changed_at_once(lambda text: text.translate(_KIN), terms)


def stems(terms: Sequence[str], lang: str) -> list[str]:
    return _bare(snowball_stems(as_typed(terms), lang))


def keys_of(terms: Sequence[str], lang: str, levels: Sequence[int]) -> Hashes:
    """Levels × terms. No two levels share a key."""
    typed = as_typed(terms)
    bare = _bare(typed) if max(levels) > STEM else []

    def units(level: int) -> list[str]:
        return typed if level == WHOLE else stems(terms, lang) if level == STEM else [stem(t, level) for t in bare]

    return np.array([hash_terms(units(level)) + np.uint64(level) for level in levels])


def occurrences(ordered: Hashes, asked: Hashes) -> tuple[Ints, Ints]:
    """Wherever a key that is asked for stands in the ordered ones: its place in `asked`, and that in `ordered`."""
    firsts = np.searchsorted(ordered, asked)
    sizes = np.searchsorted(ordered, asked, side="right") - firsts
    return np.repeat(np.arange(len(asked)), sizes), runs(firsts, sizes)


@dataclass(frozen=True)
class Totals:
    """A sum for each key."""

    keys: Hashes
    sums: Floats

    @classmethod
    def of(cls, keys: Hashes, values: Floats) -> Self:
        distinct, places = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(places, values, len(distinct)).astype(np.float32))

    def __getitem__(self, keys: Hashes) -> Floats:
        places, found = look_up(self.keys, keys), np.zeros(len(keys), np.float32)
        found[places >= 0] = self.sums[places[places >= 0]]
        return found


def _bare(terms: Sequence[str]) -> list[str]:
    return changed_at_once(lambda text: unaccented(text).translate(_BARRED), terms)
