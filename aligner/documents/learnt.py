"""What a method gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .embedding import Embedding
from .matching.matches import Matches
from .matching.routes import Route
from .space import Pairings
from .terms.counterpart_words import CounterpartWords


@dataclass(frozen=True)
class Learnt:
    embedding: Embedding
    links: Pairings
    """The pairs that it was trained on."""
    matches: Mapping[Route, Matches] | None = None
    """Each scored by a model that did not learn from it. If None, the vectors are matched as they are."""
    counterparts: Mapping[tuple[str, str], CounterpartWords] = field(default_factory=dict)
