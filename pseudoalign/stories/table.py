"""The story of each document, as it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.hashes import look_up
from aligner.lasting_ids import NO_ID
from aligner.saving import from_arrays
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot

STORIES, JUDGE, STANDING, KEY_WORDS = "stories", "story-judge", "story-standing", "story-words"
"""The names of the tables."""


class Memberships(NamedTuple):
    """Of one language's documents."""

    serials: Ints
    stories: Ints
    confidence: Floats


@dataclass(frozen=True)
class StoryTable:
    by_language: Mapping[str, Memberships]
    """Documents that were removed since it was saved still stand here."""
    merged: Ints
    """(m, 2): an id that is no longer in use, and the one that it leads to."""
    next_id: int

    def of(self, shelf: Shelf) -> Memberships:
        """For each row of the shelf. A document that the table lacks has `NO_ID`."""
        saved = self.by_language.get(shelf.lang, _NOBODY)
        if np.array_equal(saved.serials, shelf.serials):
            return saved
        places = self.places(shelf)
        return Memberships(
            shelf.serials, np.append(saved.stories, NO_ID)[places], np.append(saved.confidence, np.float32(0))[places]
        )

    def places(self, shelf: Shelf) -> Ints:
        """Where each row of the shelf stands in its language's arrays, or -1."""
        return look_up(self.by_language.get(shelf.lang, _NOBODY).serials, shelf.serials)

    def current_id(self, story: int) -> int:
        return int(next(iter(self.merged[self.merged[:, 0] == story, 1]), story))

    def with_merges(self, merges: Ints) -> Ints:
        """`merged` after more of them, whose first column rises."""
        places = look_up(merges[:, 0], self.merged[:, 1])
        targets = np.where(places < 0, self.merged[:, 1], np.append(merges[:, 1], NO_ID)[places])
        return np.vstack([np.column_stack([self.merged[:, 0], targets]), merges])


_NOBODY = Memberships(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))


def saved_stories(snapshot: Snapshot) -> StoryTable:
    """Before any `align` it is empty."""
    if STORIES not in snapshot.tables:
        return StoryTable({}, np.zeros((0, 2), np.int64), 1)
    return from_arrays(StoryTable, snapshot.verified([snapshot.commit.tables[STORIES]]).tables[STORIES])
