"""Searching by free text or by document."""

import datetime
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from aligner.documents.profiles import Embedded
from indexer.reading.languages import fold_language
from pseudoalign.store.segments import date_of
from pseudoalign_types import Document, Filter, Key, PseudoalignError

from .by_words import rank_by_words
from .explaining import Explanation, explain, explain_words
from .filters import Selection
from .ranking import Queries, Ranked, depth_for, rank
from .sources import CandidateSource, filter_for, find_document
from .wording import Wording, parse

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
    embedded: Embedded
    filter: Filter
    wordings: list[Wording] | None = None
    """Of free texts."""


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
        *,
        all_words: bool = False,
    ) -> None:
        if sum(given is not None for given in (text, like, queries)) != 1:
            raise PseudoalignError("Give exactly one of a text, --like and --queries.")
        self._lang, self._wanted, self.k = lang, wanted, k
        self._like: str | None = None
        self._texts: dict[str, Wording] = {}
        if like is not None:
            if all_words:
                raise PseudoalignError("--all-words is for a text or --queries, not for --like.")
            self._lang, self._like = like if isinstance(like, tuple) else (lang, str(like))
        elif wanted.within is not None:
            raise PseudoalignError("--within is a window around a --like document. With text, use --since and --until.")
        else:
            named = _named_texts([(text, text)] if text is not None else queries or ())
            self._texts = {name: parse(each, all_words=all_words) for name, each in named.items()}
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
    return Batch([document], embedded, filter)


def _text_batches(
    source: CandidateSource, texts: Mapping[str, Wording], lang: str | None, wanted: Selection
) -> Iterator[Batch]:
    plain = [wording.text for wording in texts.values()]
    langs = [fold_language(lang)] * len(texts) if lang else source.embedder.languages_of(plain)
    documents = list(map(Document, langs, texts, plain))
    for each in dict.fromkeys(langs):
        own = [document for document in documents if document.lang == each]
        if not lang:
            _log.info("Read %s as %s.", "the query" if len(texts) == 1 else f"{len(own):,} of the queries", each)
        embedded = source.embedder.queries(each, [document.text for document in own])
        yield Batch(own, embedded, filter_for(source, each, wanted), [texts[document.id] for document in own])


def _hits(source: CandidateSource, batch: Batch, k: int, explained: bool) -> Iterator[Hit]:
    model = source.embedder.model
    for ranked in _ranked(source, batch, k):
        columns = ranked.queries, ranked.ranks, ranked.scores, *ranked.labels[:, ranked.documents]
        for place, number, score, lang, id, title, day in zip(*(each.tolist() for each in columns), strict=True):
            query, why = batch.documents[place], None
            if explained:
                found = find_document(source, id, lang)
                why = explain_words(model, query, [found])[0] if batch.wordings else explain(model, query, found)
            yield Hit(query.id, number, lang, id, score, date_of(day), title, why)


def _ranked(source: CandidateSource, batch: Batch, k: int) -> Iterator[Ranked]:
    lang = batch.documents[0].lang
    if batch.wordings is None:
        days = np.array([document.day for document in batch.documents])
        yield from rank(source, Queries(lang, batch.embedded, days), batch.filter, k)
        return
    for place, wording in enumerate(batch.wordings):
        if not wording.words:
            _log.warning("The query %r has no word to search for.", batch.documents[place].id[:80])
    for ranked, lost in rank_by_words(source, lang, batch.wordings, batch.embedded.vectors, batch.filter, k):
        answered = set(ranked.queries.tolist())
        for place, words in lost.items():
            name = batch.documents[place].id[:80]
            if place not in answered and len(words) == len(batch.wordings[place].words):
                _log.warning("The query %r has no known word in %s.", name, lang)
            else:
                _log.warning("Of the query %r, these words found nothing: %s.", name, ", ".join(words[:20]))
        yield ranked
