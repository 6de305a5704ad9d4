"""Texts to vectors with a saved model. It needs no JVM and no documents."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from aligner.arrays import Ints
from aligner.documents.model import Model
from aligner.documents.profiles import Embedded
from aligner.documents.space import Collection
from aligner.translation.usage import likeliest_languages
from indexer.counting import count_terms
from pseudoalign_types import NO_DAY, Document, PseudoalignError, TermCounts

from .store.snapshot import SavedModel

_loaded: WeakKeyDictionary[SavedModel, Model] = WeakKeyDictionary()


class Embedder:
    def __init__(self, saved: SavedModel) -> None:
        self.fingerprint = saved.fingerprint
        self.model = _loaded.get(saved) or _loaded.setdefault(saved, Model.load(saved.arrays))

    def embed(
        self, lang: str, texts: Iterable[str | Document], days: Ints, counts: TermCounts | None = None
    ) -> Embedded:
        """Documents. Given their `counts`, the texts are read only for an encoder."""
        return self.model.embed(lang, self.collection(lang, texts, days, counts))

    def embed_if_known(
        self, lang: str, texts: Iterable[str | Document], days: Ints, counts: TermCounts
    ) -> Embedded | None:
        return self.embed(lang, texts, days, counts) if lang in self.model.languages else None

    def queries(self, lang: str, texts: Sequence[str], counts: TermCounts | None = None) -> Embedded:
        """Free text. One with no known word gets a zero vector."""
        collection = self.collection(lang, texts, np.full(len(texts), NO_DAY), counts)
        embedded = self.model.embedding.queries(lang, collection)
        if not self.model.encoder:
            # Pieces of an unknown word are nearly always known, and would match something at random.
            embedded.vectors[~self.model.words[lang].any_in(collection.counts)] = 0
        return embedded

    def languages_of(self, texts: Sequence[str]) -> list[str]:
        """For each text, the language whose term statistics fit it best."""
        return likeliest_languages(self.model.usage, count_terms(texts))

    def collection(
        self, lang: str, texts: Iterable[str | Document], days: Ints, counts: TermCounts | None = None
    ) -> Collection:
        self.require(lang)
        encoded = None
        if self.model.encoder:
            from .encoder import encode

            texts = list(texts)
            encoded = encode(self.model.encoder, [text if isinstance(text, str) else text.content for text in texts])
        return Collection(count_terms(texts) if counts is None else counts, days, encoded)

    def require(self, lang: str) -> None:
        if lang not in self.model.languages:
            raise PseudoalignError(
                f"The model does not know the language {lang!r}. It has {', '.join(self.model.languages)}. "
                "For another, index its documents and run `pseudoalign align`."
            )
