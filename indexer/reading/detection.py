"""Telling a text's language, for documents that name none."""

import functools
from collections.abc import Collection
from typing import Any

from pseudoalign_types import PseudoalignError

from .languages import standard_language

_READ = 2000
_NO_LANGUAGE = "zxx"
# A doubtful text goes to a language that is there already, so that a short one does not found a stray language.
_SURE, _POSSIBLE = 0.7, 0.05
_LEAD = 3
"""Failing that, the likeliest language must be this many times likelier than the next."""


def detect_language(text: str, known: Collection[str], fallback: str | None) -> str:
    """As the `known` languages spell it, if it is one of them."""
    ranked = [(lang, chance) for lang, chance in _identifier().rank(text[:_READ])[:5] if lang != _NO_LANGUAGE]
    spelt = {standard_language(lang).partition("-")[0]: lang for lang in sorted(known, reverse=True)}
    best, chance = ranked[0]
    if chance >= _SURE:
        return spelt.get(best, str(best))
    if possible := [spelt[lang] for lang, each in ranked if lang in spelt and each >= _POSSIBLE]:
        return possible[0]
    if lang := fallback or (best if chance >= _LEAD * ranked[1][1] else None):
        return lang
    raise PseudoalignError("the text does not show its language. Give --lang as well, for such documents")


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
