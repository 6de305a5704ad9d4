"""The hashed forms that a term is looked up by: as it is written, by its stem, and by its first letters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Self

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.hashes import Hashes, hash_terms, look_up
from aligner.spelling import snowball_stems, stem, stemmer_for, unaccented
from aligner.words.corpus import runs

WHOLE, STEM = 0, 1
"""Levels. A higher one is that many first letters."""

# Letters that keyboards and spelling habits put for one another.
_KIN = dict(zip_longest("یىېێکڪأإآٱۀةہۃıёґșțςךםןףץʻʼ", "ييييككااااههههiегşţσכמנפצ", fillvalue=""))
_BARRED = dict(zip("đłøħ", "dloh", strict=True))


def changed_at_once(change: Callable[[str], str], terms: Sequence[str]) -> list[str]:
    """One call on all terms, a line each, which is many times faster than a call for each."""
    return change("\n".join(terms)).split("\n") if terms else []


def as_typed(terms: Sequence[str]) -> list[str]:
    """The same for all the ways in which people type one word."""
    return changed_at_once(lambda text: _swapped(text, _KIN), terms)


class Keys:
    """The keys of some terms. Each form is made once, when it is first asked for."""

    def __init__(self, terms: Sequence[str], lang: str) -> None:
        self.terms, self.lang, self.typed = terms, lang, as_typed(terms)
        self._levels: dict[int, Hashes] = {}

    @cached_property
    def stems(self) -> list[str]:
        return _bare(snowball_stems(self.typed, self.lang)) if stemmer_for(self.lang) else self._bare

    @cached_property
    def _bare(self) -> list[str]:
        return _bare(self.typed)

    def __getitem__(self, level: int) -> Hashes:
        """No two levels share a key."""
        if level not in self._levels:
            units = (
                self.typed if level == WHOLE else self.stems if level == STEM else [stem(t, level) for t in self._bare]
            )
            self._levels[level] = hash_terms(units) + np.uint64(level)
        return self._levels[level]


def stems(terms: Sequence[str], lang: str) -> list[str]:
    return Keys(terms, lang).stems


def keys_of(terms: Sequence[str], lang: str, levels: Sequence[int]) -> Hashes:
    """Levels × terms."""
    keys = Keys(terms, lang)
    return np.array([keys[level] for level in levels])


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
    marked = [term for term in terms if not term.isascii()]
    bare = iter(changed_at_once(lambda text: _swapped(unaccented(text), _BARRED), marked))
    return [term if term.isascii() else next(bare) for term in terms]


def _swapped(text: str, letters: Mapping[str, str]) -> str:
    """Many times faster than `str.translate`, for a few letters."""
    for old, new in letters.items():
        text = text.replace(old, new)
    return text
