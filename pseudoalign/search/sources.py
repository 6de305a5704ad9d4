"""Where the candidates of a search come from: the workspace's own vectors here, or Elasticsearch."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.profiles import Profiles
from aligner.neighbours.dense import nearest
from aligner.neighbours.ivf import IvfIndex, worth_ivf
from aligner.neighbours.top_k import Nearest, merge
from aligner.translation.postings import Postings
from indexer.reading.languages import fold_language
from pseudoalign.embedding import Embedder
from pseudoalign.store.shelves import Column, Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY, Document, Filter, PseudoalignError

from .filters import Selection, passing_rows

_log = logging.getLogger(__name__)

# Up to here, probing enough cells for a list of a hundred takes as long as an exact search.
_EXACT = 65_536


class Candidates(NamedTuple):
    """Arrays of queries × depth, nearest first. A cosine of -inf fills a row that is short."""

    cosines: Floats
    profiles: Profiles
    days: Ints
    handles: Ints
    describe: Callable[[Ints], tuple[list[str], list[str | None], list[int]]]
    """The ids, titles and days of some handles."""


class Part(NamedTuple):
    """Some documents that free text is ranked against."""

    postings: Postings
    places: Ints
    """Of those in `postings` that pass the filter."""
    handles: Ints
    """Theirs, which rise."""


class CandidateSource(Protocol):
    @property
    def embedder(self) -> Embedder:
        """Of the model that made this source's vectors."""

    @property
    def languages(self) -> Sequence[str]:
        """Those that it has vectors for."""

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        """The `depth` nearest documents to each vector, of those that pass `filter`, which names one language."""

    def word_candidates(
        self, lang: str, texts: Sequence[str], vectors: Floats, filter: Filter, depth: int
    ) -> tuple[Candidates, list[Part]]:
        """For queries in `lang`: the nearest documents, and parts that hold those and the best by their words."""

    def undated(self, langs: Sequence[str]) -> int:
        """How many documents a date filter leaves out for having no date."""

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]: ...


class EmbeddedSource:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.embedder = Embedder(snapshot.require_model())
        self.languages = [lang for lang, shelf in snapshot.shelves.items() if shelf.aligned]

    def shelf(self, lang: str) -> Shelf:
        shelf = self.snapshot.shelf(lang)
        self.embedder.require(lang)
        return shelf

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        shelf = self.shelf(filter.langs[0])
        rows, cosines = self._nearest(shelf, vectors, filter, depth)
        profiles = Column(shelf, "profiles")[rows]

        def describe(kept: Ints) -> tuple[list[str], list[str | None], list[int]]:
            return shelf.ids(kept), shelf.titles(kept), shelf.days[kept].tolist()

        return Candidates(cosines, profiles, shelf.days[rows], rows, describe)

    def word_candidates(
        self, lang: str, texts: Sequence[str], vectors: Floats, filter: Filter, depth: int
    ) -> tuple[Candidates, list[Part]]:
        shelf = self.shelf(filter.langs[0])
        passing, parts = self._passing(shelf, filter), []
        for segment, start in zip(shelf.segments, shelf.starts.tolist(), strict=False):
            ranks = np.flatnonzero(passing[start : start + len(segment)])
            parts.append(Part(segment.inverted, segment.live[ranks], start + ranks))
        return self.candidates(vectors, filter, depth), parts

    def _passing(self, shelf: Shelf, filter: Filter) -> Bools:
        passing = passing_rows(shelf, filter)
        if filter.indexed_after:
            passing &= shelf.serials >= self.snapshot.commit.first_serial_after(filter.indexed_after.timestamp())
        return passing

    def _nearest(self, shelf: Shelf, vectors: Floats, filter: Filter, depth: int) -> Nearest:
        passing, found = self._passing(shelf, filter), []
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
        self._indices: dict[str, IvfIndex] = {}

    def _nearest(self, shelf: Shelf, vectors: Floats, filter: Filter, depth: int) -> Nearest:
        if filter != Filter(filter.langs) or len(shelf) < _EXACT or not worth_ivf(self._queries, len(shelf)):
            return super()._nearest(shelf, vectors, filter, depth)
        if shelf.lang not in self._indices:
            self._indices[shelf.lang] = IvfIndex(Column(shelf, "vectors")[:])
        return self._indices[shelf.lang].nearest(vectors, depth)


def filter_for(source: CandidateSource, lang: str, wanted: Selection) -> Filter:
    """For queries in `lang`."""
    langs = wanted.to or tuple(other for other in source.languages if other != lang)
    for other in langs:
        source.embedder.require(other)
    if not langs:
        raise PseudoalignError(f"There are no aligned documents in any language but {lang}.")
    dated = wanted.since or wanted.until or wanted.within is not None
    if dated and (undated := source.undated(langs)):
        _log.info("The date filter leaves out %s with no date.", f"{undated:,} document{'s' * (undated > 1)}")
    return Filter(langs, wanted.since, wanted.until, wanted.fields, indexed_after=wanted.indexed_after)


def find_document(source: CandidateSource, id: str, lang: str | None) -> Document:
    langs = source.languages if lang is None else [fold_language(lang)]
    found = [document for each in langs for document in source.find(each, [id]) if document]
    if not found:
        raise PseudoalignError(f"No document in {' or '.join(langs) or 'the workspace'} has the id {id!r}.")
    if len(found) > 1:
        raise PseudoalignError(f"The id {id!r} stands in {' and '.join(each.lang for each in found)}. Give --lang.")
    return found[0]
