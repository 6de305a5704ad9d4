"""The review: the user's marks and moves, in a small file beside the commit.

Neither file depends on when the other was written. Each entry names the origins of its documents, and counts in any
commit whose documents have those origins.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import orjson

from pseudoalign_types import Key

from .commit import checked, with_checksum
from .origins import origins_of
from .packs import Array
from .shelves import Shelf

type KeyPair = tuple[Key, Key]


class Verdict(NamedTuple):
    right: bool
    origin_a: int
    origin_b: int


class Placement(NamedTuple):
    story: int
    origin: int


@dataclass(frozen=True)
class Review:
    marks: Mapping[KeyPair, Verdict] = field(default_factory=dict)
    """The oldest first. The two keys are in sorted order."""
    moves: Mapping[Key, Placement] = field(default_factory=dict)
    stories_begun: int = 0
    """How many stories were ever begun by moving a document out."""

    @classmethod
    def parse(cls, saved: bytes) -> Self:
        """Raises ValueError, TypeError or KeyError if the file is not as it was written."""
        fields = checked(orjson.loads(saved))
        marks = {(Key(*row[:2]), Key(*row[2:4])): Verdict(*row[4:]) for row in fields["marks"]}
        return cls(marks, {Key(*row[:2]): Placement(*row[2:]) for row in fields["moves"]}, fields["stories_begun"])

    def dump(self) -> bytes:
        marks = [(*a, *b, *verdict) for (a, b), verdict in self.marks.items()]
        moves = [(*key, *placement) for key, placement in self.moves.items()]
        return orjson.dumps(with_checksum({"marks": marks, "moves": moves, "stories_begun": self.stories_begun}))

    def about(self, shelves: Mapping[str, Shelf]) -> Self:
        """Without what was said of documents that are gone, or have another text."""
        keys = [*{key for pair in self.marks for key in pair}.union(self.moves)]
        now = dict(zip(keys, origins_of(shelves, keys).tolist(), strict=True))
        return replace(
            self,
            marks={(a, b): verdict for (a, b), verdict in self.marks.items() if verdict[1:] == (now[a], now[b])},
            moves={key: placement for key, placement in self.moves.items() if placement.origin == now[key]},
        )


class MarkedRows(NamedTuple):
    rows: Array
    """(m, 2), the oldest mark first."""
    right: Array


NO_MARKS = MarkedRows(np.zeros((0, 2), np.int64), np.zeros(0, bool))


class Reviewed:
    """What a review says of the documents of one commit, worked out when it is first asked for."""

    def __init__(self, said: Review, shelves: Mapping[str, Shelf]) -> None:
        self._said, self._shelves = said, shelves

    @cached_property
    def _current(self) -> Review:
        return self._said.about(self._shelves)

    @cached_property
    def marks(self) -> Mapping[KeyPair, bool]:
        return {pair: verdict.right for pair, verdict in self._current.marks.items()}

    @cached_property
    def moves(self) -> Mapping[Key, int]:
        return {key: placement.story for key, placement in self._current.moves.items()}

    @cached_property
    def marked_rows(self) -> Mapping[tuple[str, str], MarkedRows]:
        verdicts, marked = defaultdict(list), {}
        for (a, b), verdict in self._current.marks.items():
            verdicts[a.lang, b.lang].append(verdict)
        for langs, listed in verdicts.items():
            right, *origins = np.array(listed).T
            rows = [self._shelves[lang].find_origins(side) for lang, side in zip(langs, origins, strict=True)]
            marked[langs] = MarkedRows(np.column_stack(rows), right.astype(bool))
        return marked
