from collections.abc import Callable

type Progress = Callable[[str, int, int | None], None]
"""Told the name of a step, how much of it is done, and its total if that is known."""


def no_progress(step: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""
