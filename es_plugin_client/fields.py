"""What is stored for a document, and how it is mapped."""

import datetime
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from pseudoalign_types import Document, Key

from .connection import Json

type Vector = NDArray[np.floating[Any]]

OWN = "pseudoalign"
"""Our key in the `_meta` of a published index, and our one field in an enriched index."""
MODEL_FIELD = "model_"
"""In that field, each model has an object: this, and its fingerprint."""
FORMAT = 1

GLOSS = "gloss"

LONGEST_VALUE = 4096
"""Longer values of the user's fields are kept, but not indexed: Lucene refuses a term of over 32,766 bytes."""
_LABEL = 120
_MIDDAY = datetime.time(10, 30, tzinfo=datetime.UTC)
"""Kibana shows dates in the browser's zone. At this time the day is the same from Hawaii to New Zealand."""


class StoredVector(NamedTuple):
    vector: Vector
    """Of unit length, or zeros for a text with no known term."""
    profile: bytes
    """Handed back with each hit, for reranking."""


class Counterpart(NamedTuple):
    lang: str
    id: str
    title: str | None
    confidence: float


class MapPlace(NamedTuple):
    topic_id: int
    topic: str
    x: float
    y: float


class StoryFields(NamedTuple):
    story: str
    story_title: str
    story_size: int
    story_langs: Sequence[str]


class PublishedDocument(NamedTuple):
    """A document to publish."""

    document: Document
    embedding: StoredVector | None = None
    place: MapPlace | None = None
    counterparts: Sequence[Counterpart] = ()
    story: StoryFields | None = None
    gloss: Mapping[str, str] | None = None


class KnnHit(NamedTuple):
    lang: str
    id: str
    day: int
    title: str | None
    cosine: float
    profile: bytes


def searched_properties(dimensions: int) -> Json:
    """The fields that a search needs, in a published index and in an enriched one."""
    return {
        "id": {"type": "keyword"},
        "lang": {"type": "keyword"},
        "date": {"type": "date"},
        # Spelt out, because the default is quantised and differs between versions, and 8.11 has none for `m`.
        "vector": {
            "type": "dense_vector",
            "dims": dimensions,
            "index": True,
            "similarity": "cosine",
            "index_options": {"type": "hnsw", "m": 16, "ef_construction": 100},
        },
        "evidence": {"type": "binary", "doc_values": True},
        "digest": {"type": "long", "index": False},
    }


def gloss_properties(langs: Iterable[str]) -> Json:
    """A gloss spells out a word's inflections, so it needs no analyser for its language."""
    return {lang: {"type": "text"} for lang in langs}


def published_properties(dimensions: int) -> Json:
    keyword, number, text = {"type": "keyword"}, {"type": "float"}, {"type": "text"}
    return searched_properties(dimensions) | {
        "batch": {"type": "long"},
        "title": text,
        "text": text,
        # One mapping whatever the names and types, so that no two documents can clash.
        "fields": {"type": "flattened", "ignore_above": LONGEST_VALUE, "depth_limit": 1000},
        "time": {"type": "date"},
        "day": {"type": "date"},
        "story": keyword,
        "story_title": keyword | {"ignore_above": LONGEST_VALUE},
        "story_label": keyword,
        "story_size": {"type": "integer"},
        "story_langs": keyword,
        "topic": keyword,
        "topic_id": {"type": "integer"},
        "map": {"properties": {"x": number, "y": number}},
        "confidence": number,
        "counterparts": {"properties": {"lang": keyword, "id": keyword, "title": text, "confidence": number}},
    }


def searched_source(document: Document, embedding: StoredVector | None) -> Json:
    source: Json = {"id": document.id, "lang": document.lang, "date": document.date, "vector": None, "evidence": None}
    if embedding and embedding.vector.any():  # Elasticsearch refuses a zero vector.
        # All that a hit needs stands in one doc value, so that a search never unpacks a text or a vector.
        label = orjson.dumps([document.lang, document.id, document.day, document.title])
        source["evidence"] = b64encode(label + b"\n" + embedding.profile).decode()
        source["vector"] = rounded(embedding.vector)
    return source


def published_source(entry: PublishedDocument) -> Json:
    document, embedding, place, counterparts, story, gloss = entry
    source = searched_source(document, embedding)
    source |= {"title": document.title, "text": document.text, "fields": dict(document.fields) or None}
    source |= {"time": document.moment, "day": document.date and datetime.datetime.combine(document.date, _MIDDAY)}
    source[GLOSS] = gloss or None
    if story:
        # For charts. The id is part of it since a daily column has the same title every day.
        source |= story._asdict() | {"story_label": f"{story.story_title[:_LABEL]} ({story.story})"}
    if place:
        position = {"x": round(place.x, 3), "y": round(place.y, 3)}
        source |= {"topic": place.topic, "topic_id": place.topic_id, "map": position}
    if counterparts:
        best_first = sorted(counterparts, key=lambda other: (-other.confidence, other.lang, other.id))
        source["counterparts"] = [other._asdict() | {"confidence": round(other.confidence, 4)} for other in best_first]
        source["confidence"] = source["counterparts"][0]["confidence"]
    return {name: value for name, value in source.items() if value is not None}


def read_hit(packed: str, cosine: float) -> KnnHit:
    label, _, profile = b64decode(packed + "==").partition(b"\n")
    lang, id, day, title = orjson.loads(label)
    return KnnHit(lang, id, day, title, cosine, profile)


def rounded(vector: Vector) -> Vector:
    """Four places move a cosine by about 0.00003, and halve what the node has to parse and store."""
    return vector.astype(np.float32, copy=False).round(4)


def document_id(key: Key) -> str:
    """`lang:id`, hashed if it passes the 512 bytes that an `_id` may have. No language tag holds a colon."""
    plain = f"{key.lang}:{key.id}"
    return plain if len(plain.encode()) <= 512 else xxh3_128_hexdigest(plain.encode())


def digest(content: bytes) -> int:
    """48 bits, which are exact in a double."""
    return xxh3_64_intdigest(content) >> 16


def line(value: Json) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def mapped_fields(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """Each field's dotted name and definition, multi-fields too. It is the same with `subobjects: false`."""
    for kind in ("properties", "fields", "runtime"):
        for name, definition in mapping.get(kind, {}).items():
            yield prefix + name, definition
            yield from mapped_fields(definition, f"{prefix}{name}.")


class Models(NamedTuple):
    """What the mappings say about the models that have been written.

    A model's *slot* names its object. It is the fingerprint, followed by -2 or so if that name was taken.
    """

    turns: dict[str, int]
    """For each slot, a number that is higher for a model that was started later."""
    serving: set[str]
    glosses: dict[str, list[str]]
    """For each slot that was written since there are glosses, their languages."""

    @classmethod
    def of(cls, found: Iterable[Json]) -> "Models":
        models = cls({}, set(), {})
        for name, definition in (field for mapping in found for field in mapped_fields(mapping)):
            if (slot := slot_of(name)) and name == f"{prefix(slot)}digest" and "turn" in definition.get("meta", {}):
                models.turns[slot] = max(models.turns.get(slot, 0), int(definition["meta"]["turn"]))
                if listed := definition["meta"].get(GLOSS):
                    models.glosses[slot] = [] if listed == "-" else listed.split(",")
            elif name == f"{OWN}.vector" and (slot := slot_of(definition.get("path", ""))):
                models.serving.add(slot)
        return models

    @property
    def latest_gloss(self) -> list[str] | None:
        return self.glosses[max(self.glosses, key=self.turns.__getitem__)] if self.glosses else None

    @property
    def serving_turn(self) -> int:
        return max((self.turns[slot] for slot in self.serving), default=0)


def prefix(slot: str) -> str:
    return f"{OWN}.{MODEL_FIELD}{slot}."


def slot_of(field: str) -> str | None:
    return field.split(".")[1].removeprefix(MODEL_FIELD) if field.startswith(f"{OWN}.{MODEL_FIELD}") else None


def fingerprint_of(slot: str) -> str:
    return slot.partition("-")[0]
