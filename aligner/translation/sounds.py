"""Finding a name by its sound, in any script and with any ending."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from aligner.arrays import Floats, Ints, slices
from aligner.spelling import DOUBLED, romanized, unaccented
from aligner.words.corpus import runs
from pseudoalign_types import PAIR_MARK

from .keys import changed_at_once

type Letters = NDArray[np.bytes_]

_SOUNDLESS = regex.compile(r"[\p{N}\p{Han}]")
_ALIKE = str.maketrans("bfdgqczjvwyx", "pptkksssuuis", "h")
# Arabic glues its article and particles to the front of a name.
_GLUED = re.compile("^(?:[وبفك]?ال|لل|[وبل])(?=...)", re.MULTILINE)
# Tuned on lanka-hiru.
_LEAST_LIKENESS = 0.7
_ENDING_COST = 0.04
_WORDS_AT_ONCE = 2048


@dataclass(frozen=True)
class Sounds:
    """Of some terms, in the order of their consonants."""

    consonants: Letters
    forms: Letters
    """With the vowels too, but for the a, which many scripts leave unwritten."""
    terms: Ints

    @classmethod
    def of(cls, terms: Sequence[str], others: Sequence[str] | None = None) -> Self:
        """`others` holds a second spelling for each term: by default, that without a glued particle."""
        others = changed_at_once(lambda text: _GLUED.sub("", text), terms) if others is None else others
        spelt = [*enumerate(terms), *((n, other) for n, other in enumerate(others) if other != terms[n])]
        spelt = [(n, term) for n, term in spelt if len(term) > 2 and PAIR_MARK not in term]
        spoken = _spoken([term for _, term in spelt])
        consonants = changed_at_once(lambda text: DOUBLED.sub("", re.sub("[aeiou]", "", text)), spoken)
        keys = np.array(consonants, "S10")
        forms = np.array(changed_at_once(lambda text: text.replace("a", ""), spoken), "S16")
        kept = np.flatnonzero(np.strings.str_len(keys) > 1)
        kept = kept[np.argsort(keys[kept], kind="stable")]
        return cls(keys[kept], forms[kept], np.array([n for n, _ in spelt], np.int32)[kept])

    def heard_in(self, other: "Sounds") -> tuple[Ints, Ints, Floats]:
        """Our terms, the other's that sound like them with an ending, and strengths from 0 to 1. Pairs may repeat."""
        parts = [self._heard(block, other) for block in slices(len(self.terms), _WORDS_AT_ONCE) or [slice(0, 0)]]
        ours, theirs, strengths = map(np.concatenate, zip(*parts, strict=True))
        return ours, theirs, strengths

    def _heard(self, block: slice, other: "Sounds") -> tuple[Ints, Ints, Floats]:
        keys, forms = self.consonants[block], self.forms[block]
        sizes = np.strings.str_len(keys)
        starts = np.where(sizes > 5, keys.astype("S4"), keys.astype("S3"))
        # Two consonants say little, so they may have no more than one other after them.
        firsts = np.searchsorted(other.consonants, starts.astype(keys.dtype))
        counts = np.searchsorted(other.consonants, np.strings.add(starts, b"~").astype(keys.dtype)) - firsts
        ours, theirs = np.repeat(np.arange(len(keys)), counts), runs(firsts, counts)
        length = np.strings.str_len(forms)[ours]
        more_consonants = np.strings.str_len(other.consonants[theirs]) - sizes[ours]
        ending = np.strings.str_len(other.forms[theirs]) - length
        near = (more_consonants <= np.where(sizes[ours] > 2, 3, 1)) & (more_consonants > -3) & (ending > -4)
        ours, theirs, length, ending = ours[near], theirs[near], length[near], ending[near]
        whole = _likeness(forms, ours, other.forms[theirs], 1) - _ENDING_COST * np.maximum(0, ending - 1)
        score = (whole + _likeness(keys, ours, other.consonants[theirs], 0)) / 2 - 0.3 / length
        kept = score > _LEAST_LIKENESS
        strengths = np.square((score[kept] - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS))
        return self.terms[block][ours[kept]], other.terms[theirs[kept]], strengths


def _likeness(words: Letters, ours: Ints, theirs: Letters, slack: int) -> Floats:
    """Of `words[ours]` with the start of `theirs`, which may be longer by `slack` letters at a small cost."""
    sizes, listed = np.strings.str_len(words)[ours], words.astype(object)
    likeness = np.zeros(len(ours), np.float32)
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        at = np.flatnonzero(sizes == size)
        starts = theirs[at].astype(f"S{size + slack}")
        shared = cpdist(listed[ours[at]].tolist(), starts.tolist(), scorer=LCSseq.similarity)
        lengths = np.strings.str_len(starts)
        likeness[at] = 2 * shared / (size + np.minimum(lengths, size)) - _ENDING_COST * (lengths > size)
    return likeness


def _spoken(terms: Sequence[str]) -> list[str]:
    """In ASCII, with one letter for those that scripts and languages swap."""

    def speak(text: str) -> str:
        # These rules are for Latin spelling, so they come before other scripts are romanised.
        text = re.sub("c(?=[eiy])|ch", "s", unaccented(text)).replace("c", "k").replace("x", "ks")
        roman = {
            ord(letter): "" if _SOUNDLESS.match(letter) else re.sub("[^a-z]", "", romanized(letter)).replace("ae", "a")
            for letter in set(text) - {"\n"}
        }
        text = re.sub("dzh|dj|tz", "j", text.translate(roman)).replace("ee", "i").replace("oo", "u")
        return DOUBLED.sub("", text.translate(_ALIKE))

    return changed_at_once(speak, terms)
