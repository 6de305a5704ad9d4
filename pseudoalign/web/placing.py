"""Topics and places on the map, worked out only for the documents that are asked for, and only once."""

import numpy as np

from aligner.arrays import Bools, Ints, slices
from aligner.parallel import in_parallel
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.topic_map import NO_TOPIC, NO_TOPICS, Placed, saved_topic_map

_UNPLACED = NO_TOPIC - 1
_BLOCK = 4096


class Placing:
    def __init__(self, snapshot: Snapshot, earlier: "Placing | None" = None) -> None:
        """What an `earlier` one has placed on the same map is kept."""
        self.topic_map, self._shelves = saved_topic_map(snapshot), snapshot.shelves
        self._fit = snapshot.commit.model, snapshot.commit.tables.get("topics")
        self._placed = {lang: NO_TOPICS.place(lang, shelf) for lang, shelf in self._shelves.items()}
        for lang, shelf in self._shelves.items():
            placed = self._placed[lang]
            placed.topics[:] = _UNPLACED if shelf.aligned else NO_TOPIC
            if earlier and earlier._fit == self._fit and lang in earlier._shelves:
                before, rows = earlier._placed[lang], earlier._shelves[lang].find_serials(shelf.serials)
                kept = (rows >= 0) & (before.topics[rows] >= 0)
                placed.topics[kept], placed.positions[kept] = before.topics[rows[kept]], before.positions[rows[kept]]

    def of(self, lang: str, rows: Ints) -> Placed:
        placed, vectors = self._placed[lang], self._shelves[lang].vectors

        def place(block: Ints) -> None:
            new = block[placed.topics[block] == _UNPLACED]  # Another request may have placed some by now.
            if vectors is not None and len(new):
                topics, placed.positions[new] = self.topic_map.place(lang, vectors[new])
                placed.topics[new] = topics

        unplaced = rows[placed.topics[rows] == _UNPLACED]
        in_parallel(place, [unplaced[block] for block in slices(len(unplaced), _BLOCK)])
        return Placed(placed.topics[rows], placed.positions[rows])

    def topics(self, lang: str, mask: Bools) -> Ints:
        return self.of(lang, np.flatnonzero(mask)).topics
