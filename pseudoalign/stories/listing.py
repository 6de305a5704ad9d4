"""`stories`: the stories that pass some filters, or their documents."""

import datetime
import logging
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Ints
from indexer.reading.languages import fold_language
from pseudoalign.search.filters import Selection, passing_rows
from pseudoalign.store.clocks import time_of
from pseudoalign.store.segments import date_of
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import NO_DAY, Filter, Key, PseudoalignError

from .key_words import key_words
from .members import Members, usual_language
from .table import require_stories, saved_stories
from .wanted import Wanted

_log = logging.getLogger(__name__)

_LAST = np.iinfo(np.int64).max


class Story(NamedTuple):
    story: int
    documents: int
    langs: tuple[str, ...]
    first: datetime.date | None
    last: datetime.date | None
    title: str
    """That of a central article or, if none is in the reader's language, key words in brackets."""


class StoryDocument(NamedTuple):
    story: int
    lang: str
    id: str
    confidence: float
    """That it belongs with the others of its story or, if it stands alone, that it has none. 1 if it was moved."""
    date: datetime.date | None
    """A `datetime` if the time of day is known."""
    title: str | None


def list_stories(snapshot: Snapshot, wanted: Wanted) -> list[Story]:
    members, passing, order = _select(snapshot, wanted)
    dated, count = passing & (members.days != NO_DAY), len(members.ids)
    first, last = np.full(count, _LAST), np.full(count, NO_DAY)
    np.minimum.at(first, members.which[dated], members.days[dated])
    np.maximum.at(last, members.which[dated], members.days[dated])
    dates = (map(date_of, days.tolist()) for days in (np.minimum(first, last), last))
    sizes = np.bincount(members.which[passing], minlength=count).tolist()
    titles = _titles(snapshot, members, wanted.lang)
    stories = list(map(Story, members.ids.tolist(), sizes, members.languages(members.present(passing)), *dates, titles))
    return [stories[place] for place in order.tolist()]


def list_documents(snapshot: Snapshot, wanted: Wanted) -> list[StoryDocument]:
    members, passing, order = _select(snapshot, wanted)
    listed = np.lexsort((members.instants, np.argsort(order)[members.which]))
    listed = listed[passing[listed]]
    moved = members.column(saved_stories(snapshot).is_moved)
    return list(
        map(
            StoryDocument,
            members.ids[members.which[listed]].tolist(),
            [members.shelves[lang].lang for lang in members.langs[listed].tolist()],
            members.gather(listed, Shelf.ids),
            np.where(moved, 1, members.confidence)[listed].tolist(),
            map(_moment, members.days[listed].tolist(), members.clocks[listed].tolist()),
            members.gather(listed, Shelf.titles),
        )
    )


def _select(snapshot: Snapshot, wanted: Wanted) -> tuple[Members, Bools, Ints]:
    """The whole stories that have a document which passes, those documents, and the stories' order."""
    table = require_stories(snapshot)
    if wanted.k is not None and wanted.k < 1:
        raise PseudoalignError(f"-k must be at least 1, not {wanted.k}.")
    snapshot.shelves_of(wanted.lang)
    asked = Selection.parse((), wanted.since, wanted.until, None, wanted.filter)
    filter = Filter((), asked.since, asked.until, asked.fields)
    passing = {lang: passing_rows(shelf, filter) for lang, shelf in snapshot.shelves.items()}
    if wanted.moved:
        passing = {lang: passing[lang] & table.is_moved(shelf) for lang, shelf in snapshot.shelves.items()}
    if filter.dated and (undated := sum(int((each.days == NO_DAY).sum()) for each in snapshot.shelves.values())):
        _log.info("The date filter leaves out %s with no date.", f"{undated:,} document{'s' * (undated > 1)}")
    if unaligned := [lang for lang, shelf in snapshot.shelves.items() if not shelf.aligned]:
        _log.warning("Each document in %s stands alone until you run `pseudoalign align`.", ", ".join(unaligned))
    largest_first = rank_stories(snapshot, wanted, passing)[: wanted.k]
    members = members_of(snapshot, largest_first)
    return members, members.column(lambda shelf: passing[shelf.lang]), np.searchsorted(members.ids, largest_first)


def members_of(snapshot: Snapshot, stories: Ints) -> Members:
    table = saved_stories(snapshot)
    return Members(snapshot, {lang: table.of(shelf) for lang, shelf in snapshot.shelves.items()}, np.sort(stories))


def rank_stories(snapshot: Snapshot, wanted: Wanted, passing: Mapping[str, Bools]) -> Ints:
    """The ids of all that `missing`, `like` and `story` allow, by how many of their documents are `passing`."""
    table = saved_stories(snapshot)
    memberships = {lang: table.of(shelf) for lang, shelf in snapshot.shelves.items()}
    ids, sizes = np.unique(np.concatenate([memberships[x].stories[passing[x]] for x in passing]), return_counts=True)
    kept = np.ones(len(ids), bool)
    if wanted.missing is not None:
        kept &= ~np.isin(ids, memberships[snapshot.shelf(fold_language(wanted.missing)).lang].stories)
    if wanted.like is not None:
        lang, row = find_document(snapshot, wanted.like, wanted.lang)
        kept &= ids == memberships[lang].stories[row]
    if wanted.story is not None:
        kept &= ids == table.current_id(wanted.story)
    largest_first: Ints = ids[kept][np.argsort(-sizes[kept], kind="stable")]
    return largest_first


def find_document(snapshot: Snapshot, like: str | Key | tuple[str, str], reader: str | None = None) -> tuple[str, int]:
    """An id that stands in several languages means the document in the reader's."""
    lang, id = like if isinstance(like, tuple) else (None, like)
    found = {shelf.lang: row for shelf in snapshot.shelves_of(lang) if (row := int(shelf.find([str(id)])[0])) >= 0}
    if reader is not None and (own := fold_language(reader)) in found:
        return own, found[own]
    if not found:
        raise PseudoalignError(f"No document has the id {id!r}.")
    if len(found) > 1:
        raise PseudoalignError(f"The id {id!r} stands in {' and '.join(found)}. Give one of them as --lang.")
    return found.popitem()


def _titles(snapshot: Snapshot, members: Members, reader: str | None) -> list[str]:
    lang = usual_language(snapshot) if reader is None else fold_language(reader)
    central = members.central(lang)
    titles = members.headlines(central)
    if reader is not None:
        foreign = np.flatnonzero(~members.in_language(lang)[central])
        for place, words in zip(foreign.tolist(), key_words(snapshot, members, foreign, lang), strict=True):
            titles[place] = f"[{', '.join(words)}]" if words else titles[place]
    return titles


def _moment(day: int, clock: int) -> datetime.date | None:
    date, time = date_of(day), time_of(clock)
    return datetime.datetime.combine(date, time) if date and time else date
