"""Progress bars on stderr, shown only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pseudoalign_types import Progress, no_progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar at a time. It clears itself when its step is done or the next one starts."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    shown: dict[str, Any] = {}

    def clear() -> None:
        if shown:
            shown.popitem()[1].close()

    def show(step: str, done: int, total: int | None) -> None:
        if step not in shown:
            clear()
            shown[step] = tqdm(desc=step, total=total, leave=False, unit="")
        shown[step].update(done - shown[step].n)
        if done == total:
            clear()

    try:
        yield show
    finally:
        clear()
