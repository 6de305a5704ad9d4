"""Streaming documents into a transaction in bounded memory."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aligner.documents.profiles import Embedded
from indexer.counting import OPENING, with_prominence
from indexer.lucene.postings import Counted
from indexer.lucene.terms import TermSpeller
from pseudoalign_types import Document, Key, Progress, PseudoalignError, TermCounts

from . import segments
from .packs import Array
from .segments import StoredDocument
from .shelves import Column
from .transaction import Transaction

type Embed = Callable[[str, Iterable[Document], Array, TermCounts], Embedded | None]
"""Given a language, and texts with their days and counts. None if the language is not aligned."""

# A chunk goes to Lucene in one call. Chunks gather into a batch, which becomes a segment for each of its languages.
_CHUNK_DOCUMENTS = 1024
_CHUNK_BYTES = 1 << 19
_WORTH_A_SEGMENT = 1024


@dataclass
class Tally:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    repeated: int = 0
    empty: int = 0
    first_empty: str = ""
    written: Counter[str] = field(default_factory=Counter)
    """Added or replaced, by language."""


class _Incoming(NamedTuple):
    document: Document
    record: StoredDocument
    where: str


def ingest(
    transaction: Transaction, documents: Iterable[tuple[Document, str]], embed: Embed | None, progress: Progress
) -> Tally:
    """Add or replace documents, each given with its place in the input."""
    tally = Tally()
    batches = _Batches(transaction, embed)
    speller = TermSpeller()
    done = 0
    with _seen_table() as seen:
        for chunk in _chunks(_first_sightings(documents, seen, tally)):
            changed = _replace_stored(transaction, chunk, tally)
            parts = [(speller.spell(each.document.title or ""), speller.spell(each.document.text)) for each in changed]
            terms = [f"{title} {text}" if title else text for title, text in parts]
            if "" in terms:
                tally.empty += terms.count("")
                tally.first_empty = tally.first_empty or changed[terms.index("")].where
            tally.written.update(incoming.document.lang for incoming in changed)
            batches.add(
                changed, terms, [(title, " ".join(text.split(None, OPENING)[:OPENING])) for title, text in parts]
            )
            done += len(chunk)
            progress("Indexing", done, None)
    batches.finish()
    progress("Indexing", done, done)
    return tally


@contextmanager
def _seen_table() -> Iterator[sqlite3.Connection]:
    """Where each document of this run first stood. SQLite moves it to a nameless temporary file when it grows."""
    with closing(sqlite3.connect("")) as seen:
        seen.execute("PRAGMA cache_size = -131072")
        seen.execute("PRAGMA journal_mode = OFF")
        seen.execute("CREATE TABLE seen (lang, id, digest, place, PRIMARY KEY (lang, id)) WITHOUT ROWID")
        yield seen


def _first_sightings(
    documents: Iterable[tuple[Document, str]], seen: sqlite3.Connection, tally: Tally
) -> Iterator[_Incoming]:
    """Pass over exact repeats, and refuse two different documents with one id."""
    for document, where in documents:
        try:
            record = StoredDocument.of(document)
            row = (document.lang, document.id, record.digest - 2**63, where.encode(errors="backslashreplace").decode())
            is_new = seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)", row).rowcount
        except (UnicodeEncodeError, TypeError) as error:
            raise PseudoalignError(f"{where}: this document cannot be stored: {error}.") from error
        except sqlite3.OperationalError as error:
            raise PseudoalignError(f"Could not write to the temporary folder: {error}. Set TMPDIR.") from error
        if is_new:
            yield _Incoming(document, record, where)
            continue
        digest, first = seen.execute("SELECT digest, place FROM seen WHERE lang = ? AND id = ?", row[:2]).fetchone()
        if digest != row[2]:
            raise PseudoalignError(
                f"{where}: the id {document.id!r} in {document.lang} is already that of a different document, "
                f"at {first}. Give each its own id."
            )
        tally.repeated += 1


def _chunks(documents: Iterable[_Incoming]) -> Iterator[list[_Incoming]]:
    chunk: list[_Incoming] = []
    size = 0
    for incoming in documents:
        chunk.append(incoming)
        size += incoming.record.size
        if len(chunk) >= _CHUNK_DOCUMENTS or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _replace_stored(transaction: Transaction, chunk: list[_Incoming], tally: Tally) -> list[_Incoming]:
    """Delete the stored versions that the chunk replaces, and return what of it has to be written."""
    shelves = transaction.snapshot.shelves
    stored, unchanged = np.zeros((2, len(chunk)), bool)
    for lang, numbers in _by_language(incoming.document.lang for incoming in chunk).items():
        if lang in shelves:
            rows = shelves[lang].find(chunk[number].document.id for number in numbers)
            found, rows = np.array(numbers)[rows >= 0], rows[rows >= 0]
            digests = np.array([chunk[number].record.digest for number in found], np.uint64)
            stored[found] = True
            unchanged[found] = same = Column(shelves[lang], "digests")[rows] == digests
            transaction.delete(lang, rows[~same])
    tally.added += int((~stored).sum())
    tally.replaced += int((stored & ~unchanged).sum())
    tally.unchanged += int(unchanged.sum())
    return [chunk[number] for number in np.flatnonzero(~unchanged).tolist()]


@dataclass
class _Batch:
    langs: list[str] = field(default_factory=list)
    records: list[StoredDocument] = field(default_factory=list)
    starts: list[tuple[str, str]] = field(default_factory=list)
    """The terms of each document's title and opening, joined by spaces."""
    size: int = 0


class _Batches:
    """While Lucene counts one batch, the next is being read."""

    def __init__(self, transaction: Transaction, embed: Embed | None) -> None:
        self._transaction, self._embed = transaction, embed
        self._batch = _Batch()
        self._counting: tuple[_Batch, Callable[[], Counted]] | None = None

    def add(self, chunk: list[_Incoming], terms: list[str], starts: list[tuple[str, str]]) -> None:
        if not chunk:
            return
        keys: list[Key] = [incoming.document.key for incoming in chunk]
        langs = self._batch.langs
        if len(langs) >= _WORTH_A_SEGMENT and langs[-1] != keys[-1].lang and len(set(langs)) == 1:
            self._turn_over()  # One language has ended, and can be counted while the next is read.
        self._transaction.lucene.add(zip(keys, terms, strict=True))
        batch = self._batch
        batch.langs += [key.lang for key in keys]
        batch.records += [incoming.record for incoming in chunk]
        batch.starts += starts
        batch.size += sum(incoming.record.size for incoming in chunk)
        if len(batch.records) >= segments.MOST_DOCUMENTS or batch.size >= segments.MOST_BYTES:
            self._turn_over()

    def finish(self) -> None:
        while self._batch.records or self._counting:
            self._turn_over()

    def _turn_over(self) -> None:
        counted = self._counting
        self._counting = (self._batch, self._transaction.lucene.flush()) if self._batch.records else None
        self._batch = _Batch()
        if counted:
            self._store(counted[0], counted[1]())

    def _store(self, batch: _Batch, counted: Counted) -> None:
        if counted.matrix.shape[0] != len(batch.records):
            raise RuntimeError(f"Lucene holds {counted.matrix.shape[0]} of a batch of {len(batch.records)} documents.")
        for lang, numbers in _by_language(batch.langs).items():
            own = [batch.records[number] for number in numbers]
            titles, openings = (
                (batch.starts[n][0].split() for n in numbers),
                (batch.starts[n][1].split() for n in numbers),
            )
            counts = with_prominence(*segments.own_terms(counted.matrix[numbers], counted.terms), titles, openings)
            days = np.array([record.day for record in own], np.int32)
            texts = (Document(lang, "", record.text.decode(), record.title.decode()) for record in own)
            self._transaction.add(lang, own, counts, self._embed(lang, texts, days, counts) if self._embed else None)


def _by_language(langs: Iterable[str]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, lang in enumerate(langs):
        numbers[lang].append(number)
    return numbers
