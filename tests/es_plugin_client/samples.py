"""Made-up entries for the client's tests, and plain ways to see what a node holds."""

import datetime
import zlib

import numpy as np

from es_plugin_client.connection import Connection, Json, path
from es_plugin_client.differences import DIGEST_BITS, Catalogue
from es_plugin_client.enriching import RecordEmbedder
from es_plugin_client.fields import PublishedDocument, StoredVector, digest, document_id, line, published_source
from es_plugin_client.publishing import Publication, publish
from es_plugin_client.reading import pages
from es_plugin_client.versions import Version
from pseudoalign_types import Document, PseudoalignError

DIMENSIONS = 16
START = datetime.date(2024, 2, 20)


def unit_vectors(count: int, seed: int = 0) -> np.ndarray:
    vectors = np.random.default_rng(seed).normal(size=(count, DIMENSIONS)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def entries(count: int = 60, seed: int = 0) -> list[PublishedDocument]:
    """Two languages that share their ids. One document in ten has no date."""
    made = []
    for row, vector in enumerate(unit_vectors(count, seed)):
        date = START + datetime.timedelta(row % 50) if row % 10 else None
        fields = {"desk": ["home", "sport", "arts"][row % 3]}
        document = Document(("en", "si")[row % 2], str(row // 2), f"text {row}", f"මාතෘකාව\n{row}", date, fields)
        made.append(PublishedDocument(document, StoredVector(vector, bytes([10, row % 256, 0, 255]))))
    return made


def catalogue_of(wanted: list[PublishedDocument]) -> Catalogue:
    """Some batches hold several documents, and some one."""
    return Catalogue(
        np.array([zlib.crc32(document_id(entry.document.key).encode()) % 40 for entry in wanted], int),
        np.array([digest(line(published_source(entry))) % 2**DIGEST_BITS for entry in wanted], int),
        lambda places: [wanted[place].document.key for place in places],
        lambda places: [wanted[place] for place in places],
    )


def put(
    connection: Connection, alias: str, wanted: list[PublishedDocument], model: str = "a", **options
) -> Publication:
    return publish(connection, alias, catalogue_of(wanted), model=model, dimensions=DIMENSIONS, **options)


def sources(connection: Connection, index: str) -> dict[str, Json]:
    return {hit["_id"]: hit["_source"] for hits in pages(connection, index, {}) for hit in hits}


def aliases(connection: Connection, name: str) -> dict[str, list[str]]:
    """Every index that starts with `name`, and its aliases."""
    found = connection.request("GET", path(f"{name}*", "_alias"))
    return {index: list(one["aliases"]) for index, one in found.items()}


def vector_of(text, model="a"):
    return unit_vectors(1, zlib.crc32(f"{model} {text}".encode()))[0] * bool(text)


def embedder(model="a", text="body"):
    def read(record):
        if text not in record.source:
            raise PseudoalignError(f"{record.id} has no {text}.")
        return [Version(Document(record.source["language"], record.id, record.source[text]), text)]

    def embed(documents):
        return [StoredVector(vector_of(document.text, model), b"evidence") for document in documents]

    return RecordEmbedder(model, DIMENSIONS, read, read, embed, lambda source, field: source.get(field, ""))


def story(number):
    return {"body": f"story {number}", "language": "en", "desk": f"Desk {number % 2}", "extra": {"views": number}}
