"""The workspace on disk: reading its last commit, and replacing that in one step."""

import errno
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from pseudoalign_types import PseudoalignError

from .commit import FORMAT, Commit
from .damage import Damage, DamageError, find_damage
from .files import NEXT, replace_durably, sync_folder
from .review import Review
from .review_file import REVIEW_FILES, ReviewFile
from .snapshot import Snapshot
from .transaction import Transaction, new_name

_log = logging.getLogger(__name__)

_COMMIT, _LOCK, _DATA = "pseudoalign.json", "pseudoalign.lock", "data"
_NEXT_COMMIT = _COMMIT + NEXT
# A folder that holds only these is as good as empty.
_LITTER = {".DS_Store", ".gitignore", ".gitkeep", "Thumbs.db", "desktop.ini", "lost+found"}
_LITTER |= {_NEXT_COMMIT, _LOCK, *REVIEW_FILES}
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


type Rebuild = Callable[[Path, dict[str, Any], "Store"], None]
"""Given the data folder and the commit of a workspace in an older format, fills a new store with all that it holds."""


class _Opened(NamedTuple):
    commit: bytes
    review: bytes | None
    snapshot: Snapshot


class Store:
    def __init__(self, path: Path, rebuild: Rebuild | None = None) -> None:
        self.path, self._rebuild = path, rebuild
        self._root = path.absolute()  # A later change of working directory must not move the workspace.
        self._data = self._root / _DATA
        self.review_file = ReviewFile(self._root)
        self._last: _Opened | None = None

    def snapshot(self) -> Snapshot:
        """The last committed state with the last review: the same object until either changes. It takes no lock."""
        while True:
            # In this order, since the review is tidied after a commit.
            reviewed, saved, last = self.review_file.read(), self._read_commit(), self._last
            if last and last.commit == saved:
                if last.review == reviewed:
                    return last.snapshot
                snapshot = last.snapshot.with_review(self.review_file.parse(reviewed))
            elif self._fields(saved)["format"] < FORMAT:
                self._upgrade()
                continue
            else:
                try:
                    said, earlier = self.review_file.parse(reviewed), last.snapshot if last else None
                    snapshot = Snapshot(self._data, self._parse(saved), said, earlier)
                except (FileNotFoundError, DamageError) as error:
                    if isinstance(error, DamageError) and reviewed is not None:
                        raise
                    if found := self.damage():  # If not, a writer has just moved on and cleared up.
                        raise DamageError(*found) from None
                    continue
            self._last = _Opened(saved, reviewed, snapshot)
            return snapshot

    def damage(self) -> list[Damage]:
        """Reads every file of the last commit, and the review, and compares each with its checksum."""
        while True:
            saved = self._read_commit()
            if self._fields(saved)["format"] < FORMAT:
                return []  # It has no checksums.
            commit = self._parse(saved)
            with suppress(FileNotFoundError):
                found = [*find_damage(self._data, commit, commit.seals), *self.review_file.damage()]
                if not found or self._read_commit() == saved:
                    return found

    def revise(self, change: Callable[[Snapshot, Review], Review]) -> Review:
        """Replace the review by what `change` makes of it. That is on disk on return, and waits for no transaction."""
        self.snapshot()  # Refuses a folder that is not ours before a lock file is put in it.
        with self.review_file.locked(), self._explaining_full_disk():
            snapshot = self.snapshot()
            if (review := change(snapshot, snapshot.said)) != snapshot.said:
                self.review_file.write(review)
            return review

    @contextmanager
    def blaming_damage(self) -> Iterator[None]:
        """Large files are used unverified, so a failure that nothing explains may come from one of them."""
        try:
            yield
        except Exception as error:
            is_explained = isinstance(error, PseudoalignError | OSError)
            if not is_explained and (self._root / _COMMIT).is_file() and (found := self.damage()):
                raise DamageError(*found) from None
            raise

    def amend(self, change: Callable[[Commit], object]) -> None:
        """Change the commit without opening its files, which a damaged workspace does not allow."""
        with self._locked(), self._explaining_full_disk():
            change(commit := self._parse(self._read_commit()))
            commit.prune()
            self._replace_commit(commit)

    @contextmanager
    def transaction(self, *, create: bool = False) -> Iterator[Transaction]:
        """Be the one writer. Commits on leaving; after an exception nothing has changed.

        Waits for another writer. `create` allows a new workspace.
        """
        if not (create and self._is_vacant()):
            self.snapshot()  # Refuses a folder that is not ours before a lock file is put in it.
        had_folder = self._root.exists()
        with self._locked():
            created = create and self._is_vacant()
            try:
                with self._explaining_full_disk():
                    if created:
                        self.review_file.write(Review())
                        # From here on the folder is known to be ours, whenever the process is killed.
                        self._replace_commit(Commit())
                    transaction = Transaction(self._data, self.snapshot())
                    self._data.mkdir(exist_ok=True)
                    self._collect_garbage()
                    try:
                        yield transaction
                        commit = transaction.finish()
                    finally:
                        transaction.abort()
                    if commit.dump() != transaction.snapshot.commit.dump():
                        sync_folder(self._data)
                        self._replace_commit(commit)
            except BaseException:
                with suppress(OSError, PseudoalignError):  # The first error is the one to report.
                    self._undo(created=created, had_folder=had_folder)
                raise
            self._collect_garbage()
            if self.snapshot().said != Review():
                with suppress(OSError, PseudoalignError):  # The commit stands, and the next writer tries again.
                    self._tidy_review()

    def _is_vacant(self) -> bool:
        return not self._root.exists() or (self._root.is_dir() and all(f.name in _LITTER for f in self._root.iterdir()))

    def _read_commit(self) -> bytes:
        try:
            return (self._root / _COMMIT).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            if self._is_vacant():
                message = f"There is no workspace at {self.path}. `pseudoalign index` makes one."
            else:
                kind = "holds other files" if self._root.is_dir() else "is a file"
                message = f"{self.path} is not a workspace: it {kind}. Name a workspace, or a new or empty folder."
            raise PseudoalignError(message) from None

    def _fields(self, saved: bytes) -> dict[str, Any]:
        with self._explaining_damage():
            fields: dict[str, Any] = orjson.loads(saved)
            if fields["format"] < FORMAT and "checksum" in fields:
                raise ValueError("No older format has a checksum.")
            if fields["format"] > FORMAT:
                raise PseudoalignError(
                    f"{self.path} has format {fields['format']}, and this version of pseudoalign reads format "
                    f"{FORMAT}. Upgrade pseudoalign."
                )
        return fields

    def _parse(self, saved: bytes) -> Commit:
        with self._explaining_damage():
            return Commit.parse(self._fields(saved))

    @contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise PseudoalignError(f"{self.path / _COMMIT} is damaged. Restore the workspace from a copy.") from error

    def _upgrade(self) -> None:
        """Build the workspace anew beside the old files. Until the commit is replaced, the old state stands."""
        if self._rebuild is None or not os.access(self._root, os.W_OK):
            raise PseudoalignError(
                f"{self.path} has an older format, and cannot be upgraded here. Open a writable copy."
            )
        with self._locked(), self._explaining_full_disk():
            if (fields := self._fields(self._read_commit()))["format"] == FORMAT:
                return  # Another process got there first.
            _log.warning("Upgrading %s from format %s to %s. This happens once.", self.path, fields["format"], FORMAT)
            new = Store(self._data / new_name("upgrade"))
            try:
                self._rebuild(self._data, fields, new)
                commit = new.snapshot().commit
                for name in filter(None, {*commit.packs(), commit.lucene}):
                    (new._data / name).replace(self._data / name)
                sync_folder(self._data)
                self.review_file.write(new.snapshot().said)
                self._replace_commit(commit)
            finally:
                shutil.rmtree(new.path, ignore_errors=True)
            self._collect_garbage()
            _log.warning("Upgraded %s. Earlier versions of pseudoalign no longer open it.", self.path)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The operating system's lock, which ends with the process however that ends."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._root / _LOCK)
        seconds = 0
        while not lock.is_locked:
            self._root.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(seconds)
            except Timeout:
                _log.warning("Waiting for another command that is writing to %s.", self.path)
                seconds = -1
            except FileNotFoundError:
                if self._root.exists():  # If not, the other writer failed to make the workspace and took it away.
                    raise
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _explaining_full_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            message = f"Could not write to {self.path}: {error.strerror}. Make room, then run the command again."
            raise PseudoalignError(message) from error

    def _replace_commit(self, commit: Commit) -> None:
        replace_durably(self._root / _COMMIT, commit.dump())

    def _tidy_review(self) -> None:
        """What is about texts that are gone counts no more. This erases it, and says so."""

        def tidy(snapshot: Snapshot, said: Review) -> Review:
            kept = said.about(snapshot.shelves)
            if kept != said:
                _log.warning(
                    "Dropped %s mark(s) and %s move(s), as a document was removed or now has another text.",
                    *(f"{len(said.marks) - len(kept.marks):,}", f"{len(said.moves) - len(kept.moves):,}"),
                )
            return kept

        self.revise(tidy)

    def _collect_garbage(self) -> None:
        """Delete what the commit on disk does not name. What Windows will not let go of goes the next time."""
        commit = self.snapshot().commit
        named = {*commit.packs(), commit.lucene}
        for path in self._data.glob("*-" + "[0-9a-f]" * 16):
            if path.name not in named:
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _undo(self, *, created: bool, had_folder: bool) -> None:
        (self._root / _NEXT_COMMIT).unlink(missing_ok=True)
        if (self._root / _COMMIT).exists():
            self._collect_garbage()
        if created:
            if self._data.exists():
                self._data.rmdir()  # Fails, rightly, if the commit got through after all.
            for name in (_COMMIT, _LOCK, *REVIEW_FILES):
                (self._root / name).unlink(missing_ok=True)
            if not had_folder:
                self._root.rmdir()
