"""Searching by free text or by document."""

import datetime
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from indexer.counting import count_terms
from indexer.reading.languages import fold_language
from pseudoalign.store.segments import date_of
from pseudoalign_types import Document, Filter, Key, PseudoalignError

from .explaining import Explanation, explain
from .filters import Selection
from .ranking import Queries, depth_for, rank
from .sources import CandidateSource, filter_for, find_document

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


@dataclass(frozen=True)
class Batch:
    """Queries of one language, as documents whose ids name them."""

    documents: list[Document]
    queries: Queries
    filter: Filter


class Search:
    """What was asked, checked. It can be put to any source, since each has a model of its own."""

    def __init__(
        self,
        text: str | None,
        like: str | Key | None,
        queries: QueryList | None,
        lang: str | None,
        wanted: Selection,
        k: int,
    ) -> None:
        if sum(given is not None for given in (text, like, queries)) != 1:
            raise PseudoalignError("Give exactly one of a text, --like and --queries.")
        self._lang, self._wanted, self.k = lang, wanted, k
        self._like: str | None = None
        self._texts: dict[str, str] = {}
        if like is not None:
            self._lang, self._like = like if isinstance(like, tuple) else (lang, str(like))
        elif wanted.within is not None:
            raise PseudoalignError("--within is a window around a --like document. With text, use --since and --until.")
        else:
            self._texts = _named_texts([(text, text)] if text is not None else queries or ())
        depth_for(k)

    def batches(self, source: CandidateSource) -> list[Batch]:
        if self._like is None:
            return list(_text_batches(source, self._texts, self._lang, self._wanted))
        return [_like_batch(source, find_document(source, self._like, self._lang), self._wanted)]

    def hits(self, source: CandidateSource, *, explained: bool = False) -> list[Hit]:
        batches = self.batches(source)
        hits = [hit for batch in batches for hit in _hits(source, batch, self.k, explained)]
        if batches and not hits and self._wanted.fields:
            _log.info("Nothing passes the filters. Those on fields match names and values exactly, case and all.")
        places = {name: place for place, name in enumerate(self._texts)}
        return sorted(hits, key=lambda hit: places.get(hit.query, 0))


def _named_texts(queries: QueryList) -> dict[str, str]:
    if isinstance(queries, str | PathLike):
        from indexer.reading.tables import read_queries

        queries = read_queries(queries)
    listed = list(queries.items() if isinstance(queries, Mapping) else queries)
    if len(texts := dict(listed)) < len(listed):
        raise PseudoalignError("Two queries have the same id.")
    if any(len(each) > LONGEST_QUERY for each in texts.values()):
        raise PseudoalignError(f"A query may have at most {LONGEST_QUERY:,} characters.")
    return texts


def _like_batch(source: CandidateSource, document: Document, wanted: Selection) -> Batch:
    if wanted.within is not None and not document.date:
        raise PseudoalignError(f"--within needs a date, and the document {document.id!r} has none.")
    model, days = source.embedder.model, np.array([document.day])
    collection = source.embedder.collection(document.lang, [document], days)
    embedded = model.embedding.documents(document.lang, collection)
    if not embedded.vectors.any():
        _log.warning("The document %r has no known word.", document.id)
    filter = replace(wanted.around(filter_for(source, document.lang, wanted), document.day), exclude=document.key)
    return Batch([document], Queries(document.lang, embedded, days), filter)


def _text_batches(
    source: CandidateSource, texts: Mapping[str, str], lang: str | None, wanted: Selection
) -> Iterator[Batch]:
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
            yield Batch(own, Queries(each, embedded, counts), filter_for(source, each, wanted))


def _hits(source: CandidateSource, batch: Batch, k: int, explained: bool) -> Iterator[Hit]:
    for ranked in rank(source, batch.queries, batch.filter, k):
        for place, number, lang, id, score, day, title in zip(*ranked, strict=True):
            query = batch.documents[place]
            why = explain(source.embedder.model, query, find_document(source, id, lang)) if explained else None
            yield Hit(query.id, number, lang, id, score, date_of(day), title, why)
