"""Our object in an enriched document. The document may have a text in each of several languages: its versions."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pseudoalign_types import NO_DAY, Document

from .connection import Json
from .fields import StoredVector, digest, line, read_hit, searched_properties, searched_source

type ReadText = Callable[[Json, str | None], str]
"""Given a source and the name of its text field, gives the text, or "" if there is none."""

_SCALE = 1000
"""A cosine does not heed a vector's length, and whole numbers take half the room in `_source` that fractions do."""


class Version(NamedTuple):
    document: Document
    text_field: str | None
    """Kept so that a search, or a run that names another field, can read the text again."""


def stored_versions(own: Json, source: Json, read_text: ReadText) -> Iterator[Version]:
    """Those that the object has a vector for, with the text that the source holds now."""
    for evidence, field in zip(listed(own.get("evidence")), listed(own.get("text_field")), strict=False):
        if evidence:
            lang, id, day, title, *_ = read_hit(evidence, 1)
            date = None if day == NO_DAY else datetime.date.fromordinal(day)
            yield Version(Document(lang, id, read_text(source, field), title, date), field)


def surviving(stored: Iterable[Version], read: Sequence[Version]) -> list[Version]:
    """The stored versions whose text is still there, and which this run has not read anew."""

    def replaces(new: Version, old: Version) -> bool:
        fields = new.text_field, old.text_field
        same_field = fields[0] == fields[1] or (None in fields and new.document.text == old.document.text)
        return same_field or new.document.lang == old.document.lang

    latest = {old.document.lang: old for old in stored}.values()
    return [old for old in latest if old.document.text.strip() and not any(replaces(new, old) for new in read)]


def stamp(versions: Sequence[Version], gloss: Sequence[str]) -> int:
    read = [part for one, field in versions for part in (one.lang, one.id, one.date, one.title, one.text, field)]
    return digest(line({"of": [*read, *gloss]})) if versions else 0


def own_source(versions: Sequence[Version], embeddings: Sequence[StoredVector | None]) -> Json:
    """The languages share one space, so a document has one vector: the mean of its versions'."""
    # An update merges, so what a document no longer has must be set to null.
    source: Json = dict.fromkeys([*searched_properties(0), "text_field"])
    embedded = [
        (one, stored) for one, stored in zip(versions, embeddings, strict=True) if stored and stored.vector.any()
    ]
    shown: Sequence[tuple[Version, StoredVector | None]] = embedded or [(one, None) for one in versions]
    parts = [
        searched_source(one.document, stored) | {"text_field": one.text_field, "vector": None} for one, stored in shown
    ]
    for name in parts[0] if parts else ():
        values = [part[name] for part in parts]
        if name != "text_field":  # It stays in step with `evidence`.
            values = [value for value in dict.fromkeys(values) if value is not None]
        source[name] = values if len(values) > 1 else next(iter(values), None)
    if embedded:
        total = np.sum([stored.vector for _, stored in embedded], axis=0, dtype=np.float32)
        source["vector"] = np.rint(total * (_SCALE / np.linalg.norm(total))).astype(np.int16)
    return source


def joined_gloss(versions: Sequence[Version], glosses: Sequence[Mapping[str, str]], lang: str) -> str | None:
    """The document's own text in that language, or else the likely words of all its versions."""
    own = [gloss for one, gloss in zip(versions, glosses, strict=True) if one.document.lang == lang]
    return " ".join(gloss.get(lang, "") for gloss in own or glosses).strip() or None


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
