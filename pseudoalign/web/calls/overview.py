"""The workspace as a whole: its languages, topics, days and map."""

import numpy as np

from pseudoalign.search.filters import Selection
from pseudoalign.search.ranking import MOST_HITS
from pseudoalign.store.shelves import Shelf
from pseudoalign.stories.members import usual_language
from pseudoalign.stories.table import STORIES
from pseudoalign.topic_map import NO_TOPIC

from ..parameters import MOST_LISTED, Parameters
from ..passages import direction
from ..view import Json, View

_GOLDEN = (5**0.5 - 1) / 2


def overview(view: View, asked: Parameters) -> Json:
    snapshot = view.snapshot
    return {
        "name": view.store.path.resolve().name,
        "model": snapshot.model.fingerprint if snapshot.model else None,
        "languages": {
            lang: {"documents": len(shelf), "aligned": shelf.aligned, "direction": _direction(shelf)}
            for lang, shelf in snapshot.shelves.items()
        },
        "usual_language": usual_language(snapshot),
        "has_stories": STORIES in snapshot.tables and bool(snapshot.shelves),
        "topics": [topic._asdict() for topic in view.placing.topic_map.topics],
        "days": view.kept(_days, None),
        "limits": {"k": MOST_LISTED, "hits": MOST_HITS},
    }


def _direction(shelf: Shelf) -> str:
    return direction(" ".join(document.content[:200] for document in shelf.documents(slice(10))))


def versions(view: View, asked: Parameters) -> Json:
    return view.versions


def days(view: View, asked: Parameters) -> Json:
    return _days(view, asked.number("topic"))


def _days(view: View, topic: int | None) -> Json:
    columns = {}
    for lang, mask in view.passing(Selection.parse(), topic).items():
        found, counts = np.unique(view.snapshot.shelves[lang].days[mask], return_counts=True)
        columns[lang] = {"days": found, "counts": counts}
    return columns


def topic_sizes(view: View, asked: Parameters) -> Json:
    count, sizes = len(view.placing.topic_map.topics), {}
    for lang, mask in view.passing(asked.selection(), None).items():
        topics = view.placing.topics(lang, mask)
        sizes[lang] = np.bincount(topics[topics != NO_TOPIC], minlength=count)
    return sizes


def dots(view: View, asked: Parameters) -> Json:
    """A sample goes by the serials, so new documents leave it much as it was."""
    total, columns = sum(map(len, view.snapshot.shelves.values())), {}
    share = (asked.number("about", least=1) or total) / max(total, 1)
    for lang, shelf in view.snapshot.shelves.items():
        rows = np.flatnonzero(shelf.serials * _GOLDEN % 1 < share)
        topics, positions = view.placing.of(lang, rows)
        x, y = positions.T.round(4)
        arrays = {"serials": shelf.serials[rows], "days": shelf.days[rows], "topics": topics, "x": x, "y": y}
        columns[lang] = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return columns
