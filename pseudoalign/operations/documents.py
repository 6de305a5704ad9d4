"""Putting documents in, taking them out, and saying what a workspace holds."""

import datetime
import logging
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pseudoalign.store.folder import Store
from pseudoalign.store.packs import Array
from pseudoalign.store.segments import date_of
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import SavedModel, Snapshot
from pseudoalign_types import NO_DAY, Document, Key, PseudoalignError, TermCounts

from .base import Operations

if TYPE_CHECKING:
    from indexer.reading.documents import Source
    from pseudoalign.store.ingest import Embed, Tally

_log = logging.getLogger(__name__)

type FileName = str | PathLike[str]

REFIT_SHARE = 0.25
"""`info` advises a refit once this share of a language's documents came after the model: a rule of thumb."""

_BLOCK = 4096


class Indexed(NamedTuple):
    added: int
    replaced: int
    unchanged: int
    """Already in the workspace, exactly so."""
    repeated: int
    """Exact copies of a document earlier in the same input."""
    empty: int
    """Of those added or replaced, how many hold no word. They are kept, and match nothing."""


class LanguageInfo(NamedTuple):
    lang: str
    documents: int
    undated: int
    first_date: datetime.date | None
    last_date: datetime.date | None
    aligned: bool
    since_align: int
    """Documents added or replaced since the model was fitted."""


class Info(NamedTuple):
    languages: list[LanguageInfo]
    model: str | None
    """The fingerprint."""
    fit: Mapping[str, Any]
    """What `align` recorded about the model."""
    refit: list[str]
    """The reasons to run `align`. Empty if there are none."""
    published: Mapping[str, str]
    marks: int
    lucene: Path | None
    """The folder to give pyserini. Each change to the documents makes a new one."""


class Documents(Operations):
    def index(
        self, *sources: "Source | Iterable[Source]", es: str | None = None, index: str | None = None, **layout: Any
    ) -> Indexed:
        """Add or replace documents: all of them or, after an error, none. Makes the workspace if there is none.

        A source is a file, a folder, or an iterable of dicts or of `Document`. In place of sources, `index` names an
        index of the Elasticsearch cluster `es`. `layout` says how to read them: lang, id_column, text_column,
        title_column, date_column, lang_column, date_order, rename_langs and encoding.
        """
        from indexer.reading.documents import Layout, read_documents, validate_records
        from pseudoalign.store.ingest import ingest

        if bool(sources) == (index is not None) or (es is not None and index is None):
            raise PseudoalignError("Give either files to read, or an Elasticsearch index with --index and --es.")
        how = Layout(**layout)
        with self._store.transaction(create=True) as transaction:
            known = transaction.snapshot.shelves.keys()
            if index is None:
                documents = read_documents(sources, how, known_languages=known)
            else:
                documents = validate_records(
                    _elasticsearch_records(es, index, how.id_column), how, known_languages=known
                )
            tally = ingest(transaction, documents, _embedder(transaction.snapshot.model), self._progress)
        _report(tally, self._store.snapshot())
        return Indexed(tally.added, tally.replaced, tally.unchanged, tally.repeated, tally.empty)

    def remove(
        self,
        ids: str | Iterable[str | Key] | None = None,
        *,
        lang: str | None = None,
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        everything: bool = False,
        purge: bool = False,
    ) -> int:
        """Remove the documents with these ids, or those of a period, or `everything`; `lang` narrows each.

        Returns how many. If an id is unknown, or stands in two languages and `lang` is not given, none is removed.
        `purge` also erases from the disk all that was ever removed or replaced, which otherwise waits for a merge.
        """
        dated = since is not None or until is not None
        if (ids is not None) + dated + everything not in (1, 0 if purge else 1):
            raise PseudoalignError("Say what to remove in one way: by ids, by --since and --until, or with --all.")
        with self._store.transaction() as transaction:
            snapshot = transaction.snapshot
            shelves = _shelves(snapshot, lang)
            if ids is not None:
                rows = _rows_of_ids(shelves, [ids] if isinstance(ids, str | Key) else list(ids))
            elif dated:
                rows = _rows_of_period(shelves, since, until)
            else:
                rows = {shelf.lang: np.arange(len(shelf)) for shelf in shelves if everything}
            if purge:
                transaction.purge()
            for code, some in rows.items():
                transaction.delete(code, some)
            for pair in snapshot.marks:
                if any(k.lang in rows and snapshot.shelves[k.lang].find([k.id])[0] in rows[k.lang] for k in pair):
                    transaction.mark(*pair, None)
        removed = sum(map(len, rows.values()))
        _log.info("Removed %s.", _documents(removed))
        return removed

    def documents(self, *, lang: str | None = None) -> Iterator[Document]:
        """The stored documents, language by language, oldest first."""
        shelves = _shelves(self._store.snapshot(), lang)
        return (document for shelf in shelves for rows in shelf.blocks(_BLOCK) for document in shelf.documents(rows))

    def info(self) -> Info:
        """The documents of each language, the model, and whether a refit is due."""
        snapshot = self._store.snapshot()
        languages = [_describe(shelf, snapshot) for shelf in snapshot.shelves.values()]
        model = snapshot.model
        return Info(
            languages,
            model.fingerprint if model else None,
            dict(model.meta) if model else {},
            list(_reasons_to_align(languages, snapshot)),
            dict(snapshot.published),
            len(snapshot.marks),
            snapshot.lucene,
        )

    def export(self, path: FileName, *, lang: str | None = None, vectors: bool = True) -> int:
        """Write the documents to a Parquet file, with their vectors if there is a model. Returns how many."""
        from pseudoalign.store.parquet import write_parquet

        snapshot, path = self._store.snapshot(), Path(path)
        if path.suffix.lower() != ".parquet":
            raise PseudoalignError(f"{path}: export writes Parquet, so give a name that ends in .parquet.")
        if not path.parent.is_dir():
            raise PseudoalignError(f"{path}: there is no folder {path.parent}.")
        shelves = _shelves(snapshot, lang)
        model = snapshot.model.fingerprint if vectors and snapshot.model else None
        write_parquet(path, shelves, model, self._progress)
        count = sum(map(len, shelves))
        _log.info("Wrote %s to %s, %s vectors.", _documents(count), path, "with" if model else "without")
        if model and (unaligned := [shelf.lang for shelf in shelves if not shelf.aligned]):
            _log.warning("Not aligned, so their vectors are null: %s.", ", ".join(unaligned))
        return count

    def export_model(self, path: FileName) -> None:
        """Write the model alone, as a workspace with no documents: all that an `enrich` worker needs."""
        model = self._store.snapshot().model
        if model is None:
            raise PseudoalignError(f"{self.path} has no model. Run `pseudoalign align` first.")
        with Store(Path(path)).transaction(create=True) as transaction:
            if transaction.snapshot.shelves:
                raise PseudoalignError(f"{path} is a workspace with documents. Name a new folder for the model.")
            transaction.set_model(model.meta, model.arrays, {}, {})
        _log.info("Wrote model %s to %s.", model.fingerprint, path)


def _elasticsearch_records(
    es: str | None, index: str, id_column: str | None
) -> Iterator[tuple[Mapping[str, Any], str]]:
    from es_plugin_client.connection import Connection
    from es_plugin_client.existing import records

    with Connection(es) as connection:
        yield from (record.row(id_column) for record in records(connection, index))


def _embedder(saved: SavedModel | None) -> "Embed":
    if saved is None:
        return lambda lang, texts, days, counts: None
    from pseudoalign.embedding import Embedder

    embedder = Embedder(saved)

    def embed(lang: str, texts: Iterable[str], days: Array, counts: TermCounts) -> tuple[Array, Array] | None:
        return embedder.embed(lang, texts, days, counts) if lang in embedder.model.languages else None

    return embed


def _report(tally: "Tally", snapshot: Snapshot) -> None:
    totals = ", ".join(f"{len(shelf):,} {lang}" for lang, shelf in snapshot.shelves.items()) or "no documents"
    _log.info(
        "%s added, %s replaced, %s unchanged. The workspace holds %s.",
        *(f"{count:,}" for count in (tally.added, tally.replaced, tally.unchanged)),
        totals,
    )
    if tally.repeated:
        _log.info("Skipped %s that the input holds more than once.", _counted(tally.repeated, "copy", "copies"))
    if tally.empty:
        _log.warning(
            "%s, with no word to match by; kept all the same. The first: %s.",
            _counted(tally.empty, "document is empty", "documents are empty"),
            tally.first_empty,
        )
    if snapshot.model and (unaligned := [lang for lang in tally.written if not snapshot.shelves[lang].aligned]):
        _log.warning("The model does not know %s: run `pseudoalign align` to search there.", ", ".join(unaligned))


def _shelves(snapshot: Snapshot, lang: str | None) -> list[Shelf]:
    from indexer.reading.languages import fold_language

    return list(snapshot.shelves.values()) if lang is None else [snapshot.shelf(fold_language(lang))]


def _rows_of_ids(shelves: list[Shelf], wanted: list[str | Key]) -> dict[str, Array]:
    from indexer.reading.languages import fold_language

    ids = [str(item[1] if isinstance(item, tuple) else item) for item in wanted]
    langs = np.array([fold_language(item[0]) if isinstance(item, tuple) else "" for item in wanted], str)
    rows = {shelf.lang: np.where(np.isin(langs, ["", shelf.lang]), shelf.find(ids), -1) for shelf in shelves}
    matches = sum((some >= 0 for some in rows.values()), np.zeros(len(ids), int))
    if unknown := [repr(ids[number]) for number in np.flatnonzero(matches == 0)]:
        more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
        raise PseudoalignError(f"Nothing was removed, as no document has the id {', '.join(unknown[:5])}{more}.")
    for number in np.flatnonzero(matches > 1):
        where = " and ".join(lang for lang, some in rows.items() if some[number] >= 0)
        raise PseudoalignError(f"Nothing was removed, as the id {ids[number]!r} stands in {where}. Give --lang.")
    return {lang: np.unique(some[some >= 0]) for lang, some in rows.items()}


def _rows_of_period(
    shelves: list[Shelf], since: str | datetime.date | None, until: str | datetime.date | None
) -> dict[str, Array]:
    from indexer.reading.dates import parse_period

    first = datetime.date.min if since is None else parse_period(str(since))[0]
    last = datetime.date.max if until is None else parse_period(str(until))[1]
    if first > last:
        raise PseudoalignError(f"--since {since} is after --until {until}.")
    if undated := sum(int((shelf.days == NO_DAY).sum()) for shelf in shelves):
        _log.info("Keeping %s with no date.", _documents(undated))
    return {s.lang: np.flatnonzero((s.days >= first.toordinal()) & (s.days <= last.toordinal())) for s in shelves}


def _describe(shelf: Shelf, snapshot: Snapshot) -> LanguageInfo:
    days = shelf.days[shelf.days != NO_DAY]
    first, last = (date_of(int(days.min())), date_of(int(days.max()))) if len(days) else (None, None)
    fitted = int(np.searchsorted(shelf.serials, snapshot.commit.fitted_serial))
    return LanguageInfo(shelf.lang, len(shelf), len(shelf) - len(days), first, last, shelf.aligned, len(shelf) - fitted)


def _reasons_to_align(languages: list[LanguageInfo], snapshot: Snapshot) -> Iterator[str]:
    if snapshot.model is None:
        if len(languages) > 1:
            yield "there is no model yet"
        return
    for language in languages:
        share = language.since_align / language.documents
        if not language.aligned:
            yield f"{language.lang} is not aligned"
        elif share >= REFIT_SHARE:
            yield f"{share:.0%} of the documents in {language.lang} came after the model"


def _documents(count: int) -> str:
    return _counted(count, "document", "documents")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
