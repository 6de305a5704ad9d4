"""Changes to a workspace. They go into new files, which nobody sees until the commit names them."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from xxhash import xxh3_128

from pseudoalign_types import Key, PseudoalignError, TermCounts

from .commit import Commit, ModelEntry, SegmentFiles
from .merging import needs_rewrite, plan_merges
from .packs import Array, Arrays, raw_bytes, write_pack
from .segments import Record, Segment, build_segment
from .shelves import Column, Rows, Shelf
from .snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.lucene.writer import LuceneWriter

type Embedded = tuple[Array, Array]
"""Vectors and evidence of the same rows."""

_EMBEDDED = ("vectors", "evidence")


class Transaction:
    def __init__(self, data: Path, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        """The state that the transaction began with. Rows passed to it are rows of these shelves."""
        self._data = data
        self._commit = Commit.parse(orjson.loads(snapshot.commit.dump()))
        self._deleted: dict[str, list[Array]] = {}
        self._lucene: LuceneWriter | None = None
        self._purge = False

    @property
    def lucene(self) -> "LuceneWriter":
        """The next Lucene index. It starts as hard links to the files of the last, which Lucene never alters."""
        from indexer.lucene.writer import LuceneWriter

        if self._lucene is None:
            self._commit.lucene = _new_name("lucene")
            folder = self._data / self._commit.lucene
            folder.mkdir()
            for file in self.snapshot.lucene.iterdir() if self.snapshot.lucene else ():
                try:
                    (folder / file.name).hardlink_to(file)
                except OSError:  # FAT and some network drives have no hard links.
                    _copy_durably(file, folder / file.name)
            self._lucene = LuceneWriter(folder)
        return self._lucene

    def add(self, lang: str, records: Sequence[Record], counts: TermCounts, embedded: Embedded | None) -> None:
        """Store documents that `lucene` has counted."""
        first = self._commit.next_serial
        self._commit.next_serial += len(records)
        files = self._write_segment(records, np.arange(first, self._commit.next_serial), counts, embedded)
        self._commit.segments.setdefault(lang, []).append(files)

    def delete(self, lang: str, rows: Rows) -> None:
        """Delete documents here and in Lucene."""
        shelf = self.snapshot.shelves[lang]
        for segment, places, _ in shelf.locate(rows):
            self._deleted.setdefault(segment.files.documents, []).append(places)
            self.lucene.delete(Key(lang, id) for id in segment.strings("ids", places))

    def purge(self) -> None:
        """Rewrite every file that still holds a deleted document."""
        self._purge = self.snapshot.lucene is not None

    def set_model(
        self, meta: Mapping[str, Any], arrays: Arrays, embedded: Mapping[str, Iterable[Embedded]], tables: Arrays
    ) -> str:
        """Replace the model and all vectors, and return the fingerprint. `embedded` has blocks in row order."""
        commit = self._commit
        if commit.next_serial != self.snapshot.commit.next_serial or self._deleted:
            raise RuntimeError("A transaction that changes documents cannot also set the model.")
        arrays = {name: np.asarray(array) for name, array in arrays.items()}
        commit.model = fingerprint = _fingerprint(arrays)
        file = commit.models[fingerprint].file if fingerprint in commit.models else self._write("model", arrays)
        commit.models[fingerprint] = ModelEntry(file, dict(meta))
        for lang, shelf in self.snapshot.shelves.items():
            parts = _by_segment(shelf, embedded[lang]) if lang in embedded else [None] * len(shelf.segments)
            commit.segments[lang] = [
                replace(segment.files, embedded=self._write_embedded(part))
                for segment, part in zip(shelf.segments, parts, strict=True)
            ]
        commit.tables = self._write("tables", tables) if tables else None
        commit.fitted_serial = commit.next_serial
        return fingerprint

    def keep_model(self, target: str, fingerprint: str | None) -> None:
        """Keep a model for as long as `target` is published with it. None lets go of the target."""
        if fingerprint is None:
            self._commit.published.pop(target, None)
        elif fingerprint in self._commit.models:
            self._commit.published[target] = fingerprint
        else:
            raise PseudoalignError(f"The workspace no longer holds model {fingerprint}. Run the command again.")

    def mark(self, key_a: Key, key_b: Key, right: bool | None) -> None:
        """Save the user's word on a pair. None takes it back."""
        first, second = sorted((key_a, key_b))
        self._commit.marks = [mark for mark in self._commit.marks if tuple(mark[:4]) != (*first, *second)]
        if right is not None:
            self._commit.marks.append((*first, *second, right))

    def finish(self) -> Commit:
        """Write what is left. The result names only files that are safely on disk."""
        commit = self._commit
        if self._lucene or self._purge:
            self._write_deletions()
            for lang, shelf in Snapshot(self._data, commit, self.snapshot).shelves.items():
                commit.segments[lang] = [
                    self._merge(group) if needs_rewrite(group, purge=self._purge) else group[0].files
                    for group in plan_merges(shelf.segments)
                ]
            self.lucene.commit(purge=self._purge)
            self._lucene = None
        kept = {commit.model, *commit.published.values()}
        commit.models = {fingerprint: entry for fingerprint, entry in commit.models.items() if fingerprint in kept}
        return commit

    def abort(self) -> None:
        if self._lucene:
            self._lucene.abort()

    def _write_deletions(self) -> None:
        for lang, shelf in self.snapshot.shelves.items():
            segments = self._commit.segments[lang]
            for segment in shelf.segments:
                if more := self._deleted.get(segment.files.documents):
                    places, at = np.unique(np.concatenate([segment.deleted, *more])), segments.index(segment.files)
                    if len(places) == segment.stored:
                        del segments[at]
                    else:
                        segments[at] = replace(segment.files, deleted=self._write("deleted", {"places": places}))
            if not segments:
                del self._commit.segments[lang]

    def _merge(self, group: Sequence[Segment]) -> SegmentFiles:
        shelf = Shelf(group[0].lang, group)
        embedded = (Column(shelf, "vectors")[:], Column(shelf, "evidence")[:]) if shelf.aligned else None
        return self._write_segment(list(map(Record.of, shelf.documents())), shelf.serials, shelf.counts(), embedded)

    def _write_segment(
        self, records: Sequence[Record], serials: Array, counts: TermCounts, embedded: Embedded | None
    ) -> SegmentFiles:
        documents = self._write("documents", build_segment(records, serials, counts))
        return SegmentFiles(documents, embedded=self._write_embedded(embedded))

    def _write_embedded(self, embedded: Embedded | None) -> str | None:
        return self._write("vectors", dict(zip(_EMBEDDED, embedded, strict=True))) if embedded else None

    def _write(self, kind: str, arrays: Arrays) -> str:
        name = _new_name(kind)
        write_pack(self._data / name, arrays)
        return name


def _new_name(kind: str) -> str:
    return f"{kind}-{os.urandom(8).hex()}"


def _copy_durably(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    with target.open("r+b") as file:
        os.fsync(file.fileno())


def _fingerprint(arrays: Arrays) -> str:
    digest = xxh3_128()
    for name, array in sorted(arrays.items()):
        digest.update(orjson.dumps([name, array.dtype.descr, array.shape]))
        digest.update(raw_bytes(array))
    return digest.hexdigest()[:16]


def _by_segment(shelf: Shelf, blocks: Iterable[Embedded]) -> Iterator[Embedded]:
    """Recut blocks of any size into one for each segment, with zeros at the places of deleted documents."""
    blocks = iter(blocks)
    rest: Sequence[Array] = ()
    for segment in shelf.segments:
        whole: list[Array] = []
        places = segment.live
        while len(places):
            if not rest or not len(rest[0]):
                rest = tuple(next(blocks, ()))
            if not rest:
                raise ValueError(f"There are fewer vectors than the {len(shelf)} documents in {shelf.lang}.")
            whole = whole or [np.zeros((segment.stored, *part.shape[1:]), part.dtype) for part in rest]
            size = min(len(places), len(rest[0]))
            for target, part in zip(whole, rest, strict=True):
                target[places[:size]] = part[:size]
            places, rest = places[size:], [part[size:] for part in rest]
        yield whole[0], whole[1]
    if len(rest[0]) or any(len(vectors) for vectors, _ in blocks):
        raise ValueError(f"There are more vectors than the {len(shelf)} documents in {shelf.lang}.")
