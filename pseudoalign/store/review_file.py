"""The review on disk, with a lock of its own that is held for one small write."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .damage import Damage, DamageError, describe_review
from .files import NEXT, replace_durably
from .review import Review

_REVIEW, _LOCK = "pseudoalign.review.json", "pseudoalign.review.lock"
REVIEW_FILES = (_REVIEW, _REVIEW + NEXT, _LOCK)

_POLL_SECONDS = 0.005


class ReviewFile:
    """Every workspace has one, so that its loss shows."""

    def __init__(self, root: Path) -> None:
        self.path = root / _REVIEW

    def read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def parse(self, saved: bytes | None) -> Review:
        try:
            return Review.parse(saved or b"")
        except (ValueError, TypeError, KeyError):
            raise DamageError(describe_review(self.path)) from None

    def write(self, review: Review) -> None:
        replace_durably(self.path, review.dump())

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.path.with_name(_LOCK)).acquire(poll_interval=_POLL_SECONDS):
            yield

    def damage(self) -> tuple[Damage, ...]:
        try:
            self.parse(self.read())
        except DamageError as error:
            return error.found
        return ()

    def start_afresh(self) -> Path | None:
        """If the file is damaged. Returns where what was left of it is kept."""
        with self.locked():
            if not self.damage():
                return None
            kept = self.path.with_name(f"{_REVIEW}.damaged-{os.urandom(4).hex()}")
            if (saved := self.read()) is not None:
                replace_durably(kept, saved)
            self.write(Review())
            return None if saved is None else kept
