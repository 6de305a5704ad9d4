"""Which servers will do."""

from collections.abc import Iterator
from contextlib import contextmanager

from pseudoalign_types import PseudoalignError

from .connection import Connection, ElasticsearchError

OLDEST = (8, 11)
"""The oldest version that the tests run on."""


@contextmanager
def connect(url: str | None, *, patience: float | None = None) -> Iterator[Connection]:
    with Connection(url, patience=patience) as connection:
        _check(connection)
        yield connection


def _check(connection: Connection) -> None:
    try:
        about = connection.request("GET", "/")
    except ElasticsearchError as error:
        if error.status in (403, 404, 405):  # Asking takes a cluster privilege, and a proxy may not pass it on.
            return
        raise
    needed = f"pseudoalign needs Elasticsearch {OLDEST[0]}.{OLDEST[1]} or later."
    if "OpenSearch" in about.get("tagline", "") or about.get("version", {}).get("distribution") == "opensearch":
        raise PseudoalignError(f"{connection.url} is OpenSearch, which is not supported: {needed}")
    number = about.get("version", {}).get("number")
    if number and tuple(map(int, number.split(".")[:2])) < OLDEST:
        raise PseudoalignError(f"{connection.url} is Elasticsearch {number}, and {needed}")
