"""The methods beside the default, by name."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from pseudoalign_types import Progress, PseudoalignError

from .anchors import fit_anchors
from .fitting import FitSpace
from .lsi import fit_lsi
from .manifold import fit_manifold
from .paper_options import AnchorOptions, LsiOptions, ManifoldOptions
from .space import Space

_METHODS: Mapping[str, tuple[Callable[..., Space], Any]] = {
    "manifold": (fit_manifold, ManifoldOptions),
    "anchors": (fit_anchors, AnchorOptions),
    "lsi": (fit_lsi, LsiOptions),
}


def other_method(name: str, options: Mapping[str, Any], progress: Progress) -> tuple[str, FitSpace] | None:
    """None for `joint`. An option that the method does not take is refused."""
    if name != "joint" and name not in _METHODS:
        raise PseudoalignError(f"There is no method {name!r}. Choose from joint, {', '.join(_METHODS)}.")
    taken = {field.name for field in fields(_METHODS[name][1])} if name in _METHODS else set()
    if foreign := sorted(options.keys() - taken):
        raise PseudoalignError(f"The {name} method has no option --{foreign[0].replace('_', '-')}.")
    if name == "joint":
        return None
    fit, settings = _METHODS[name][0], _METHODS[name][1](**options)
    return name, lambda collections, links: fit(collections, links, settings, progress)
