"""The commit: one small JSON file that names everything in a state of the workspace."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import orjson
from xxhash import xxh3_64_hexdigest

FORMAT = 2
_MOST_ARRIVALS = 2000

GIVEN_PAIRS, GIVEN_BITEXT, GIVEN_LEXICON = "given", "bitext", "lexicon"
GIVEN = {GIVEN_PAIRS: "known pairs", GIVEN_BITEXT: "bitext", GIVEN_LEXICON: "glossary"}
"""The tables that hold the user's own data. `align` can make all others again."""


def with_checksum(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"checksum": xxh3_64_hexdigest(orjson.dumps(fields))}


def checked(saved: dict[str, Any]) -> dict[str, Any]:
    """The fields that `with_checksum` was given."""
    fields = dict(saved)
    if fields.pop("checksum") != xxh3_64_hexdigest(orjson.dumps(fields)):
        raise ValueError("The checksum differs.")
    return fields


@dataclass(frozen=True)
class SegmentFiles:
    documents: str
    deleted: str | None = None
    embedded: str | None = None
    """Vectors under the current model."""


@dataclass(frozen=True)
class ModelEntry:
    file: str
    meta: dict[str, Any]


@dataclass
class Commit:
    format: int = FORMAT
    next_serial: int = 0
    segments: dict[str, list[SegmentFiles]] = field(default_factory=dict)
    """For each language that has documents, oldest first."""
    lucene: str | None = None
    model: str | None = None
    models: dict[str, ModelEntry] = field(default_factory=dict)
    """By fingerprint: the current model, and each one that is still published."""
    published: dict[str, str] = field(default_factory=dict)
    """The model that each target in Elasticsearch was last given in full."""
    unfinished: dict[str, list[str]] = field(default_factory=dict)
    """The models of runs that began writing to a target since then. It may be serving any of them."""
    tables: dict[str, str] = field(default_factory=dict)
    """What else `align` saved or was given, by name."""
    fitted_serial: int = 0
    """Documents from this serial on came after the model was fitted."""
    recipe: dict[str, Any] = field(default_factory=dict)
    """The choices of the last `align`, which the next one repeats."""
    arrivals: list[tuple[int, float]] = field(default_factory=list)
    """For each run that added documents: the next serial after it, and when it ended, in seconds since 1970."""
    seals: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The size and checksum of each file, by its path in the data folder."""

    @classmethod
    def parse(cls, saved: dict[str, Any]) -> Self:
        """Raises ValueError or KeyError if the commit is not as it was written."""
        commit = cls(**checked(saved))
        commit.seals = {name: (size, checksum) for name, (size, checksum) in saved["seals"].items()}
        commit.segments = {lang: [SegmentFiles(**s) for s in files] for lang, files in saved["segments"].items()}
        commit.models = {fingerprint: ModelEntry(**entry) for fingerprint, entry in saved["models"].items()}
        return commit

    def dump(self) -> bytes:
        fields = orjson.loads(orjson.dumps(self, option=orjson.OPT_SERIALIZE_NUMPY))
        return orjson.dumps(with_checksum(fields), option=orjson.OPT_INDENT_2)

    def note_arrival(self, moment: float) -> None:
        """Of very many runs, the older ones are joined in twos. A document may then seem newer, and never older."""
        arrivals = [*self.arrivals, (self.next_serial, moment)]
        older = len(arrivals) // 4 * 2 if len(arrivals) > _MOST_ARRIVALS else 0
        self.arrivals = arrivals[1:older:2] + arrivals[older:]

    def first_serial_after(self, moment: float) -> int:
        return max((serial for serial, ended in self.arrivals if ended <= moment), default=0)

    def served(self) -> set[tuple[str, str]]:
        """Each target with each model that it may be serving."""
        return {*self.published.items(), *((t, model) for t, models in self.unfinished.items() for model in models)}

    def packs(self) -> Iterator[str]:
        for segments in self.segments.values():
            for files in segments:
                yield from filter(None, (files.documents, files.deleted, files.embedded))
        yield from (entry.file for entry in self.models.values())
        yield from self.tables.values()

    def lucene_files(self) -> list[str]:
        return [name for name in self.seals if name.startswith(f"{self.lucene}/")]

    def prune(self) -> None:
        """Forget the models and the seals that nothing needs any more."""
        kept = {self.model, *(model for _, model in self.served())}
        self.models = {fingerprint: entry for fingerprint, entry in self.models.items() if fingerprint in kept}
        self.seals = {name: self.seals[name] for name in sorted({*self.packs(), *self.lucene_files()})}
