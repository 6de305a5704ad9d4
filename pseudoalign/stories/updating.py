"""Putting a workspace's documents into stories: all of them in `align`, and the new ones in `index`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aligner.arrays import Floats, Ints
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
from pseudoalign.store.shelves import Column
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction

from .table import JUDGE, STANDING, STORIES, Memberships, StoryTable, found_stories

_EDITED_SAY = 0.5
"""A new version keeps its story's id only if no unchanged document has a claim to it."""
_UNJUDGED = 0.5
"""The confidence of a document in a language that the model does not know."""


@dataclass(frozen=True)
class _Standings:
    by_language: Mapping[str, Standing]
    """Row by row as in the table of stories."""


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
    archive = _archive(snapshot, model, snapshot.commit.next_serial, tables)
    starts = dict(zip(sizes, archive.starts.tolist(), strict=False))

    def numbered(pairings: Pairings) -> Ints:
        inside = {(a, b): rows[(rows < (sizes[a], sizes[b])).all(axis=1)] for (a, b), rows in pairings.items()}
        return np.vstack([NO_PAIRS, *(rows + np.array([starts[a], starts[b]]) for (a, b), rows in inside.items())])

    given, everyone = numbered(known), np.arange(len(archive.days))
    pairs = np.vstack([given, numbered({r: each.confident() for r, each in fitted.matches.items() if each.reliable})])
    timing = Timing.fit(model.languages, model.dates, archive.days[pairs])
    learnt = sum(np.count_nonzero(rows < sizes[lang]) for lang, (rows, _) in fitted.unlearnt.items()) / len(everyone)
    judge = Judge.fit(archive, with_vectors(archive, everyone), pairs, timing, learnt)
    standing, table = Standing.blank(len(everyone), len(sizes)), found_stories(snapshot)
    grouped = group(archive, judge, standing, everyone, everyone, given)
    transaction.set_table(JUDGE, as_arrays(judge))
    _save(transaction, snapshot, model, table, grouped, standing)


def add_to_stories(transaction: Transaction, after: Snapshot) -> dict[str, Ints]:
    """Place the documents that the transaction has added. Returns the rows of those nearest to them, by language."""
    before = transaction.snapshot
    if JUDGE not in before.tables:
        return {}
    before.verified(before.commit.tables[name] for name in (JUDGE, STANDING))
    model, table = Embedder(before.require_model()).model, found_stories(before)
    shelves, saved = list(map(after.shelves.get, model.languages)), from_arrays(_Standings, before.tables[STANDING])
    tables: list[list[Table]] = [
        [Column(shelf, name) if shelf else np.zeros(0) for name in ("vectors", "profiles")] for shelf in shelves
    ]
    archive = _archive(after, model, before.commit.fitted_serial, tables)
    standing = Standing.blank(len(archive.days), len(shelves))
    for shelf, start in zip(shelves, archive.starts.tolist(), strict=False):
        if shelf and len(rows := np.flatnonzero((places := table.places(shelf)) >= 0)):
            for whole, part in zip(standing, saved.by_language[shelf.lang], strict=True):
                whole[start + rows] = part[places[rows]]
    stories = np.concatenate([np.zeros(0, int), *(table.of(shelf).stories for shelf in shelves if shelf)])
    judge = from_arrays(Judge, before.tables[JUDGE])
    grouped = group(archive, judge, standing, stories, np.flatnonzero(stories == NO_ID), NO_PAIRS)
    _save(transaction, after, model, table, grouped, standing)
    nearby = zip(model.languages, archive.by_language(grouped.nearby), archive.starts, strict=False)
    return {lang: numbers - start for lang, numbers, start in nearby}


def _archive(snapshot: Snapshot, model: Model, fitted_serial: int, tables: Sequence[Sequence[Table]]) -> Archive:
    """`tables` are the vectors and the profiles of each of the model's languages."""
    shelves, nothing = [snapshot.shelves[x] for x in model.languages if x in snapshot.shelves], np.zeros(0, np.int32)
    days, serials = [nothing, *(shelf.days for shelf in shelves)], [nothing, *(shelf.serials for shelf in shelves)]
    vectors, profiles = zip(*tables, strict=True)
    return Archive(
        vectors,
        profiles,
        np.concatenate(days),
        np.concatenate(serials) >= fitted_serial,
        model.embedding.topic_dimensions,
    )


def _save(
    transaction: Transaction, after: Snapshot, model: Model, table: StoryTable, grouped: Grouped, standing: Standing
) -> None:
    # The numbers of the archive go on through the languages that the model does not know.
    langs = [lang for lang in dict.fromkeys([*model.languages, *after.shelves]) if lang in after.shelves]
    bounds = np.cumsum([len(after.shelves[lang]) for lang in langs])[:-1]
    earlier = [_earlier(table, transaction.snapshot, after, lang) for lang in langs]
    stories, confidence, say = (np.concatenate(parts) for parts in zip(*earlier, strict=True))
    judged = len(standing.best)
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

    serials = [after.shelves[lang].serials for lang in langs]
    members = map(Memberships, serials, np.split(stories, bounds), np.split(confidence, bounds))
    next_id = max(table.next_id, int(ids.max(initial=0)) + 1)
    saved = StoryTable(dict(zip(langs, members, strict=True)), table.with_merges(merges), next_id)
    transaction.set_table(STORIES, as_arrays(saved))
    standings = map(Standing, *(np.split(part, bounds) for part in standing))
    transaction.set_table(STANDING, as_arrays(_Standings(dict(zip(langs, standings, strict=True)))))


def _earlier(table: StoryTable, before: Snapshot, after: Snapshot, lang: str) -> tuple[Ints, Floats, Floats]:
    """For each row of `after`: its story so far or that of the version it replaces, its confidence, and its say."""
    shelf, old_shelf = after.shelves[lang], before.shelves.get(lang)
    saved = table.of(shelf)
    stories, confidence = saved.stories.copy(), saved.confidence
    say = np.where(stories == NO_ID, _EDITED_SAY, 1)
    if old_shelf and before is not after:
        new = np.flatnonzero(stories == NO_ID)
        stories[new] = np.append(table.of(old_shelf).stories, NO_ID)[old_shelf.find(shelf.ids(new))]
    return stories, confidence, say
