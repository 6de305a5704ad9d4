"""The inner loops are compiled by Numba on first use, and kept on disk.

A user waits for that once, so a kernel holds plain loops over arrays of fixed types. An array expression, a slice
assignment or a sort inside one adds a second or more.
"""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event
from numba.extending import register_jitable

_log = logging.getLogger("pseudoalign.compiling")

_KEPT = "Compiling the inner loops. This takes some seconds, on their first use only."
_NOT_KEPT = (
    "Compiling the inner loops. This takes some seconds, on every run, since there is no folder to keep them in: "
    "set NUMBA_CACHE_DIR to one that you can write to."
)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """A loop that Python calls. It releases the interpreter lock, and divides by zero as NumPy does."""
    return _compiled(function, fastmath=False)


def fast_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that may reorder its arithmetic, and holds no infinity or NaN."""
    return _compiled(function, fastmath=True)


def subroutine[F: Callable[..., Any]](function: F) -> F:
    """A part of kernels, which makes and returns no array. It is compiled into them, with their arithmetic."""
    return register_jitable(_nrt=False, error_model="numpy")(function)


def _compiled[F: Callable[..., Any]](function: F, *, fastmath: bool) -> F:
    options: Any = {"nogil": True, "fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    try:
        compiled.enable_caching()
        _herald.notes[compiled] = _KEPT
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
        _herald.notes[compiled] = _NOT_KEPT
    return cast(F, compiled)


class _Herald(event.Listener):
    """Says why the program has paused, once in a process. Numba compiles one function at a time."""

    def __init__(self) -> None:
        self.notes: dict[object, str] = {}
        self._said = False

    def on_start(self, event: Any) -> None:
        if not self._said and (note := self.notes.get(event.data["dispatcher"])):
            self._said = True
            _log.info(note)

    def on_end(self, event: Any) -> None:
        pass


_herald = _Herald()
event.register("numba:compile", _herald)
