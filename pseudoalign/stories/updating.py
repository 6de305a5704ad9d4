"""Putting a workspace's documents into stories: all of them in `align`, and the new ones in `index`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints, distinct
from aligner.documents.fitting import Fit
from aligner.documents.model import Model
from aligner.documents.space import NO_PAIRS, Pairings
from aligner.lasting_ids import NO_ID, lasting_ids
from aligner.saving import as_arrays, from_arrays
from aligner.stories.archive import Archive, Table
from aligner.stories.grouping import Grouped, group, with_vectors
from aligner.stories.judge import Judge, Standing
from aligner.stories.timing import Timing
from pseudoalign.embedding import Embedder
from pseudoalign.store.packs import Array
from pseudoalign.store.shelves import Column, Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import NO_DAY

from .layers import looked_up, overlaid, still_there, where
from .table import (
    JUDGE,
    RECENT_STANDING,
    RECENT_STORIES,
    STANDING,
    STORIES,
    Memberships,
    StoryTable,
    found_stories,
    layer,
)

_EDITED_SAY = 0.5
"""A new version keeps its story's id only if no unchanged document has a claim to it."""
_MOVED_SAY = 1e-3
"""Nor may documents that the user moved away take the id from those that stayed, and from those moved in."""
_UNJUDGED = 0.5
"""The confidence of a document in a language that the model does not know."""


class _Judged(NamedTuple):
    """The `Standing` of some documents of one language."""

    serials: Ints
    background: Floats
    best: Floats


@dataclass(frozen=True)
class _Standings:
    by_language: Mapping[str, _Judged]


type _Rows = Mapping[str, Ints]
"""The documents that take part, for each language that has a shelf: first the model's, in its order."""


def fit_stories(transaction: Transaction, fitted: Fit, known: Pairings) -> None:
    """Uses up the vectors of `fitted`."""
    snapshot, model = transaction.snapshot, fitted.model
    first = model.embedding.topic_dimensions
    for lang, (rows, vectors) in fitted.unlearnt.items():
        # A space makes every pair that it learnt from look alike, rightly or not.
        own = fitted.embedded[lang]
        own.vectors[rows, first : first + vectors.shape[1]] = vectors / own.profiles["length"][rows, None].clip(1e-6)
    sizes = {lang: len(snapshot.shelves.get(lang, ())) for lang in model.languages}
    tables = [[part[:size] for part in fitted.embedded[lang]] for lang, size in sizes.items()]
    taking_part = {lang: np.arange(len(snapshot.shelves[lang])) for lang in _languages(snapshot, model)}
    archive = _archive(snapshot, model, taking_part, snapshot.commit.next_serial, tables)
    starts = dict(zip(sizes, archive.starts.tolist(), strict=False))

    def numbered(pairings: Pairings) -> Ints:
        inside = {(a, b): rows[(rows < (sizes[a], sizes[b])).all(axis=1)] for (a, b), rows in pairings.items()}
        return np.vstack([NO_PAIRS, *(rows + np.array([starts[a], starts[b]]) for (a, b), rows in inside.items())])

    given, everyone = numbered(known), np.arange(len(archive.days))
    pairs = np.vstack([given, numbered({r: each.confident() for r, each in fitted.matches.items() if each.reliable})])
    timing = Timing.fit(model.languages, model.dates, archive.days[pairs])
    learnt = sum(np.count_nonzero(rows < sizes[lang]) for lang, (rows, _) in fitted.unlearnt.items()) / len(everyone)
    judge = Judge.fit(archive, with_vectors(archive, everyone), pairs, timing, learnt)
    standing = Standing.blank(len(everyone), len(sizes))
    grouped = group(archive, judge, standing, everyone, everyone, given)
    transaction.set_table(JUDGE, as_arrays(judge))
    table = found_stories(snapshot)
    earlier = {lang: _earlier(table, snapshot, snapshot.shelves[lang]) for lang in taking_part}
    transaction.set_table(STORIES, as_arrays(_named(table, earlier, grouped, len(everyone))))
    transaction.set_table(STANDING, as_arrays(_Standings(_by_language(snapshot, model, taking_part, standing))))
    transaction.drop_table(RECENT_STORIES)
    transaction.drop_table(RECENT_STANDING)


def add_to_stories(transaction: Transaction, after: Snapshot) -> dict[str, Ints]:
    """Place the documents that the transaction has added. Returns the rows of those nearest to them, by language."""
    before = transaction.snapshot
    if JUDGE not in before.tables:
        return {}
    model, table = Embedder(before.require_model()).model, found_stories(before)
    judge = from_arrays(Judge, before.verified_table(JUDGE))
    everyone = {lang: _earlier(table, before, after.shelves[lang]) for lang in _languages(after, model)}
    rows = _concerned(after, everyone, judge.timing.reach)
    earlier = {lang: where(everyone[lang], rows[lang]) for lang in rows}
    tables = [[_table(after, rows, lang, name) for name in ("vectors", "profiles")] for lang in model.languages]
    archive = _archive(after, model, rows, before.commit.fitted_serial, tables)

    recent, judged = _standings(before, RECENT_STANDING), len(archive.days)
    standing = Standing.blank(judged, len(model.languages))
    views = _by_language(after, model, rows, standing)
    for saved in (_standings(before, STANDING), recent):
        for lang, view in views.items():
            looked_up(saved.get(lang), view)
    best = {lang: view.best.copy() for lang, view in views.items()}
    stories = np.concatenate([np.where(each.new, NO_ID, each.stories) for each in earlier.values()])[:judged]
    grouped = group(archive, judge, standing, stories, np.flatnonzero(stories == NO_ID), NO_PAIRS)

    named = _named(table, earlier, grouped, judged)
    changed = {lang: where(now, earlier[lang].differs(now)) for lang, now in named.by_language.items()}
    members = still_there(overlaid(layer(before, RECENT_STORIES).by_language, changed), after.shelves)
    transaction.set_table(RECENT_STORIES, as_arrays(replace(named, by_language=members)))
    risen = {
        lang: where(view, earlier[lang].new | (view.best != best[lang]).any(axis=1)) for lang, view in views.items()
    }
    transaction.set_table(RECENT_STANDING, as_arrays(_Standings(still_there(overlaid(recent, risen), after.shelves))))
    nearby = zip(model.languages, archive.by_language(grouped.nearby), archive.starts, strict=False)
    return {lang: rows[lang][numbers - start] for lang, numbers, start in nearby if lang in rows}


class _Earlier(NamedTuple):
    """What some documents of one language had before."""

    serials: Ints
    stories: Ints
    """For a new document, that of the version which it replaces, if any."""
    confidence: Floats
    new: Bools
    say: Floats

    def differs(self, now: Memberships) -> Bools:
        differs: Bools = self.new | (self.stories != now.stories) | (self.confidence != now.confidence)
        return differs


def _earlier(table: StoryTable, before: Snapshot, shelf: Shelf) -> _Earlier:
    serials, stories, confidence = table.of(shelf)
    stories, new, old_shelf = stories.copy(), stories == NO_ID, before.shelves.get(shelf.lang)
    if old_shelf and old_shelf is not shelf and ((replaced := old_shelf.find(shelf.ids(new))) >= 0).any():
        stories[new] = np.where(replaced >= 0, table.of(old_shelf).stories[replaced], NO_ID)
    say, moved = np.where(new, _EDITED_SAY, 1), shelf.find(key.id for key in before.moves if key.lang == shelf.lang)
    say[moved[moved >= 0]] = _MOVED_SAY
    return _Earlier(serials, stories, confidence, new, say)


def _concerned(snapshot: Snapshot, everyone: Mapping[str, _Earlier], reach: int | None) -> _Rows:
    """The new documents, those that may be their candidates, and all others of those documents' stories."""
    days = {lang: snapshot.shelves[lang].days for lang in everyone}
    new_days = distinct(np.concatenate([days[lang][each.new] for lang, each in everyone.items()]))
    if not reach or NO_DAY in new_days:
        return {lang: np.arange(len(own)) for lang, own in days.items()}
    near = np.append(new_days[:, None] + np.arange(-reach, reach + 1), NO_DAY)
    stories = np.concatenate([each.stories[np.isin(days[lang], near)] for lang, each in everyone.items()])
    return {lang: np.flatnonzero(np.isin(each.stories, stories)) for lang, each in everyone.items()}


def _languages(snapshot: Snapshot, model: Model) -> list[str]:
    return [lang for lang in dict.fromkeys([*model.languages, *snapshot.shelves]) if lang in snapshot.shelves]


@dataclass(frozen=True)
class _Part:
    """Some rows of a table, read only as they are asked for."""

    table: Table
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Ints | slice, /) -> Array:
        return self.table[rows if len(self.rows) == len(self.table) else self.rows[rows]]


def _table(snapshot: Snapshot, rows: _Rows, lang: str, name: str) -> Table:
    return _Part(Column(snapshot.shelves[lang], name), rows[lang]) if lang in rows else np.zeros(0)


def _archive(snapshot: Snapshot, model: Model, rows: _Rows, fitted: int, tables: Sequence[Sequence[Table]]) -> Archive:
    """`tables` are the vectors and the profiles of each of the model's languages. Serials from `fitted` on are late."""
    shelves, nothing = [snapshot.shelves[x] for x in model.languages if x in rows], np.zeros(0, np.int32)
    days = np.concatenate([nothing, *(shelf.days[rows[shelf.lang]] for shelf in shelves)])
    serials = np.concatenate([nothing, *(shelf.serials[rows[shelf.lang]] for shelf in shelves)])
    vectors, profiles = zip(*tables, strict=True)
    return Archive(vectors, profiles, days, serials >= fitted, model.embedding.topic_dimensions)


def _standings(snapshot: Snapshot, name: str) -> Mapping[str, _Judged]:
    return from_arrays(_Standings, snapshot.verified_table(name)).by_language if name in snapshot.tables else {}


def _by_language(snapshot: Snapshot, model: Model, rows: _Rows, standing: Standing) -> dict[str, _Judged]:
    """Views of `standing`."""
    serials = {lang: snapshot.shelves[lang].serials[rows[lang]] for lang in model.languages if lang in rows}
    bounds = np.cumsum(list(map(len, serials.values())), dtype=int)
    parts = map(_Judged, serials.values(), *(np.split(part, bounds) for part in standing))
    return dict(zip(serials, parts, strict=True))


def _named(table: StoryTable, earlier: Mapping[str, _Earlier], grouped: Grouped, judged: int) -> StoryTable:
    """Gives the groups their ids. After the `judged` documents come those of languages that the model does not know."""
    _, stories, confidence, _, say = map(np.concatenate, zip(*earlier.values(), strict=True))
    strangers = judged + np.flatnonzero(stories[judged:] == NO_ID)
    numbers = np.concatenate([grouped.numbers, strangers])
    groups = np.concatenate([grouped.groups, grouped.groups.max(initial=-1) + 1 + np.arange(len(strangers))])

    # An edited document may have left a story that has no part in this grouping, and that keeps its id.
    held = np.delete(stories, numbers)
    old = np.where(np.isin(stories[numbers], held), NO_ID, stories[numbers])
    ids, merges = lasting_ids(groups, old, table.next_id, say[numbers])
    stories[numbers], confidence[judged:] = ids[groups], _UNJUDGED
    fresh = ~np.isnan(grouped.confidence)
    confidence[grouped.numbers[fresh]] = grouped.confidence[fresh]

    serials = [each.serials for each in earlier.values()]
    bounds = np.cumsum(list(map(len, serials)))[:-1]
    members = map(Memberships, serials, np.split(stories, bounds), np.split(confidence, bounds))
    next_id = max(table.next_id, int(ids.max(initial=0)) + 1)
    return StoryTable(dict(zip(earlier, members, strict=True)), table.with_merges(merges), next_id)
