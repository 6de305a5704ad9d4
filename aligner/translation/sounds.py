"""Finding a name by its sound, in any script and with any ending."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray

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

    def heard_in(self, *others: "Sounds") -> tuple[Ints, Ints, Ints, Floats]:
        """Our terms, the number of one of `others`, its terms that sound like ours with an ending, and strengths from
        0 to 1. Pairs may repeat."""
        parts = [self._heard(block, others) for block in slices(len(self.terms), _WORDS_AT_ONCE) or [slice(0, 0)]]
        ours, owners, theirs, strengths = map(np.concatenate, zip(*parts, strict=True))
        return ours, owners, theirs, strengths

    def _heard(self, block: slice, others: Sequence["Sounds"]) -> tuple[Ints, Ints, Ints, Floats]:
        keys, forms = self.consonants[block], self.forms[block]
        sizes = np.strings.str_len(keys)
        starts = np.where(sizes > 5, keys.astype("S4"), keys.astype("S3"))
        bounds = np.array([starts, np.strings.add(starts, b"~")], keys.dtype)
        spans = [other._between(bounds) for other in others]
        counts, their_keys, their_forms, theirs = map(np.concatenate, zip(*spans, strict=True))
        owners, ours = (np.repeat(each.ravel(), counts) for each in np.indices((len(others), len(keys))))
        length = np.strings.str_len(forms)[ours]
        more_consonants, ending = np.strings.str_len(their_keys) - sizes[ours], np.strings.str_len(their_forms) - length
        # Two consonants say little, so they may have no more than one other after them.
        most = np.where(sizes > 2, 3, 1)[ours]
        near = np.flatnonzero((more_consonants <= most) & (more_consonants > -3) & (ending > -4))
        ours, length, ending = ours[near], length[near], ending[near]
        whole = _likeness(forms, ours, their_forms[near], 1) - _ENDING_COST * np.maximum(0, ending - 1)
        score = (whole + _likeness(keys, ours, their_keys[near], 0)) / 2 - 0.3 / length
        kept = np.flatnonzero(score > _LEAST_LIKENESS)
        strengths = np.square((score[kept] - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS))
        return self.terms[block][ours[kept]], owners[near[kept]], theirs[near[kept]], strengths

    def _between(self, bounds: Letters) -> tuple[Ints, Letters, Letters, Ints]:
        """How many have their consonants between each two bounds, and then those, end to end."""
        firsts, lasts = np.searchsorted(self.consonants, bounds)
        places = runs(firsts, lasts - firsts)
        return lasts - firsts, self.consonants.take(places), self.forms.take(places), self.terms.take(places)


def _likeness(words: Letters, ours: Ints, theirs: Letters, slack: int) -> Floats:
    """Of `words[ours]` with the start of `theirs`, which may be longer by `slack` letters at a small cost."""
    sizes = np.strings.str_len(words)[ours]
    lengths = np.minimum(np.strings.str_len(theirs), sizes + slack)
    shared = shared_letters(words, ours, theirs, lengths)
    likeness: Floats = 2 * shared / (sizes + np.minimum(lengths, sizes)) - _ENDING_COST * (lengths > sizes)
    return likeness.astype(np.float32)


def shared_letters(words: Letters, ours: Ints, theirs: Letters, lengths: Ints) -> Ints:
    """The longest common subsequence of `words[ours]` and the first `lengths` letters of `theirs`, all of a to z.

    It is Hyyrö's bit-parallel method, on all pairs at once. To hand RapidFuzz the strings takes several times as long.
    """
    own, other = (each.view(np.uint8).reshape(len(each), each.itemsize) % 32 for each in (words, theirs))
    places = np.zeros((len(words), 32), np.uint16)
    for place, letters in enumerate(own.T):
        places[np.arange(len(words)), letters] |= 1 << place
    places[:, 0] = 0
    unmatched: Ints = np.full(len(ours), 0xFFFF, np.uint16)
    starts, lengths = 32 * ours, lengths.astype(np.uint8)
    for place in range(lengths.max(initial=0)):
        matched: Ints = unmatched & places.take(starts + other[:, place] * (place < lengths))
        unmatched = (unmatched + matched) | (unmatched - matched)
    return np.bitwise_count(~unmatched)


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
