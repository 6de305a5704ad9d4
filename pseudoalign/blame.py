"""Damage to a workspace shows as an error that names the file, whichever method runs into it."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def blaming_damage[T: type](cls: T) -> T:
    """Runs each public method of a class that has a `_store` inside `Store.blaming_damage`."""
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_"):
            setattr(cls, name, _guarded(method))
    return cls


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def guarded(self: Any, /, *arguments: Any, **options: Any) -> Any:
        with self._store.blaming_damage():
            return method(self, *arguments, **options)

    return guarded
