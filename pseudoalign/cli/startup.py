"""A quicker start for a command, by means that a library should not use in someone else's process."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec

_UNUSED = ("f2py", "testing")
"""Parts of NumPy that SciPy loads by `from numpy import *`, and never calls."""


@contextmanager
def first_imports() -> Iterator[None]:
    """Around the imports that bring in NumPy and SciPy. It does nothing in a process that has NumPy already."""
    if "numpy" in sys.modules:
        yield
        return
    gc.disable()
    try:
        _load_when_used()
        yield
    finally:
        gc.freeze()  # Modules live to the end, so no collection need go through them.
        gc.enable()


def _load_when_used() -> None:
    import numpy

    for name in _UNUSED:
        if name not in vars(numpy) and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
