"""The two calls that write: a mark on a pair, and a move between stories."""

from pseudoalign.review import marks, moves
from pseudoalign.stories.listing import list_stories
from pseudoalign.stories.wanted import Wanted
from pseudoalign_types import PseudoalignError

from ..cards import cards
from ..guard import Conflict
from ..parameters import Parameters
from ..view import Json, View


def mark(view: View, asked: Parameters) -> Json:
    a, b, right = asked.key("_a"), asked.key("_b"), asked.verdict("right")
    seen = asked.verdict("seen") if "seen" in asked.values else marks.UNCHECKED
    try:
        marks.mark(view.store, a, b, right, seen=seen, replace=asked.flag("replace"))
    except marks.ChangedMeanwhile as error:
        raise Conflict(str(error), {"code": "changed", "right": error.right}) from None
    except marks.OtherPartner as error:
        others = [key for pair in error.pairs for key in pair if key not in (a, b)]
        partners = cards(view, view.numbers(others), asked.language("reader"))
        raise Conflict(str(error), {"code": "other_partner", "partners": partners}) from None
    return {"right": right}


def move(view: View, asked: Parameters) -> Json:
    key, to = asked.key(), asked.required("story")
    if not (to in ("out", "back") or to.isdecimal()):
        raise PseudoalignError(f"story must be the id of a story, or out, or back, not {to[:40]!r}.")
    target = (asked.number("story") or 0) if to.isdecimal() else to
    before = list_stories(view.snapshot, Wanted(like=key))[0]
    return {
        "story": moves.move_named(view.store, key, None, target),
        "left": before.story if before.documents > 1 else None,
    }
