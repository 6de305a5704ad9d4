"""`repair`: making again whatever is damaged and follows from the documents."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from indexer.lucene.terms import TermSpeller
from pseudoalign_types import Progress

from .align.fitting import align
from .store.commit import GIVEN, Commit
from .store.damage import Damage, DamageError
from .store.folder import Store
from .store.review import Review
from .store.snapshot import Snapshot
from .stories.table import BEGUN_BY_USER, RECENT_STORIES, STORIES

_log = logging.getLogger(__name__)

_BLOCK = 1024


def repair(store: Store, progress: Progress) -> list[Damage]:
    found = store.damage()
    if lost := [damage for damage in found if not damage.repairable]:
        raise DamageError(*lost)
    if store.review_file.damage():
        kept = store.review_file.start_afresh()
        _log.warning("Lost your marks and moves.%s", f" What is left of their file is now {kept}." if kept else "")
    if found:
        store.amend(lambda commit: _drop(commit, {damage.file for damage in found}))
    # These go by the state, so that a repair that was interrupted can be run again.
    snapshot = store.snapshot()
    if snapshot.moves and STORIES not in snapshot.tables:
        store.revise(_without_lost_stories)
    lacks_lucene = bool(snapshot.shelves) and not snapshot.lucene
    if lacks_lucene:
        _index_again(store, progress)
    lacks_model = len(snapshot.shelves) > 1 and bool(snapshot.commit.recipe) and not snapshot.model
    if lacks_model:
        align(store, progress=progress)
    _log.info("The workspace is whole again." if found or lacks_lucene or lacks_model else "Nothing is damaged.")
    return found


def _drop(commit: Commit, files: Collection[Path]) -> None:
    names = {file.name for file in files}
    if any(file.parent.name == commit.lucene for file in files):
        commit.lucene = None
    for table in GIVEN:
        if commit.tables.get(table) in names:
            del commit.tables[table]
            _log.warning("Lost the %s that `align` remembered: give it that file again.", GIVEN[table])
    models = {model for model, entry in commit.models.items() if entry.file in names}
    for target in sorted({target for target, model in commit.served() if model in models}):
        commit.published.pop(target, None)
        commit.unfinished.pop(target, None)
        _log.warning("Lost the model of %s: run `publish` or `enrich` again.", target)
    vectors = {files.embedded for segments in commit.segments.values() for files in segments}
    if commit.model in models or names & {*vectors, *commit.tables.values()}:
        commit.model = None
        stories = STORIES, RECENT_STORIES  # Those that `align` finds take their ids from these.
        lasting = {*GIVEN, *(stories if names.isdisjoint(map(commit.tables.get, stories)) else ())}
        commit.tables = {table: file for table, file in commit.tables.items() if table in lasting}
        for segments in commit.segments.values():
            segments[:] = [replace(files, embedded=None) for files in segments]


def _without_lost_stories(snapshot: Snapshot, review: Review) -> Review:
    kept = {key: move for key, move in review.moves.items() if move.story > BEGUN_BY_USER}
    if lost := [f"{key.lang} {key.id!r}" for key in review.moves if key not in kept]:
        _log.warning("Lost %s move(s) with the stories' ids. Move these again: %s.", f"{len(lost):,}", ", ".join(lost))
    return replace(review, moves=kept)


def _index_again(store: Store, progress: Progress) -> None:
    with store.transaction() as transaction:
        if transaction.snapshot.lucene:
            return  # Another repair got there first.
        shelves, speller, done = transaction.snapshot.verified().shelves.values(), TermSpeller(), 0
        lucene = transaction.start_lucene()
        for shelf in shelves:
            for rows in shelf.blocks(_BLOCK):
                documents = shelf.documents(rows)
                lucene.add((document.key, speller.spell(document.content)) for document in documents)
                lucene.flush()()
                progress("Indexing", done := done + len(documents), sum(map(len, shelves)))
