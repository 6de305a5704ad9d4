"""Where the candidates of a search come from: the workspace's own vectors here, or Elasticsearch."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.profiles import Profiles
from aligner.neighbours.dense import nearest
from aligner.neighbours.ivf import IvfIndex, worth_ivf
from aligner.neighbours.rounded import contenders
from aligner.neighbours.top_k import Nearest, merge
from aligner.translation.postings import Postings
from indexer.reading.languages import fold_language
from pseudoalign.embedding import Embedder
from pseudoalign.store.segments import Segment
from pseudoalign.store.shelves import Column, Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY, Document, Filter, PseudoalignError

from .filters import Selection, passing_rows

_log = logging.getLogger(__name__)

# Up to here, probing enough cells for a list of a hundred takes as long as an exact search.
_EXACT = 65_536
_DEEPEST_PROBED = 500
"""The time to keep a list in order grows with the square of its length."""
_MOST_COPIED = 4096

type Describe = Callable[[Ints], tuple[list[str], list[str | None], list[int]]]
"""The ids, titles and days of some handles."""


class Candidates(NamedTuple):
    near: Nearest
    """Handles and cosines."""
    profiles: Profiles | Column
    days: Ints
    """Both by handle."""
    describe: Describe


class Part(NamedTuple):
    """Some documents that free text is ranked against."""

    postings: Postings
    live: Ints | slice
    """Their places in `postings`."""
    passing: Bools
    """Which of them pass the filter."""
    first: int
    """The handle of the first. The others count on from it."""


class WordCandidates(NamedTuple):
    near: Callable[[], Nearest]
    """Finds the handles and cosines of the nearest, and may run in another thread."""
    parts: list[Part]
    """At least one. They hold the nearest documents, and the best by their words."""
    describe: Describe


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
        self, lang: str, texts: Iterable[str], vectors: Floats, filter: Filter, depth: int
    ) -> WordCandidates:
        """For queries in `lang`."""

    def undated(self, langs: Sequence[str]) -> int:
        """How many documents a date filter leaves out for having no date."""

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]: ...


class EmbeddedSource:
    def __init__(self, snapshot: Snapshot, among: Mapping[str, Bools] | None = None) -> None:
        """`among` says for each language which rows may be found at all."""
        self.snapshot, self._among = snapshot, among
        self.embedder = Embedder(snapshot.require_model())
        self.languages = [lang for lang, shelf in snapshot.shelves.items() if shelf.aligned]

    def shelf(self, lang: str) -> Shelf:
        shelf = self.snapshot.shelf(lang)
        self.embedder.require(lang)
        return shelf

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        shelf = self.shelf(filter.langs[0])
        near = self._nearest(shelf, vectors, filter, depth)
        return Candidates(near, Column(shelf, "profiles"), shelf.days, partial(_describe, shelf))

    def word_candidates(
        self, lang: str, texts: Iterable[str], vectors: Floats, filter: Filter, depth: int
    ) -> WordCandidates:
        shelf = self.shelf(filter.langs[0])
        passing = self._passing(shelf, filter)
        parts = [
            Part(segment.inverted, _live(segment), passing[start : start + len(segment)], start)
            for segment, start in zip(shelf.segments, shelf.starts.tolist(), strict=False)
        ]
        near = partial(_exactly_nearest, shelf, vectors, passing, depth)
        return WordCandidates(near, parts, partial(_describe, shelf))

    def _passing(self, shelf: Shelf, filter: Filter) -> Bools:
        passing = passing_rows(shelf, filter)
        if filter.indexed_after:
            passing &= shelf.serials >= self.snapshot.commit.first_serial_after(filter.indexed_after.timestamp())
        return passing if self._among is None else passing & self._among[shelf.lang]

    def _nearest(self, shelf: Shelf, vectors: Floats, filter: Filter, depth: int) -> Nearest:
        return _exactly_nearest(shelf, vectors, self._passing(shelf, filter), depth)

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
        large = len(shelf) >= _EXACT and worth_ivf(self._queries, len(shelf))
        if not large or filter != Filter(filter.langs) or depth > _DEEPEST_PROBED:
            return super()._nearest(shelf, vectors, filter, depth)
        if shelf.lang not in self._indices:
            self._indices[shelf.lang] = IvfIndex(Column(shelf, "vectors")[:])
        return self._indices[shelf.lang].nearest(vectors, depth)


def _describe(shelf: Shelf, rows: Ints) -> tuple[list[str], list[str | None], list[int]]:
    return shelf.ids(rows), shelf.titles(rows), shelf.days[rows].tolist()


def _live(segment: Segment) -> Ints | slice:
    return segment.live if len(segment.deleted) else slice(None)


def _exactly_nearest(shelf: Shelf, vectors: Floats, passing: Bools, depth: int) -> Nearest:
    if not vectors.any():
        passing = np.zeros_like(passing)
    elif len(vectors) == 1 and np.count_nonzero(passing) > _MOST_COPIED:
        passing = _contending(shelf, vectors[0], passing, depth)
    if np.count_nonzero(passing) <= min(_MOST_COPIED, len(shelf) // 2):
        rows = np.flatnonzero(passing)
        columns, cosines = nearest(vectors, Column(shelf, "vectors")[rows], depth)
        return Nearest(rows[columns], cosines)
    found = []
    for segment, start, allowed in _by_place(shelf, passing):
        places, cosines = nearest(vectors, segment.arrays["vectors"], depth, allowed)
        found.append(Nearest(start + np.minimum(_ranks(segment, places), len(segment) - 1), cosines))
    return merge(found, depth)


def _contending(shelf: Shelf, vector: Floats, passing: Bools, depth: int) -> Bools:
    """Without the rows whose rounded vectors show that they are not among the nearest."""
    large = [(each, start, (each.rounded, mask)) for each, start, mask in _by_place(shelf, passing) if each.rounded]
    left, found = passing.copy(), contenders(vector, [part for _, _, part in large], depth) if large else []
    for (segment, start, _), places in zip(large, found, strict=True):
        left[start : start + len(segment)] = False
        left[start + _ranks(segment, places)] = True
    return left


def _by_place(shelf: Shelf, passing: Bools) -> Iterator[tuple[Segment, int, Bools]]:
    """Each segment, its first row, and a mask for its arrays. To leave out deleted documents would take a copy."""
    for segment, start in zip(shelf.segments, shelf.starts.tolist(), strict=False):
        allowed = np.zeros(segment.stored, bool)
        allowed[_live(segment)] = passing[start : start + len(segment)]
        yield segment, start, allowed


def _ranks(segment: Segment, places: Ints) -> Ints:
    return places - np.searchsorted(segment.deleted, places)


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
