"""The lists of pairs to review."""

from itertools import combinations

import numpy as np

from aligner.documents.matching.matches import CONFIDENT
from pseudoalign.pairs.saved import Scored, joined
from pseudoalign.pairs.table import PairTables
from pseudoalign.store.review import KeyPair, Review, Verdict
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Key

from ..cards import cards
from ..parameters import Parameters
from ..view import Json, View

LEAST_DOUBTFUL, SURE = 0.1, 0.8


def pairs(view: View, asked: Parameters) -> Json:
    show, lang = asked.choice("show", "surest", "doubtful", "marked"), asked.language("lang")
    marks, obeyed = view.snapshot.marks, asked.number("obey")
    marked = view.numbers([key for pair in reversed(list(marks)) for key in pair]).reshape(-1, 2)
    if show == "marked":
        listed = Scored(marked, np.full(len(marked), np.nan, np.float32))
    elif obeyed is None:
        listed = _listed(view, view.snapshot, show)
    else:
        oldest = tuple((pair, view.snapshot.said.marks[pair]) for pair in list(marks)[:obeyed])
        listed = view.kept(after_marks, show, oldest)
    passing = np.concatenate([np.zeros(0, bool), *view.passing(asked.selection(), asked.number("topic")).values()])
    listed = listed.where(passing[listed.pairs].all(axis=1))
    if lang is not None:
        size, rows = len(view.snapshot.shelf(lang)), listed.pairs - view.starts[lang]
        listed = listed.where(((rows >= 0) & (rows < size)).any(axis=1))
    numbers, confidence = listed.pairs[asked.page()], listed.confidence[asked.page()]
    made = cards(view, numbers.ravel(), asked.language("reader"))
    return {
        "total": len(listed.pairs),
        "marked": int(np.isin(listed.pairs @ [len(passing), 1], marked @ [len(passing), 1]).sum()),
        "pairs": [
            {"a": a, "b": b, "confidence": sure, "right": marks.get((_key(a), _key(b)))}
            for a, b, sure in zip(made[::2], made[1::2], confidence.tolist(), strict=True)
        ],
    }


def after_marks(view: View, show: str, marks: tuple[tuple[KeyPair, Verdict], ...]) -> Scored:
    """As if there were only these. So a list stands still while it is being reviewed."""
    return _listed(view, view.snapshot.with_review(Review(dict(marks))), show)


def _listed(view: View, snapshot: Snapshot, show: str) -> Scored:
    """Pairs of numbers. The surest come first but the known last, or the nearest to a toss-up first."""
    snapshot.require_model()
    tables, parts, known = PairTables(snapshot), [], [np.zeros(0, bool)]
    for a, b in combinations((lang for lang, shelf in snapshot.shelves.items() if shelf.aligned), 2):
        rows, confidence = tables.listed(a, b, CONFIDENT if show == "surest" else LEAST_DOUBTFUL)
        parts.append(Scored(rows + np.array([view.starts[a], view.starts[b]]), confidence))
        known.append(np.arange(len(rows)) < len(tables.known(a, b)))
    found = joined(*parts)
    if show == "surest":
        return found.where(np.lexsort((-found.confidence, np.concatenate(known))))
    found = found.where(found.confidence < SURE)
    return found.where(np.argsort(np.abs(found.confidence - CONFIDENT), kind="stable"))


def _key(card: Json) -> Key:
    return Key(card["lang"], card["id"])
