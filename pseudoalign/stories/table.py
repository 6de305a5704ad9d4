"""The story of each document: as it was found and saved, and with the user's moves laid over that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.hashes import look_up
from aligner.lasting_ids import NO_ID
from aligner.saving import from_arrays
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import PseudoalignError

from .layers import looked_up, overlaid

STORIES, JUDGE, STANDING, KEY_WORDS = "stories", "story-judge", "story-standing", "story-words"
"""The names of the tables that `align` saves."""
RECENT_STORIES, RECENT_STANDING = "stories-recent", "story-standing-recent"
"""The upper layers of two of them."""

BEGUN_BY_USER = 1_000_000_000
"""The ids above this are of stories that began with a move. No writer gives them out, so a move need not ask one."""


class Memberships(NamedTuple):
    """Of one language's documents."""

    serials: Ints
    stories: Ints
    confidence: Floats
    """The model's. It is 0 for a document that the user moved."""


@dataclass(frozen=True)
class StoryTable:
    by_language: Mapping[str, Memberships]
    """Documents that were removed since it was saved still stand here."""
    merged: Ints
    """(m, 2): an id that is no longer in use, and the one that it leads to."""
    next_id: int

    def of(self, shelf: Shelf) -> Memberships:
        """For each row of the shelf. A document that the table lacks has `NO_ID`."""
        saved, size = self.by_language.get(shelf.lang), len(shelf)
        if saved is not None and np.array_equal(saved.serials, shelf.serials):
            return saved
        return looked_up(saved, Memberships(shelf.serials, np.full(size, NO_ID), np.zeros(size, np.float32)))

    def after_merges(self, stories: Ints) -> Ints:
        merged = dict(self.merged[np.isin(self.merged[:, 0], stories)].tolist())
        return np.array([merged.get(story, story) for story in stories.tolist()], np.int64)

    def with_merges(self, merges: Ints) -> Ints:
        """`merged` after more of them, whose first column rises."""
        places = look_up(merges[:, 0], self.merged[:, 1])
        targets = np.where(places < 0, self.merged[:, 1], np.append(merges[:, 1], NO_ID)[places])
        return np.vstack([np.column_stack([self.merged[:, 0], targets]), merges])


def found_stories(snapshot: Snapshot) -> StoryTable:
    """Before any `align` it is empty."""
    fitted, recent = (layer(snapshot, name) for name in (STORIES, RECENT_STORIES))
    if RECENT_STORIES not in snapshot.tables:
        return fitted
    return replace(recent, by_language=overlaid(fitted.by_language, recent.by_language))


def layer(snapshot: Snapshot, name: str) -> StoryTable:
    if name not in snapshot.tables:
        return StoryTable({}, np.zeros((0, 2), np.int64), 1)
    return from_arrays(StoryTable, snapshot.verified_table(name))


def _found_memberships(snapshot: Snapshot) -> dict[str, Memberships]:
    return {lang: snapshot.derived(found_stories).of(shelf) for lang, shelf in snapshot.shelves.items()}


class Stories:
    """As the user sees them. A moved document is in the story that it was moved to, whatever was found since."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._found = snapshot, snapshot.derived(found_stories)
        self._memberships = snapshot.derived(_found_memberships)

    def of(self, shelf: Shelf) -> Memberships:
        found, (rows, targets) = self._memberships[shelf.lang], self._moved(shelf)
        if not len(rows):
            return found
        stories, confidence = found.stories.copy(), found.confidence.copy()
        stories[rows], confidence[rows] = targets, 0
        return Memberships(found.serials, stories, confidence)

    def is_moved(self, shelf: Shelf) -> Bools:
        moved = np.zeros(len(shelf), bool)
        moved[self._moved(shelf)[0]] = True
        return moved

    def _moved(self, shelf: Shelf) -> tuple[Ints, Ints]:
        """The rows that the user moved, and their stories."""
        moves = {key.id: story for key, story in self._snapshot.moves.items() if key.lang == shelf.lang}
        return shelf.find(moves), self._found.after_merges(np.array(list(moves.values()), np.int64))

    def current_id(self, story: int) -> int:
        """Where an id leads: through merges, and from a story that moves have emptied to where one of them went."""
        shelves = self._snapshot.shelves.values()
        if 0 < story < 2**63:
            merged = int(self._found.after_merges(np.array([story]))[0])
            if any(merged in self.of(shelf).stories for shelf in shelves):
                return merged
            for shelf in shelves:
                for target in self.of(shelf).stories[self._memberships[shelf.lang].stories == merged]:
                    return int(target)
        raise PseudoalignError(f"No story has the id {story}.")


def saved_stories(snapshot: Snapshot) -> Stories:
    return Stories(snapshot)


def require_stories(snapshot: Snapshot) -> Stories:
    if STORIES not in snapshot.tables or not snapshot.shelves or not snapshot.model:
        raise PseudoalignError("The workspace has no stories yet. Index documents and run `pseudoalign align`.")
    return Stories(snapshot)
