"""Where the candidates of a search come from: the workspace's own vectors here, or Elasticsearch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.cells import Cells, worth_cells
from aligner.documents.nearest import Nearest, merge, nearest
from aligner.documents.scoring import Evidence
from pseudoalign_types import NO_DAY, Document, Filter, PseudoalignError

from .embedding import Embedder
from .store.shelves import Column, Shelf
from .store.snapshot import Snapshot

# Up to here, probing enough cells for a list of a hundred takes as long as an exact search.
_EXACT = 65_536


class Candidates(NamedTuple):
    """A row for each query, nearest first. A cosine of -inf fills a row that is short."""

    cosines: Floats
    evidence: Evidence
    days: Ints
    handles: Ints
    describe: Callable[[Ints], tuple[list[str], list[str | None]]]
    """The ids and the titles of some handles."""


class Source(Protocol):
    @property
    def embedder(self) -> Embedder:
        """Of the model that made this source's vectors."""

    @property
    def languages(self) -> Sequence[str]:
        """Those that it has vectors for."""

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        """The `depth` nearest documents to each vector, of those that pass `filter`, which names one language."""

    def undated(self, langs: Sequence[str]) -> int:
        """How many documents a date filter leaves out for having no date."""

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]: ...


class EmbeddedSource:
    def __init__(self, snapshot: Snapshot) -> None:
        if snapshot.model is None:
            raise PseudoalignError("The workspace has no model yet. Run `pseudoalign align` first.")
        self.snapshot = snapshot
        self.embedder = Embedder(snapshot.model)
        self.languages = [lang for lang, shelf in snapshot.shelves.items() if shelf.aligned]

    def shelf(self, lang: str) -> Shelf:
        shelf = self.snapshot.shelf(lang)
        self.embedder.require(lang)
        return shelf

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        shelf = self.shelf(filter.langs[0])
        rows, cosines = self._nearest(shelf, vectors, filter, depth)
        evidence = Column(shelf, "evidence")[rows]
        return Candidates(cosines, evidence, shelf.days[rows], rows, lambda kept: (shelf.ids(kept), shelf.titles(kept)))

    def _nearest(self, shelf: Shelf, vectors: Floats, filter: Filter, depth: int) -> Nearest:
        passing, found = passing_rows(shelf, filter), []
        for segment, start in zip(shelf.segments, shelf.starts.tolist(), strict=False):
            # On the segment's own array, deleted documents and all, since leaving them out would take a copy.
            allowed = np.zeros(segment.stored, bool)
            allowed[segment.live] = passing[start : start + len(segment)]
            places, cosines = nearest(vectors, segment.arrays["vectors"], depth, allowed)
            ranks = np.minimum(places - np.searchsorted(segment.deleted, places), len(segment) - 1)
            found.append(Nearest(start + ranks, cosines))
        return merge(found, depth)

    def undated(self, langs: Sequence[str]) -> int:
        return sum(int(np.count_nonzero(self.shelf(lang).days == NO_DAY)) for lang in langs)

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]:
        shelf = self.shelf(lang)
        rows = shelf.find(ids)
        documents = iter(shelf.documents(rows[rows >= 0]))
        return [next(documents) if row >= 0 else None for row in rows]


class BulkSource(EmbeddedSource):
    """For very many queries: a large language is searched approximately, unless a filter narrows it."""

    def __init__(self, snapshot: Snapshot, queries: int) -> None:
        super().__init__(snapshot)
        self._queries = queries
        self._cells: dict[str, Cells] = {}

    def _nearest(self, shelf: Shelf, vectors: Floats, filter: Filter, depth: int) -> Nearest:
        if filter != Filter(filter.langs) or len(shelf) < _EXACT or not worth_cells(self._queries, len(shelf)):
            return super()._nearest(shelf, vectors, filter, depth)
        if shelf.lang not in self._cells:
            self._cells[shelf.lang] = Cells(Column(shelf, "vectors")[:])
        return self._cells[shelf.lang].nearest(vectors, depth)


def passing_rows(shelf: Shelf, filter: Filter) -> Bools:
    passing: Bools = shelf.matching(filter.fields) if filter.fields else np.ones(len(shelf), bool)
    if filter.dated:
        passing &= shelf.days >= (filter.since.toordinal() if filter.since else NO_DAY + 1)
    if filter.until:
        passing &= shelf.days <= filter.until.toordinal()
    if filter.exclude and filter.exclude.lang == shelf.lang:
        passing &= np.arange(len(shelf)) != shelf.find([filter.exclude.id])[0]
    return passing
