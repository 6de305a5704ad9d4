"""The largest stories, and the articles of one."""

from collections import Counter

import numpy as np

from aligner.arrays import Bools, Ints
from pseudoalign.store.segments import date_range
from pseudoalign.store.shelves import Shelf
from pseudoalign.stories.key_words import key_words
from pseudoalign.stories.listing import members_of, rank_stories
from pseudoalign.stories.members import Members, usual_language
from pseudoalign.stories.table import require_stories
from pseudoalign.stories.wanted import Wanted

from ..cards import cards, outlet_of
from ..parameters import Parameters
from ..view import Json, View


def largest(view: View, asked: Parameters) -> Json:
    require_stories(view.snapshot)
    passing = view.passing(asked.selection(), asked.number("topic"))
    ranked = rank_stories(view.snapshot, Wanted(missing=asked.language("missing")), passing)
    listed = ranked[asked.page()]
    members = members_of(view.snapshot, listed)
    made = _described(view, members, members.column(lambda shelf: passing[shelf.lang]), asked.language("reader"))
    return {"total": len(ranked), "stories": [made[place] for place in np.searchsorted(members.ids, listed)]}


def story(view: View, asked: Parameters) -> Json:
    asked.required("story")
    id, reader = require_stories(view.snapshot).current_id(asked.number("story") or 0), asked.language("reader")
    members = members_of(view.snapshot, np.array([id]))
    [described] = _described(view, members, np.ones(len(members.rows), bool), reader)
    earliest_first = np.argsort(members.instants, kind="stable")[asked.page()]
    return described | {"articles": cards(view, _numbers(view, members)[earliest_first], reader)}


def _described(view: View, members: Members, passing: Bools, reader: str | None) -> list[Json]:
    """Each story whole, in the order of their ids: a filter must not change who had it first."""
    lang, numbers = reader or usual_language(view.snapshot), _numbers(view, members)
    in_order = np.lexsort((members.instants, members.which))
    starts = np.searchsorted(members.which[in_order], np.arange(len(members.ids)))
    central, outlets = members.central(lang), members.gather(np.arange(len(numbers)), _outlets)
    foreign = np.flatnonzero(~members.in_language(lang)[central])
    words = dict(zip(foreign.tolist(), key_words(view.snapshot, members, foreign, lang), strict=True))
    leads, firsts = cards(view, numbers[central], reader), cards(view, numbers[in_order[starts]])

    def named(some: Ints) -> list[str]:
        return list(dict.fromkeys(filter(None, map(outlets.__getitem__, some))))

    return [
        {
            "story": members.ids[place],
            "documents": len(own),
            "passing": int(passing[own].sum()),
            "langs": Counter(members.shelves[at].lang for at in np.sort(members.langs[own])),
            "outlets": named(own),
            "first": firsts[place],
            "first_outlets": named(_perhaps_first(members, own)),
            "last": date_range(members.days[own])[1],
            "lead": leads[place],
            "key_words": words.get(place, []),
        }
        for place, own in enumerate(np.split(in_order, starts)[1:])
    ]


def _perhaps_first(members: Members, in_order: Ints) -> Ints:
    """An article with no time of day may have come before all others of its day."""
    first = in_order[0]
    untimed = (members.days[in_order] == members.days[first]) & (members.clocks[in_order] == 0)
    tied: Ints = in_order[untimed | (members.instants[in_order] == members.instants[first])]
    return tied


def _numbers(view: View, members: Members) -> Ints:
    numbers: Ints = np.array([view.starts[shelf.lang] for shelf in members.shelves])[members.langs] + members.rows
    return numbers


def _outlets(shelf: Shelf, rows: Ints) -> list[str | None]:
    return list(map(outlet_of, shelf.documents(rows)))
