"""Notes on stderr, and progress bars there if it is a terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from pseudoalign_types import Progress, no_progress


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A bar that is showing makes way, or the note would run on from its end.
        bars = sys.modules.get("tqdm")
        with bars.tqdm.external_write_mode(sys.stderr) if bars else nullcontext():
            click.echo(record.getMessage(), err=True)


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
