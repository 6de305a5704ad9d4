"""What a method gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from aligner.arrays import Floats, Ints

from .embedding import Embedding
from .matching.matches import Matches
from .matching.routes import Route
from .space import Pairings


class Unlearnt(NamedTuple):
    """The documents that a space learnt from, each as the others alone would have placed it."""

    rows: Ints
    vectors: Floats
    """Unit rows, which stand for the dimensions after the topic block."""


@dataclass(frozen=True)
class Learnt:
    embedding: Embedding
    links: Pairings
    """The pairs that it was trained on."""
    matches: Mapping[Route, Matches] | None = None
    """Each scored by a model that did not learn from it. If None, the vectors are matched as they are."""
    unlearnt: Mapping[str, Unlearnt] = field(default_factory=dict)
