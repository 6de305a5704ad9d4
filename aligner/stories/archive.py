"""The documents of all languages under one numbering, read only as far as they are asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Bools, Floats, Ints
from aligner.documents.profiles import Profiles


class Table(Protocol):
    """An array, or what reads like one."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Ints | slice, /) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Archive:
    """A document's *number* is its row, counted on through the languages in the order of the model."""

    vector_tables: Sequence[Table]
    profile_tables: Sequence[Table]
    days: Ints
    late: Bools
    """Which documents came after the model."""
    topic_dimensions: int

    @cached_property
    def starts(self) -> Ints:
        """The first number of each language, then the number of documents."""
        return np.cumsum([0, *map(len, self.vector_tables)])

    def languages(self, numbers: Ints) -> Ints:
        return np.searchsorted(self.starts, numbers, side="right") - 1

    def by_language(self, numbers: Ints) -> list[Ints]:
        """Of rising numbers."""
        return np.split(numbers, np.searchsorted(numbers, self.starts[1:-1]))

    def vectors(self, numbers: Ints) -> Floats:
        """Of some rising numbers, without the topic block: a shared topic does not make a story."""
        return self._read(numbers, lambda lang, rows: self.vector_tables[lang][rows][:, self.topic_dimensions :])

    def profiles(self, numbers: Ints) -> Profiles:
        """Of some rising numbers."""
        return self._read(numbers, lambda lang, rows: self.profile_tables[lang][rows])

    def _read(self, numbers: Ints, read: Callable[[int, Ints | slice], NDArray[Any]]) -> NDArray[Any]:
        parts = []
        for lang, some in enumerate(self.by_language(numbers)):
            if len(rows := some - self.starts[lang]):
                # A run of rows needs no copy.
                parts.append(read(lang, slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
