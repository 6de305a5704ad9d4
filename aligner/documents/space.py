"""What every alignment method takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

from numpy.typing import NDArray

from aligner.arrays import Floats, Ints
from pseudoalign_types import TermCounts

type Arrays = Mapping[str, NDArray[Any]]
"""A saved model: named arrays with no Python objects in them."""

type Links = Mapping[tuple[str, str], Ints]
"""For two languages in sorted order, their pairs of documents as an (m, 2) array of rows."""


@dataclass(frozen=True)
class Collection:
    """The documents of one language."""

    counts: TermCounts
    days: Ints

    def __len__(self) -> int:
        return len(self.days)


class Space(Protocol):
    """One vector space for several languages."""

    @property
    def languages(self) -> tuple[str, ...]: ...

    def embed(self, lang: str, collection: Collection) -> Floats:
        """A float32 unit vector for each text, or zeros if it has no known term. No text affects another's."""

    def arrays(self) -> Arrays: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...
