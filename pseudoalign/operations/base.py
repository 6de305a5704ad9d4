from os import PathLike
from pathlib import Path

from pseudoalign.store.folder import Store
from pseudoalign_types import Progress, no_progress


class Operations:
    """What every group of `Workspace` methods works on."""

    def __init__(self, path: str | PathLike[str], *, progress: Progress = no_progress) -> None:
        self.path = Path(path)
        self._store = Store(self.path)
        self._progress = progress
