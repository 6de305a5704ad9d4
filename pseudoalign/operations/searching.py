"""Searching by free text or by document, and the ranking of one whole language against another."""

import datetime
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from os import PathLike
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints
from aligner.documents.scoring import Embedded
from indexer.counting import count_terms
from indexer.reading.languages import fold_language
from pseudoalign.explaining import Explanation, explain
from pseudoalign.filtering import Fields, Period, Wanted
from pseudoalign.ranking import Queries, depth_for, rank
from pseudoalign.sources import BulkSource, EmbeddedSource, Source
from pseudoalign.store.segments import date_of
from pseudoalign.store.shelves import Column
from pseudoalign_types import NO_DAY, Document, Filter, Key, PseudoalignError

from .base import Operations

_log = logging.getLogger(__name__)

type QueryList = str | PathLike[str] | Mapping[str, str] | Iterable[tuple[str, str]]

LONGEST_QUERY = 1_000_000


class Hit(NamedTuple):
    query: str
    rank: int
    """From 1."""
    lang: str
    id: str
    score: float
    date: datetime.date | None
    title: str | None
    explanation: Explanation | None = None


class Neighbor(NamedTuple):
    lang_a: str
    id_a: str
    lang_b: str
    id_b: str
    rank: int
    score: float


# Several times as fast as `Neighbor._make`, which tells when there are millions.
_neighbor = partial(tuple.__new__, Neighbor)


@dataclass(frozen=True)
class _Batch:
    """Queries of one language, as documents whose ids name them."""

    documents: list[Document]
    queries: Queries
    filter: Filter


class Searching(Operations):
    _source: EmbeddedSource | None = None

    def search(
        self,
        text: str | None = None,
        *,
        like: str | Key | None = None,
        queries: QueryList | None = None,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
        es: str | None = None,
        index: str | None = None,
        explain: bool = False,
    ) -> list[Hit]:
        """The best `k` documents for `text`, for the document `like`, or for each of `queries`.

        `queries` is a file or pairs of id and text. `lang` is the language asked in, and `to` those searched: by
        default all others. `within` is a window, such as "3d", around the date of `like`. `filter` holds values that
        the documents' own fields must have. With `index`, the candidates come from the Elasticsearch cluster `es`.
        """
        prepare = _preparation(text, like, queries, lang, Wanted.parse(to, since, until, within, filter))

        def run(source: Source) -> list[Hit]:
            names, batches = prepare(source)
            hits = [hit for batch in batches for hit in _hits(source, batch, k, explain)]
            if batches and not hits and batches[0].filter.fields:
                _log.info("Nothing passes the filters. Those on fields match names and values exactly, case and all.")
            places = {name: place for place, name in enumerate(names)}
            return sorted(hits, key=lambda hit: places[hit.query])

        depth_for(k)
        if index is not None:
            from pseudoalign.remote import with_remote

            return with_remote(self._store.snapshot(), es, index, run)
        if es is not None:
            raise PseudoalignError("--es needs --index, the name of the index to search.")
        return run(self._embedded())

    def show_query(
        self,
        text: str | None = None,
        *,
        index: str,
        es: str | None = None,
        like: str | Key | None = None,
        queries: QueryList | None = None,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
    ) -> str:
        """The plain kNN requests for the same `search`, to paste into Kibana's Dev Tools or an application."""
        from pseudoalign.remote import RemoteSource, with_remote

        prepare = _preparation(text, like, queries, lang, Wanted.parse(to, since, until, within, filter))

        def run(source: RemoteSource) -> str:
            asked = (
                (vector, batch.filter) for batch in prepare(source)[1] for vector in batch.queries.embedded.vectors
            )
            return "\n\n".join(source.show_query(vector, only, k) for vector, only in asked if vector.any())

        depth_for(k)
        return with_remote(self._store.snapshot(), es, index, run)

    def neighbors(
        self,
        lang: str,
        *,
        to: str | Iterable[str] = (),
        k: int = 10,
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        filter: Fields = (),
    ) -> Iterator[Neighbor]:
        """The pseudo-alignment: for every document of `lang`, what `search(like=...)` gives."""
        source, wanted = self._embedded(), Wanted.parse(to, since, until, within, filter)
        shelf = source.shelf(fold_language(lang))
        depth_for(k)
        return self._neighbors(source, shelf.lang, np.arange(len(shelf)), wanted, wanted.filter(source, shelf.lang), k)

    def explain(self, a: Key | tuple[str, str], b: Key | tuple[str, str]) -> Explanation:
        """The term pairs and the date evidence that tie two documents, each given as language and id."""
        source = self._embedded()
        return explain(source.embedder.model, _document(source, a[1], a[0]), _document(source, b[1], b[0]))

    def _embedded(self) -> EmbeddedSource:
        snapshot, source = self._store.snapshot(), self._source
        if source is None or source.snapshot is not snapshot:
            self._source = source = EmbeddedSource(snapshot)
        return source

    def _neighbors(
        self, source: EmbeddedSource, lang: str, rows: Ints, wanted: Wanted, filter: Filter, k: int
    ) -> Iterator[Neighbor]:
        source = BulkSource(source.snapshot, len(rows))
        shelf, done, empty = source.shelf(lang), 0, 0
        if lang in filter.langs:
            raise PseudoalignError(f"neighbors ranks other languages than {lang}. Within one, use `search --like`.")
        groups = np.array_split(rows, 1 + len(rows) // 16_384)
        if wanted.within is not None:
            rows = rows[np.argsort(shelf.days[rows], kind="stable")]
            if undated := np.count_nonzero(shelf.days[rows] == NO_DAY):
                _log.warning("--within skips %s of the documents in %s, which have no date.", f"{undated:,}", lang)
            rows = rows[undated:]
            groups = np.split(rows, np.flatnonzero(np.diff(shelf.days[rows])) + 1) if len(rows) else []
        for group in groups:
            embedded, ids = (
                Embedded(Column(shelf, "vectors")[group], Column(shelf, "evidence")[group]),
                shelf.ids(group),
            )
            empty += int(np.count_nonzero(embedded.evidence["length"] == 0))
            around = wanted.around(filter, int(shelf.days[group[0]]))
            for hits in rank(source, Queries(lang, embedded, shelf.days[group]), around, k):
                own = map(ids.__getitem__, hits.queries)
                yield from map(_neighbor, zip(repeat(lang), own, hits.langs, hits.ids, hits.ranks, hits.scores))
            self._progress("Ranking", done := done + len(group), len(rows))
        if empty:
            _log.warning("No neighbours for %s of the documents in %s, which have no known word.", f"{empty:,}", lang)


def _preparation(
    text: str | None, like: str | Key | None, queries: QueryList | None, lang: str | None, wanted: Wanted
) -> Callable[[Source], tuple[list[str], list[_Batch]]]:
    """Check what was asked. The result names the queries in order and embeds them, for the model of any source."""
    if sum(given is not None for given in (text, like, queries)) != 1:
        raise PseudoalignError("Give exactly one of a text, --like and --queries.")
    if like is not None:
        lang, id = like if isinstance(like, tuple) else (lang, str(like))
        return lambda source: ([id], [_like_batch(source, _document(source, id, lang), wanted)])
    if wanted.within is not None:
        raise PseudoalignError("--within is a window around a --like document. With text, use --since and --until.")
    if isinstance(queries, str | PathLike):
        from indexer.reading.tables import read_queries

        queries = read_queries(queries)
    listed = (
        [(text, text)] if text is not None else list(queries.items() if isinstance(queries, Mapping) else queries or ())
    )
    if len(texts := dict(listed)) < len(listed):
        raise PseudoalignError("Two queries have the same id.")
    if any(len(each) > LONGEST_QUERY for each in texts.values()):
        raise PseudoalignError(f"A query may have at most {LONGEST_QUERY:,} characters.")
    return lambda source: (list(texts), list(_text_batches(source, texts, lang, wanted)))


def _document(source: Source, id: str, lang: str | None) -> Document:
    langs = source.languages if lang is None else [fold_language(lang)]
    found = [document for each in langs for document in source.find(each, [id]) if document]
    if not found:
        raise PseudoalignError(f"No document in {' or '.join(langs) or 'the workspace'} has the id {id!r}.")
    if len(found) > 1:
        raise PseudoalignError(f"The id {id!r} stands in {' and '.join(each.lang for each in found)}. Give --lang.")
    return found[0]


def _like_batch(source: Source, document: Document, wanted: Wanted) -> _Batch:
    if wanted.within is not None and not document.date:
        raise PseudoalignError(f"--within needs a date, and the document {document.id!r} has none.")
    model, days = source.embedder.model, np.array([document.day])
    collection = source.embedder.collection(document.lang, [document.content], days)
    embedded = model.embed_plainly(document.lang, collection, model.topic_weight)
    if not embedded.vectors.any():
        _log.warning("The document %r has no known word.", document.id)
    filter = replace(wanted.around(wanted.filter(source, document.lang), document.day), exclude=document.key)
    return _Batch([document], Queries(document.lang, embedded, days), filter)


def _text_batches(source: Source, texts: Mapping[str, str], lang: str | None, wanted: Wanted) -> Iterator[_Batch]:
    langs = [fold_language(lang)] * len(texts) if lang else source.embedder.languages_of(list(texts.values()))
    documents = [Document(each, name, text) for each, (name, text) in zip(langs, texts.items(), strict=True)]
    for each in dict.fromkeys(langs):
        own = [document for document in documents if document.lang == each]
        counts = count_terms(asked := [document.text for document in own])
        embedded = source.embedder.queries(each, asked, counts)
        known = embedded.vectors.any(axis=1)
        for place in np.flatnonzero(~known):
            _log.warning("The query %r has no known word%s.", own[place].id[:80], f" in {each}" if lang else "")
        if known.any():
            if not lang:
                _log.info("Read %s as %s.", "the query" if len(texts) == 1 else f"{known.sum():,} of the queries", each)
            yield _Batch(own, Queries(each, embedded, counts), wanted.filter(source, each))


def _hits(source: Source, batch: _Batch, k: int, explained: bool) -> Iterator[Hit]:
    for ranked in rank(source, batch.queries, batch.filter, k):
        for place, number, lang, id, score, day, title in zip(*ranked, strict=True):
            query = batch.documents[place]
            why = explain(source.embedder.model, query, _document(source, id, lang)) if explained else None
            yield Hit(query.id, number, lang, id, score, date_of(day), title, why)
