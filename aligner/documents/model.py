"""A model: all that `align` saves in order to embed and rank."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Self

from aligner.saving import Arrays, from_arrays
from aligner.translation.table import Table
from aligner.translation.usage import Usage

from .embedding import Embedding
from .hubness import Hubness
from .matching.dates import DatePriors
from .methods import METHODS
from .profiles import Embedded
from .space import Collection, Space
from .terms.known_words import KnownWords


@dataclass(frozen=True)
class Model:
    method: str
    embedding: Embedding
    words: Mapping[str, KnownWords]
    """By language."""
    hubness: Hubness
    dates: DatePriors
    usage: Mapping[str, Usage]
    tables: Mapping[tuple[str, str], Table]
    """By the reader's language and the documents'."""

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        """From what `aligner.saving.as_arrays` made of one."""
        return from_arrays(cls, arrays, {Space: resolve_name(METHODS[arrays["/method"].item()].space)})

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.words)

    @property
    def dimensions(self) -> int:
        return int(self.hubness.samples[self.languages[0]].shape[1]) + self.embedding.topic_dimensions

    @property
    def encoder(self) -> str | None:
        return self.embedding.encoder.name if self.embedding.encoder else None

    def between(self, reader: str, documents: str) -> tuple[Usage, Usage, Table | None]:
        """What it takes to read one language's documents in another's words."""
        return self.usage[reader], self.usage[documents], self.tables.get((reader, documents))

    def embed(self, lang: str, collection: Collection) -> Embedded:
        """Each document's vector and profile, which depend on that document alone."""
        embedded = self.embedding.documents(lang, collection)
        self.hubness.fill_in(lang, embedded, self.embedding.topic_dimensions)
        return embedded
