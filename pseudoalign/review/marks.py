"""Marking a pair as right or wrong."""

from collections.abc import Sequence
from dataclasses import replace as changed
from enum import Enum

import numpy as np

from indexer.reading.languages import fold_language
from pseudoalign.pairs.saved import given_pairs
from pseudoalign.store.folder import Store
from pseudoalign.store.review import KeyPair, Review, Verdict
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Key, PseudoalignError


class Unchecked(Enum):
    """The caller does not say which mark it saw."""

    UNCHECKED = "unchecked"


UNCHECKED = Unchecked.UNCHECKED


class ChangedMeanwhile(PseudoalignError):
    def __init__(self, right: bool | None) -> None:
        done = "taken back this pair's mark" if right is None else f"marked this pair {'right' if right else 'wrong'}"
        super().__init__(f"Someone has {done} in the meantime, so your mark was not saved.")
        self.right = right
        """The mark that is there now."""


class OtherPartner(PseudoalignError):
    def __init__(self, pairs: Sequence[KeyPair]) -> None:
        named = "; ".join(f"{a.lang} {a.id!r} with {b.lang} {b.id!r}" for a, b in pairs)
        super().__init__(f"A document has one partner in each language, and this is known to be right: {named}.")
        self.pairs = list(pairs)
        """Marked as right, or given to `align`."""


def mark(
    store: Store,
    a: Key,
    b: Key,
    right: bool | None,
    *,
    seen: bool | Unchecked | None = UNCHECKED,
    replace: bool = False,
) -> None:
    """None takes a mark back. A mark that is there already is never an error, whatever was `seen`.

    With `replace`, the marks of other partners are taken back. Given pairs need no change: they yield to a mark.
    """
    first, second = pair = sorted_pair(*(Key(fold_language(lang), id) for lang, id in (a, b)))
    if first.lang == second.lang:
        raise PseudoalignError(f"A pair joins two languages, and both of these documents are in {first.lang}.")

    def change(snapshot: Snapshot, review: Review) -> Review:
        origins, now = list(map(snapshot.origin, pair)), snapshot.marks.get(pair)
        if now == right:
            return review
        if seen is not UNCHECKED and seen != now:
            raise ChangedMeanwhile(now)
        rivals = _rivals(snapshot, pair) if right else []
        if rivals and not replace:
            raise OtherPartner(rivals)
        marks = dict(review.marks)
        for each in (pair, *rivals):
            marks.pop(each, None)
        return changed(review, marks=marks if right is None else marks | {pair: Verdict(bool(right), *origins)})

    store.revise(change)


def sorted_pair(a: Key, b: Key) -> KeyPair:
    return min(a, b), max(a, b)


def _rivals(snapshot: Snapshot, pair: KeyPair) -> list[KeyPair]:
    """The other known pairs of these two languages that hold one of the two documents."""
    a, b = pair
    marked = [
        (x, y)
        for (x, y), right in snapshot.marks.items()
        if right and (x.lang, y.lang) == (a.lang, b.lang) and (x == a or y == b)
    ]
    shelves = [snapshot.shelves[key.lang] for key in pair]
    given = given_pairs(snapshot, a.lang, b.lang)
    holds = given == np.concatenate([shelf.find([key.id]) for shelf, key in zip(shelves, pair, strict=True)])
    if holds.all(axis=1).any():
        return marked  # The user gave this very pair, whatever else beside it.
    ids = (shelf.ids(rows) for shelf, rows in zip(shelves, given[holds.any(axis=1)].T, strict=True))
    others = ((Key(a.lang, x), Key(b.lang, y)) for x, y in zip(*ids, strict=True))
    return marked + [other for other in others if other not in snapshot.marks]
