"""Moving a document out of its story, or into another. `stories/table.py` lays the moves over what was found."""

from dataclasses import replace

from indexer.reading.languages import fold_language
from pseudoalign.store.folder import Store
from pseudoalign.store.review import Placement, Review
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.stories.listing import find_document, list_stories
from pseudoalign.stories.table import BEGUN_BY_USER, require_stories
from pseudoalign.stories.wanted import Wanted
from pseudoalign_types import Key, PseudoalignError


def move(store: Store, key: Key, story: int | None) -> int:
    """Into `story`, or with None out into a story of its own. Returns the id of the story that it is now in."""
    key = Key(fold_language(key.lang), key.id)

    def change(snapshot: Snapshot, review: Review) -> Review:
        origin, stories, begun = snapshot.origin(key), require_stories(snapshot), review.stories_begun
        if story is not None:
            target = stories.current_id(story)
        elif (target := snapshot.moves.get(key, 0)) <= BEGUN_BY_USER or _shared(snapshot, target):
            begun += 1
            target = BEGUN_BY_USER + begun
        return replace(review, moves={**review.moves, key: Placement(target, origin)}, stories_begun=begun)

    return store.revise(change).moves[key].story


def take_back(store: Store, key: Key) -> None:
    """The document is again where `align` or `index` put it."""
    key = Key(fold_language(key.lang), key.id)

    def change(snapshot: Snapshot, review: Review) -> Review:
        snapshot.origin(key)
        return replace(review, moves={moved: to for moved, to in review.moves.items() if moved != key})

    store.revise(change)


def move_named(store: Store, document: str | tuple[str, str], lang: str | None, to: int | str) -> int:
    """As `Workspace.move` takes it."""
    snapshot = store.snapshot()
    lang, row = find_document(snapshot, document if lang is None or isinstance(document, tuple) else (lang, document))
    key = Key(lang, snapshot.shelves[lang].ids([row])[0])
    if to == "back":
        take_back(store, key)
        return list_stories(store.snapshot(), Wanted(like=key))[0].story
    if isinstance(to, str) and to != "out":
        raise PseudoalignError(f"A document goes to a story's id, or `out`, or `back`, and not to {to!r}.")
    return move(store, key, None if isinstance(to, str) else to)


def _shared(snapshot: Snapshot, story: int) -> bool:
    return list(snapshot.moves.values()).count(story) > 1
