"""`index --es`: the documents of an existing index."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from es_plugin_client.existing import SourceRecord, Wanted, records
from es_plugin_client.server import connect
from indexer.reading.layout import Layout
from indexer.reading.validation import Located, Validator
from pseudoalign import documents
from pseudoalign.search.filters import Period, parse_bounds
from pseudoalign.store.folder import Store
from pseudoalign_types import Progress, PseudoalignError

from .rows import Rows, parse_query

_log = logging.getLogger(__name__)


class Part(NamedTuple):
    """Which documents of an index to take."""

    query: str | Mapping[str, Any] | None
    since: Period | None
    until: Period | None
    skip_invalid: bool


def read_index(
    store: Store, es: str | None, index: str, layout: Layout, part: Part, progress: Progress
) -> documents.Indexed:
    rows = Rows(layout)
    wanted = Wanted(rows.is_date, parse_query(part.query), *parse_bounds(part.since, part.until))
    # Closed here, whatever fails: at the interpreter's exit the request that ends the pass would wait for ever.
    with connect(es) as connection, closing(records(connection, index, wanted)) as found:
        reader = _Reader(found, rows, wanted, part.skip_invalid)
        indexed = documents.index(store, reader.read, progress)
    if reader.undated:
        _log.warning("Left out by --since and --until, as they have no date: %s.", f"{reader.undated:,}")
    if reader.skipped:
        _log.warning("Skipped as invalid, and listed above: %s.", f"{reader.skipped:,}")
    return indexed


class _Reader:
    def __init__(self, found: Iterable[SourceRecord], rows: Rows, wanted: Wanted, skip_invalid: bool) -> None:
        self._found, self._rows, self._wanted, self._skip_invalid = found, rows, wanted, skip_invalid
        self.skipped = self.undated = 0

    def read(self, known_languages: Collection[str]) -> Iterator[Located]:
        rows = ((row.values, row.where) for record in self._found for row in self._rows.of(record))
        validator, located = Validator(self._rows.layout, known_languages), None
        since, until = self._wanted.since, self._wanted.until
        for located in validator.documents(rows, on_invalid=self._skip if self._skip_invalid else None):
            date = located.document.date
            if date is None and (since or until):
                self.undated += 1
            elif date is None or (since or date) <= date <= (until or date):
                yield located
        if self.skipped and not located:
            raise PseudoalignError(f"None of the {self.skipped:,} documents can be read. Check the column options.")

    def _skip(self, reason: str) -> None:
        self.skipped += 1
        _log.warning("Skipped %s.", reason)
