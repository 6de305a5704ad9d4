"""Changes to a workspace. They go into new files, which nobody sees until the commit names them."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from xxhash import xxh3_128

from aligner.documents.profiles import Embedded
from pseudoalign_types import Key, PseudoalignError, TermCounts

from .commit import Commit, ModelEntry, SegmentFiles
from .damage import DamageError, find_damage
from .merging import needs_rewrite, plan_merges
from .origins import inherited
from .packs import Array, Arrays, Contents, raw_bytes, write_pack
from .segments import Segment, StoredDocument, build_segment, build_vectors
from .shelves import Column, Rows, Shelf
from .snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.lucene.writer import LuceneWriter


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
        if self._lucene is None and self.snapshot.shelves and not self.snapshot.lucene:
            raise PseudoalignError("The Lucene index is missing. `pseudoalign repair` makes it again.")
        return self._lucene or self.start_lucene()

    def start_lucene(self) -> "LuceneWriter":
        from indexer.lucene.writer import LuceneWriter

        last = self.snapshot.commit
        # Lucene would take a folder that lacks its commit file for a new index.
        if found := list(find_damage(self._data, last, last.lucene_files(), thorough=False)):
            raise DamageError(*found)
        self._commit.lucene = new_name("lucene")
        folder = self._data / self._commit.lucene
        folder.mkdir()
        for file in (self._data / name for name in last.lucene_files()):
            try:
                (folder / file.name).hardlink_to(file)
            except OSError:  # FAT and some network drives have no hard links.
                _copy_durably(file, folder / file.name)
        self._lucene = LuceneWriter(folder)
        return self._lucene

    def add(self, lang: str, records: Sequence[StoredDocument], counts: TermCounts, embedded: Embedded | None) -> None:
        """Store documents that `lucene` has counted."""
        first = self._commit.next_serial
        self._commit.next_serial += len(records)
        serials, ids = np.arange(first, self._commit.next_serial), [record.id.decode() for record in records]
        origins = inherited(self.snapshot.shelves.get(lang), ids, serials, counts)
        files = self._write_segment(lang, records, serials, origins, counts, embedded)
        self._commit.segments.setdefault(lang, []).append(files)

    def delete(self, lang: str, rows: Rows) -> None:
        """Delete documents here and in Lucene."""
        shelf = self.snapshot.shelves[lang]
        for segment, places, _ in shelf.locate(rows):
            self._deleted.setdefault(segment.files.documents, []).append(places)
            self.lucene.delete(Key(lang, id) for id in segment.strings("ids", places))

    @property
    def deletes(self) -> bool:
        """Whether documents have been deleted since the last `preview`."""
        return bool(self._deleted)

    def purge(self) -> None:
        """Rewrite every file that still holds a deleted document."""
        self._purge = self.snapshot.lucene is not None

    def set_model(self, meta: Mapping[str, Any], arrays: Arrays, embedded: Mapping[str, Embedded]) -> str:
        """Replace the model and all vectors, and return the fingerprint. `embedded` has a row for each document."""
        commit = self._commit
        if commit.next_serial != self.snapshot.commit.next_serial or self._lucene:
            raise RuntimeError("A transaction that changes documents cannot also set the model.")
        commit.model = fingerprint = _fingerprint(arrays)
        self.add_model(fingerprint, meta, arrays)
        for lang, shelf in self.snapshot.shelves.items():
            parts = _by_segment(shelf, embedded[lang]) if lang in embedded else [None] * len(shelf.segments)
            commit.segments[lang] = [
                replace(segment.files, embedded=self._write_embedded(part))
                for segment, part in zip(shelf.segments, parts, strict=True)
            ]
        commit.fitted_serial = commit.next_serial
        return fingerprint

    def add_model(self, fingerprint: str, meta: Mapping[str, Any], arrays: Arrays) -> None:
        """It lasts for as long as it is the current model, or a published one."""
        models = self._commit.models
        file = models[fingerprint].file if fingerprint in models else self._write("model", arrays)
        models[fingerprint] = ModelEntry(file, dict(meta))

    def set_table(self, name: str, arrays: Arrays) -> None:
        self._commit.tables[name] = self._write(name, arrays)

    def drop_table(self, name: str) -> None:
        self._commit.tables.pop(name, None)

    def set_recipe(self, recipe: Mapping[str, Any]) -> None:
        self._commit.recipe = dict(recipe)

    def keep_model(self, target: str, fingerprint: str, *, finished: bool = True) -> None:
        """Keep each model that `target` may be serving: until a run has finished with it, more than one."""
        commit = self._commit
        if fingerprint not in commit.models:
            raise PseudoalignError(f"The workspace no longer holds model {fingerprint}. Run the command again.")
        if finished:
            commit.published[target] = fingerprint
            commit.unfinished.pop(target, None)
        elif (target, fingerprint) not in commit.served():
            commit.unfinished.setdefault(target, []).append(fingerprint)

    def finish(self) -> Commit:
        """Write what is left. The result names only files that are safely on disk."""
        commit = self._commit
        if self._lucene or self._purge:
            written = self.preview()
            for lang, shelf in written.shelves.items():
                commit.segments[lang] = [
                    self._merge(written, group) if needs_rewrite(group, purge=self._purge) else group[0].files
                    for group in plan_merges(shelf.segments)
                ]
            self.lucene.commit(purge=self._purge)
            self._lucene = None
            self._seal_lucene()
        if commit.next_serial > self.snapshot.commit.next_serial:
            commit.note_arrival(time.time())
        commit.prune()
        return commit

    def preview(self) -> Snapshot:
        """The documents as they stand after the changes so far."""
        self._write_deletions()
        return Snapshot(self._data, Commit.parse(orjson.loads(self._commit.dump())), self.snapshot.said, self.snapshot)

    def abort(self) -> None:
        if self._lucene:
            self._lucene.abort()

    def _seal_lucene(self) -> None:
        """A file that was carried over keeps its seal, so damage to it is not made official."""
        commit, last = self._commit, self.snapshot.commit
        for file in (self._data / str(commit.lucene)).iterdir():
            seal = last.seals.get(f"{last.lucene}/{file.name}") or Contents(file).seal
            commit.seals[f"{commit.lucene}/{file.name}"] = seal[0], seal[1]

    def _write_deletions(self) -> None:
        for lang, shelf in self.snapshot.shelves.items():
            segments = self._commit.segments.get(lang, [])
            for segment in shelf.segments:
                if more := self._deleted.pop(segment.files.documents, None):
                    places, at = np.unique(np.concatenate([segment.deleted, *more])), segments.index(segment.files)
                    if len(places) == segment.stored:
                        del segments[at]
                    else:
                        segments[at] = replace(segment.files, deleted=self._write("deleted", {"places": places}))
            if not segments:
                self._commit.segments.pop(lang, None)

    def _merge(self, snapshot: Snapshot, group: Sequence[Segment]) -> SegmentFiles:
        snapshot.verified(name for segment in group for name in astuple(segment.files))
        shelf = Shelf(group[0].lang, group)
        embedded = shelf.embedded() if shelf.aligned else None
        records, origins = list(map(StoredDocument.of, shelf.documents())), Column(shelf, "origins")[:]
        return self._write_segment(shelf.lang, records, shelf.serials, origins, shelf.counts(), embedded)

    def _write_segment(
        self,
        lang: str,
        records: Sequence[StoredDocument],
        serials: Array,
        origins: Array,
        counts: TermCounts,
        embedded: Embedded | None,
    ) -> SegmentFiles:
        documents = self._write("documents", build_segment(lang, records, serials, origins, counts))
        return SegmentFiles(documents, embedded=self._write_embedded(embedded))

    def _write_embedded(self, embedded: Embedded | None) -> str | None:
        return self._write("vectors", build_vectors(embedded)) if embedded else None

    def _write(self, kind: str, arrays: Arrays) -> str:
        name = new_name(kind)
        size, checksum = write_pack(self._data / name, arrays)
        self._commit.seals[name] = size, checksum
        return name


def new_name(kind: str) -> str:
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


def _by_segment(shelf: Shelf, embedded: Embedded) -> Iterator[Embedded]:
    """A part for each segment, with zeros at the places of deleted documents."""
    if len(embedded.vectors) != len(shelf):
        raise ValueError(f"There are {len(embedded.vectors)} vectors for the {len(shelf)} documents in {shelf.lang}.")
    for segment, start in zip(shelf.segments, shelf.starts.tolist(), strict=False):
        whole = Embedded(*(np.zeros((segment.stored, *part.shape[1:]), part.dtype) for part in embedded))
        for target, part in zip(whole, embedded, strict=True):
            target[segment.live] = part[start : start + len(segment)]
        yield whole
