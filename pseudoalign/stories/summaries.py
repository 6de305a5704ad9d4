"""What is said of its story beside each document, for those who read documents one by one."""

from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot

from .listing import Story, list_stories
from .table import STORIES, saved_stories
from .wanted import Wanted


class StoriesOfDocuments:
    def __init__(self, snapshot: Snapshot) -> None:
        listed = list_stories(snapshot, Wanted()) if STORIES in snapshot.tables else []
        table = saved_stories(snapshot)
        self._stories = {story.story: story for story in listed}
        self._ids = {lang: table.of(shelf).stories for lang, shelf in snapshot.shelves.items()}

    def of(self, shelf: Shelf, rows: slice) -> list[Story | None]:
        return list(map(self._stories.get, self._ids[shelf.lang][rows].tolist()))
