"""How often a language uses each word, whatever its ending."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Self

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from aligner.arrays import Floats, Ints
from aligner.hashes import Hashes, hash_terms
from aligner.spelling import inflectable
from pseudoalign_types import TermCounts

from .keys import STEM, Keys, Totals, as_typed, keys_of
from .postings import posting_weights

_MOST_WORDS, _MOST_FORMS = 50_000, 4
_LEAST_CORRECTED, _TWO_SLIPS = 5, 9


@dataclass(frozen=True)
class Usage:
    lang: str
    stems: Totals
    initials: Totals
    """Which tell the language of a word that no document has."""
    spellings: Ints
    """The lines of `paradigms`, in UTF-8."""
    total: float
    mean_length: float

    @classmethod
    def fit(cls, counts: TermCounts, lang: str) -> Self:
        weights, forms = posting_weights(counts).sum(axis=0), Keys(counts.terms, lang)
        stems, order = Totals.of(forms[STEM], weights), np.argsort(-weights, kind="stable")
        spellings = np.frombuffer(
            "\n".join(_paradigms(counts.terms, forms[STEM], order, stems, lang)).encode(), np.uint8
        )
        initials = Totals.of(hash_terms([term[:1] for term in forms.typed]), weights)
        total = max(float(weights.sum()), 1)
        return cls(lang, stems, initials, spellings, total, total / counts.matrix.shape[0])

    @cached_property
    def paradigms(self) -> list[str]:
        """For each of the commonest stems its forms, the usual one first, joined by spaces."""
        return self.spellings.tobytes().decode().splitlines()

    @cached_property
    def words(self) -> list[str]:
        return [forms.partition(" ")[0] for forms in self.paradigms]

    @cached_property
    def _forms(self) -> list[str]:
        return " ".join(self.paradigms).split()

    def frequencies(self, words: Sequence[str]) -> Floats:
        return self.stems[keys_of(words, self.lang, [STEM])[0]]

    def correction(self, word: str) -> str | None:
        """The known word that an unknown one is a slip of the finger away from."""
        if len(word) < _LEAST_CORRECTED or not inflectable(word) or self.frequencies([word])[0]:
            return None
        found = extractOne(word, self._forms, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _TWO_SLIPS))
        return found[0] if found else None


def _paradigms(terms: Sequence[str], keys: Hashes, order: Ints, stems: Totals, lang: str) -> list[str]:
    """The forms seen, and the shortest with or without the language's commonest ending, if that keeps its stem."""
    kept = stems.keys[np.argsort(-stems.sums, kind="stable")[:_MOST_WORDS]]
    forms: dict[int, list[str]] = {key: [] for key in kept.tolist()}
    for term, key in zip(order.tolist(), keys[order].tolist(), strict=True):
        if key in forms and len(forms[key]) < _MOST_FORMS:
            forms[key].append(terms[term])
    endings = Counter(b[len(a) :] for some in forms.values() for a, b in permutations(some, 2) if b.startswith(a))
    for ending, _ in endings.most_common(1):
        shortest = (min(some, key=len) for some in forms.values())
        guesses = [form.removesuffix(ending) if form.endswith(ending) else form + ending for form in shortest]
        for some, guess, right in zip(forms.values(), guesses, keys_of(guesses, lang, [STEM])[0] == kept, strict=True):
            some += [guess] * bool(right and guess not in some)
    return [" ".join(some) for some in forms.values()]


def likeliest_languages(usages: Mapping[str, Usage], counts: TermCounts) -> list[str]:
    initials, fits = hash_terms([term[:1] for term in as_typed(counts.terms)]), []
    for usage in usages.values():
        unseen = 1e-5 * (usage.initials[initials] / usage.total + 1e-4)
        fits.append((counts.matrix > 0) @ np.log(usage.frequencies(counts.terms) / usage.total + unseen))
    return [list(usages)[best] for best in np.argmax(fits, axis=0)]
