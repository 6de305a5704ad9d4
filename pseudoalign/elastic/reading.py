"""`index --es`: the documents of an existing index."""

from collections.abc import Collection, Iterator

from es_plugin_client.connection import Connection
from es_plugin_client.existing import records
from indexer.reading.documents import Layout, Located, validate_records


def read_index(es: str | None, index: str, layout: Layout, *, known_languages: Collection[str]) -> Iterator[Located]:
    with Connection(es) as connection:
        rows = (record.row(layout.id_column) for record in records(connection, index))
        yield from validate_records(rows, layout, known_languages=known_languages)
