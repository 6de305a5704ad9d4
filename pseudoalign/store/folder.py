"""The workspace on disk: reading its last commit, and replacing that in one step."""

import errno
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from pseudoalign_types import PseudoalignError

from .commit import FORMAT, Commit
from .damage import Damage, DamageError, find_damage
from .snapshot import Snapshot
from .transaction import Transaction, new_name

_log = logging.getLogger(__name__)

_COMMIT, _NEXT_COMMIT, _LOCK, _DATA = "pseudoalign.json", "pseudoalign.json.next", "pseudoalign.lock", "data"
# A folder that holds only these is as good as empty.
_LITTER = {_NEXT_COMMIT, _LOCK, ".DS_Store", ".gitignore", ".gitkeep", "Thumbs.db", "desktop.ini", "lost+found"}
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


type Rebuild = Callable[[Path, dict[str, Any], "Store"], None]
"""Given the data folder and the commit of a workspace in an older format, fills a new store with all that it holds."""


class Store:
    def __init__(self, path: Path, rebuild: Rebuild | None = None) -> None:
        self.path, self._rebuild = path, rebuild
        self._root = path.absolute()  # A later change of working directory must not move the workspace.
        self._data = self._root / _DATA
        self._last: tuple[bytes, Snapshot] | None = None

    def snapshot(self) -> Snapshot:
        """The last committed state: the same object until there is a new commit. Only an upgrade takes the lock."""
        while True:
            saved, last = self._read_commit(), self._last
            if last and last[0] == saved:
                return last[1]
            if self._fields(saved)["format"] < FORMAT:
                self._upgrade()
                continue
            try:
                snapshot = Snapshot(self._data, self._parse(saved), last[1] if last else None)
            except FileNotFoundError:
                if found := self.damage():  # If not, a writer has just moved on and cleared up.
                    raise DamageError(*found) from None
            else:
                self._last = saved, snapshot
                return snapshot

    def damage(self) -> list[Damage]:
        """Reads every file of the last commit, and compares it with its checksum."""
        while True:
            saved = self._read_commit()
            if self._fields(saved)["format"] < FORMAT:
                return []  # It has no checksums.
            commit = self._parse(saved)
            with suppress(FileNotFoundError):
                found = list(find_damage(self._data, commit, commit.seals))
                if not found or self._read_commit() == saved:
                    return found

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
        with self._locked(None), self._explaining_full_disk():
            change(commit := self._parse(self._read_commit()))
            commit.prune()
            self._replace_commit(commit)

    @contextmanager
    def transaction(self, *, create: bool = False, wait: float | None = None) -> Iterator[Transaction]:
        """Be the one writer. Commits on leaving; after an exception nothing has changed.

        Waits for another writer, for at most `wait` seconds if that is given. `create` allows a new workspace.
        """
        if not (create and self._is_vacant()):
            self.snapshot()  # Refuses a folder that is not ours before a lock file is put in it.
        had_folder = self._root.exists()
        with self._locked(wait):
            created = create and self._is_vacant()
            try:
                with self._explaining_full_disk():
                    if created:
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
                        _sync_folder(self._data)
                        self._replace_commit(commit)
            except BaseException:
                with suppress(OSError, PseudoalignError):  # The first error is the one to report.
                    self._undo(created=created, had_folder=had_folder)
                raise
            self._collect_garbage()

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
        with self._locked(None), self._explaining_full_disk():
            if (fields := self._fields(self._read_commit()))["format"] == FORMAT:
                return  # Another process got there first.
            _log.warning("Upgrading %s from format %s to %s. This happens once.", self.path, fields["format"], FORMAT)
            new = Store(self._data / new_name("upgrade"))
            try:
                self._rebuild(self._data, fields, new)
                commit = new.snapshot().commit
                for name in filter(None, {*commit.packs(), commit.lucene}):
                    (new._data / name).replace(self._data / name)
                _sync_folder(self._data)
                self._replace_commit(commit)
            finally:
                shutil.rmtree(new.path, ignore_errors=True)
            self._collect_garbage()
            _log.warning("Upgraded %s. Earlier versions of pseudoalign no longer open it.", self.path)

    @contextmanager
    def _locked(self, wait: float | None) -> Iterator[None]:
        """The operating system's lock, which ends with the process however that ends."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._root / _LOCK)
        seconds = 0 if wait is None else wait
        while not lock.is_locked:
            self._root.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(seconds)
            except Timeout:
                if wait is not None:
                    raise PseudoalignError(f"Another command is writing to {self.path}. Try again later.") from None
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
        with (self._root / _NEXT_COMMIT).open("wb") as file:
            file.write(commit.dump())
            file.flush()
            os.fsync(file.fileno())
        (self._root / _NEXT_COMMIT).replace(self._root / _COMMIT)
        _sync_folder(self._root)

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
            for name in (_COMMIT, _LOCK):
                (self._root / name).unlink(missing_ok=True)
            if not had_folder:
                self._root.rmdir()


def _sync_folder(path: Path) -> None:
    """Make the names in a folder survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
