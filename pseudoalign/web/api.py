"""The calls under /api. docs/web.md describes what each takes and gives."""

import numpy as np
from starlette.exceptions import HTTPException

from aligner.documents.matching.matches import CONFIDENT
from indexer.reading.languages import fold_language
from pseudoalign.pairs.listing import Pair, list_pairs
from pseudoalign.review.marks import mark
from pseudoalign.search.explaining import explain_stored
from pseudoalign.search.filters import Selection
from pseudoalign.search.queries import Search
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.folder import Store
from pseudoalign_types import Document, Key, PseudoalignError, name_value_pairs

from .parameters import Parameters
from .view import Json, View

MOST_LISTED = 500
_LEAST_DOUBTFUL = 0.1
# The pairs that the sentence aligner learns words from, each time that it is asked.
_SURE, _EXAMPLES, _EXAMPLE_CHARACTERS = 0.8, 100, 150_000


class Api:
    """Each call reads the last commit, so what other commands write shows at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._view = View(store.snapshot().verified())
        self._pairs: tuple[View, list[Pair]] | None = None

    def view(self) -> View:
        view, snapshot = self._view, self._store.snapshot()
        if view.snapshot is not snapshot:
            self._view = view = View(snapshot.verified(), view)
        return view

    def overview(self, view: View, asked: Parameters) -> Json:
        model = view.snapshot.model
        return {
            "name": self._store.path.resolve().name,
            "model": model.fingerprint if model else None,
            "languages": {
                lang: {"documents": len(shelf), "aligned": shelf.aligned}
                for lang, shelf in view.snapshot.shelves.items()
            },
            "topics": [topic._asdict() for topic in view.topic_map.topics],
            "limits": {"k": MOST_LISTED},
        }

    def map(self, view: View, asked: Parameters) -> Json:
        return view.columns

    def search(self, view: View, asked: Parameters) -> Json:
        text, like, lang = asked.text("q"), asked.text("like"), asked.text("lang")
        if (text is None) == (like is None):
            raise PseudoalignError("Give either q, a text, or like, the id of a document.")
        search = Search(text, like, None, lang, _wanted(asked), _k(asked), all_words=asked.flag("all_words"))
        hits = search.hits(EmbeddedSource(view.snapshot))
        cards = view.cards([Key(hit.lang, hit.id) for hit in hits])
        return {"hits": [card | {"score": round(hit.score, 6)} for card, hit in zip(cards, hits, strict=True)]}

    def documents(self, view: View, asked: Parameters) -> Json:
        k, newest, total = _k(asked), [], 0
        for lang, mask in view.passing(_wanted(asked), asked.number("topic")).items():
            rows, days = np.flatnonzero(mask), view.snapshot.shelves[lang].days
            total += len(rows)
            best = rows[np.argsort(-days[rows], kind="stable")[:k]]
            # Within a day, the languages take turns.
            newest += [(-int(days[row]), turn, lang, int(row)) for turn, row in enumerate(best)]
        return {"total": total, "documents": [view.card(lang, row) for _, _, lang, row in sorted(newest)[:k]]}

    def document(self, view: View, asked: Parameters) -> Json:
        shelf, serial = view.snapshot.shelf(fold_language(asked.required("lang"))), asked.number("serial")
        row = view.row(asked.key()) if serial is None else int(shelf.find_serials(np.array([serial]))[0])
        if row < 0:
            raise HTTPException(404, "That document has been replaced or removed.")
        return view.card(shelf.lang, row, whole=True)

    def pairs(self, view: View, asked: Parameters) -> Json:
        show, marks = asked.choice("show", "surest", "doubtful", "marked"), view.snapshot.marks
        listed: list[tuple[Key, Key, float | None]]
        if show == "marked":
            listed = [(a, b, None) for a, b in reversed(list(marks))]
        else:
            found = self._found_pairs(view)
            if show == "surest":
                found = sorted((p for p in found if p.confidence >= CONFIDENT), key=lambda p: (p.known, -p.confidence))
            else:
                found = sorted((p for p in found if not p.known), key=lambda p: abs(p.confidence - CONFIDENT))
            listed = [(Key(p.lang_a, p.id_a), Key(p.lang_b, p.id_b), p.confidence) for p in found]
        passing = {
            lang: set(view.snapshot.shelves[lang].ids(mask))
            for lang, mask in view.passing(_wanted(asked), asked.number("topic")).items()
        }
        kept = [row for row in listed if all(key.id in passing.get(key.lang, ()) for key in row[:2])]
        return {
            "total": len(kept),
            "pairs": [
                dict(zip("ab", view.cards([a, b]), strict=True)) | {"confidence": sure, "right": marks.get((a, b))}
                for a, b, sure in kept[: _k(asked)]
            ],
        }

    def compare(self, view: View, asked: Parameters) -> Json:
        a, b = keys = asked.key("_a"), asked.key("_b")
        cards = [view.card(key.lang, view.row(key), whole=True) for key in keys]
        explanation = explain_stored(view.snapshot, a, b)
        return {
            "a": cards[0],
            "b": cards[1],
            "ties": [{"a": term_a, "b": term_b, "similarity": cosine} for term_a, term_b, cosine in explanation.terms],
            "dates": explanation.date_summary(),
            "right": view.snapshot.marks.get((min(keys), max(keys))),
        }

    def sentences(self, view: View, asked: Parameters) -> Json:
        from .comparison import sentence_rows

        a, b = asked.key("_a"), asked.key("_b")
        pair, room = (view.document(a), view.document(b)), _EXAMPLE_CHARACTERS
        examples: list[tuple[Document, Document]] = []
        for found in self._found_pairs(view):
            ids = {found.lang_a: found.id_a, found.lang_b: found.id_b}
            if found.confidence < _SURE or ids.keys() != {a.lang, b.lang} or a.id == ids[a.lang] or b.id == ids[b.lang]:
                continue
            first, second = (view.document(Key(lang, ids[lang])) for lang in (a.lang, b.lang))
            if (room := room - len(first.text) - len(second.text)) < 0 or len(examples) == _EXAMPLES:
                break
            examples.append((first, second))
        return {"rows": sentence_rows(pair, explain_stored(view.snapshot, a, b).terms, examples)}

    def mark(self, view: View, asked: Parameters) -> Json:
        right = asked.values.get("right", "")
        if right is not None and not isinstance(right, bool):
            raise PseudoalignError("right must be true, false, or null to take a mark back.")
        mark(self._store, asked.key("_a"), asked.key("_b"), right)
        return {"right": right}

    def _found_pairs(self, view: View) -> list[Pair]:
        cached = self._pairs
        if cached is None or cached[0] is not view:
            self._pairs = cached = view, list_pairs(view.snapshot, None, Selection.parse(), _LEAST_DOUBTFUL)
        return cached[1]


def _k(asked: Parameters) -> int:
    return asked.number("k", least=1, most=MOST_LISTED) or 10


def _wanted(asked: Parameters) -> Selection:
    since, until, within, after = map(asked.text, ("since", "until", "within", "indexed_after"))
    fields = name_value_pairs(asked.texts("filter"), "FIELD=VALUE or FIELD!=VALUE")
    return Selection.parse(asked.texts("to"), since, until, within, fields, after)
