"""The settings of `manifold`, `anchors` and `lsi`. Light to import, so that the command line can show the defaults."""

import math
from dataclasses import dataclass, fields
from typing import Literal, TypedDict

from pseudoalign_types import PseudoalignError

DIMENSIONS = 300
MOST_DOCUMENTS = 50_000
MOST_DIMENSIONS = 3840
"""Within the 4,096 that Elasticsearch takes."""

CHOICES = {"anchor_affinities": ("all", "kept"), "seed_into": ("laplacian", "affinities")}
_RANGES = {
    "dimensions": (1, MOST_DIMENSIONS),
    "diffusion_time": (0.05, 1000),
    "neighbors": (1, 1000),
    "max_anchors": (1, MOST_DIMENSIONS),
    "max_documents": (2, math.inf),
    "density": (0, 1),
    "seed_neighbors": (0, 1000),
    "date_weight": (0, 1),
    "date_noise": (0, 100_000),
    "date_edges": (1, 1000),
}


@dataclass(frozen=True, kw_only=True)
class _Checked:
    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in CHOICES:
                if value not in CHOICES[name]:
                    raise PseudoalignError(f"{name} must be {' or '.join(CHOICES[name])}, not {value!r}.")
            elif value is not None or field.default is not None:
                low, high = _RANGES[name]
                whole = field.type in (int, int | None)
                if not isinstance(value, int if whole else int | float) or not low <= value <= high:
                    span = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
                    raise PseudoalignError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class LsiOptions(_Checked):
    dimensions: int | None = None
    """300 if not given. There are never more than known pairs."""


@dataclass(frozen=True, kw_only=True)
class AnchorOptions(_Checked):
    diffusion_time: float = 0.5
    """t in equation 1."""
    neighbors: int = 25
    anchor_affinities: Literal["all", "kept"] = "all"
    """Describe a document by its affinities to all known pairs, or by those that are edges of the graph."""
    max_anchors: int = MOST_DIMENSIONS
    """The baseline compares documents with at most this many known pairs."""
    max_documents: int = MOST_DOCUMENTS
    """The most documents of one language in the graph. The others are placed as new documents are."""


@dataclass(frozen=True, kw_only=True)
class ManifoldOptions(AnchorOptions):
    dimensions: int | None = None
    """If not given, 300, or a quarter of the graph's nodes if that is fewer."""
    density: float = 1.0
    """The power of the degrees that affinities are divided by: 1 is Laplace-Beltrami, 0 the normalised Laplacian."""
    seed_neighbors: int = 10
    """How many of the baseline's predictions each unpaired document keeps as edges into another language."""
    seed_into: Literal["laplacian", "affinities"] = "laplacian"
    """Those edges get a Laplacian of their own (figure 1), or join each language's affinities (section 3.3)."""
    date_weight: float = 0.2
    """λ of figure 1: the share of the temporal Laplacian."""
    date_noise: float | None = None
    """σ of section 3.4, in days. If not given, all documents of a day are joined."""
    date_edges: int = 50
    """How many edges each document draws under `date_noise`."""


class MethodOptions(TypedDict, total=False):
    """The fields above, as keywords. Each method takes only its own."""

    dimensions: int | None
    diffusion_time: float
    neighbors: int
    anchor_affinities: Literal["all", "kept"]
    max_anchors: int
    max_documents: int
    density: float
    seed_neighbors: int
    seed_into: Literal["laplacian", "affinities"]
    date_weight: float
    date_noise: float | None
    date_edges: int
