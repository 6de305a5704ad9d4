"""What is said of its story beside each document, for those who read documents one by one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints
from aligner.hashes import Hashes, combined
from aligner.lasting_ids import NO_ID
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot

from .members import Members, usual_language
from .table import saved_stories


class Summary(NamedTuple):
    story: int
    title: str
    documents: int
    langs: tuple[str, ...]


class StoriesOfDocuments:
    """Documents are numbered through the shelves. Only the stories that are asked for are put into words."""

    def __init__(self, snapshot: Snapshot) -> None:
        table = saved_stories(snapshot)
        self._members = members = Members(snapshot, {lang: table.of(x) for lang, x in snapshot.shelves.items()})
        self._sizes, self._central = np.bincount(members.which), members.central(usual_language(snapshot))
        self._present = members.present(np.ones(len(members.which), bool))

    def digests(self, of_documents: Hashes, of_language: Callable[[Shelf], int]) -> Hashes:
        """One for each document, which changes with its summary."""
        members, langs = self._members, np.zeros(len(self._sizes), np.uint64)
        for shelf, present in zip(members.shelves, self._present.T, strict=True):
            langs += present * np.uint64(of_language(shelf))
        digests = combined(members.ids, self._sizes, langs, of_documents[self._central])
        return np.where(members.ids == NO_ID, np.uint64(0), digests)[members.which]

    def named_after(self, numbers: Ints) -> Ints:
        """The documents whose headlines are the titles of these documents' stories."""
        return self._central[self._members.which[numbers]]

    def of(self, numbers: Ints) -> list[Summary | None]:
        """Documents that were added to an exported model have no story until an `align`."""
        members = self._members
        stories, titles = members.which[numbers], members.headlines(self.named_after(numbers))
        sizes, langs = self._sizes[stories].tolist(), members.languages(self._present[stories])
        summaries = map(Summary, members.ids[stories].tolist(), titles, sizes, langs)
        return [None if summary.story == NO_ID else summary for summary in summaries]
