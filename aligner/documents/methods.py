"""The methods by name. Only the one in use is imported, which keeps `--help` and a cold search quick."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

from pseudoalign_types import PseudoalignError

from .paper.options import AnchorOptions, LsiOptions, ManifoldOptions


@dataclass(frozen=True)
class NoOptions:
    pass


class Method(NamedTuple):
    space: str
    """Where its `Space` is."""
    fit: str
    """Where the function is that takes a `Training`, the options and a `Progress`, and gives a `Learnt`."""
    options: type = NoOptions
    takes_more_text: bool = False
    """Whether it can learn from an encoder and from a bitext."""


_JOINT, _PAPER = "aligner.documents.joint", "aligner.documents.paper"

DEFAULT_METHOD = "joint"
METHODS = {
    "joint": Method(f"{_JOINT}.space:JointSpace", f"{_JOINT}.fit:fit_joint", takes_more_text=True),
    "manifold": Method(f"{_PAPER}.manifold_space:ManifoldSpace", f"{_PAPER}.fit:manifold", ManifoldOptions),
    "anchors": Method(f"{_PAPER}.anchors:AnchorSpace", f"{_PAPER}.fit:anchors", AnchorOptions),
    "lsi": Method(f"{_PAPER}.lsi:LsiSpace", f"{_PAPER}.fit:lsi", LsiOptions),
}


def checked_options(name: str, options: Mapping[str, object]) -> object:
    """The method's own options. One that it does not take is refused."""
    if name not in METHODS:
        raise PseudoalignError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    if foreign := sorted(options.keys() - {field.name for field in fields(METHODS[name].options)}):
        raise PseudoalignError(f"The {name} method has no option --{foreign[0].replace('_', '-')}.")
    return METHODS[name].options(**options)
