"""Changing a small file so that no crash leaves a part of it."""

import os
from pathlib import Path

NEXT = ".next"


def replace_durably(path: Path, content: bytes) -> None:
    """For one writer at a time."""
    following = path.with_name(path.name + NEXT)
    with following.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    following.replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make the names in a folder survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
