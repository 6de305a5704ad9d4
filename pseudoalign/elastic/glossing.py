"""The text field `gloss.LANG`: which languages get one, and what it holds."""

from collections.abc import Iterable, Sequence
from functools import cache

from aligner.documents.model import Model
from aligner.translation.glosses import Glosser
from indexer.counting import count_terms
from indexer.reading.languages import fold_language
from indexer.tokens import tokenize
from pseudoalign_types import Document, PseudoalignError, TermCounts

type GlossLanguages = str | Iterable[str] | None
"""None is as before, and an empty list is no gloss."""


def gloss_languages(model: Model, asked: GlossLanguages, before: Sequence[str] | None) -> list[str]:
    if asked is None:
        largest = max(model.languages, key=lambda lang: model.words[lang].documents)
        return ["en" if "en" in model.languages else largest] if before is None else list(before)
    langs = sorted(set(map(fold_language, [asked] if isinstance(asked, str) else asked)))
    for lang in sorted(set(langs).difference(model.languages)):
        raise PseudoalignError(f"--gloss {lang}: the model knows only {', '.join(model.languages)}.")
    return langs


class Glosses:
    def __init__(self, model: Model, langs: Sequence[str]) -> None:
        self.langs, self._known = langs, model.languages
        self._glosser = cache(lambda a, b: Glosser(*model.between(a, b)))

    def of(self, documents: Sequence[Document], counts: TermCounts | None = None) -> list[dict[str, str]]:
        """For documents of one language: by the reader's language, their own text or their likely words."""
        glosses: list[dict[str, str]] = [{} for _ in documents]
        for reader in self.langs if documents else ():
            texts, own = [""] * len(documents), documents[0].lang
            if {own, reader} <= {*self._known}:
                counts = counts or count_terms(documents)
                texts = self._glosser(reader, own).glosses(counts)
            for gloss, document, text in zip(glosses, documents, texts, strict=True):
                gloss[reader] = _with_inflections(document.content, text) if own == reader else text
        return glosses


def _with_inflections(text: str, gloss: str) -> str:
    written = set(tokenize(text))
    return " ".join([text, *(word for word in dict.fromkeys(gloss.split()) if word.isalpha() and word not in written)])
