"""One document, or two side by side."""

from collections.abc import Iterator

import numpy as np
from starlette.exceptions import HTTPException

from indexer.reading.languages import fold_language
from pseudoalign.pairs.saved import best_first
from pseudoalign.review.marks import sorted_pair
from pseudoalign.search.explaining import explain_stored
from pseudoalign_types import Document, Key

from ..cards import cards
from ..parameters import Parameters
from ..passages import tied_terms
from ..view import Json, View
from .pairs import SURE, after_marks

# The pairs that the sentence aligner learns words from, each time that it is asked.
_EXAMPLES, _EXAMPLE_CHARACTERS = 100, 150_000


def document(view: View, asked: Parameters) -> Json:
    shelf, serial = view.snapshot.shelf(fold_language(asked.required("lang"))), asked.number("serial")
    if serial is None:
        numbers = view.numbers([asked.key()])
    elif (rows := shelf.find_serials(np.array([serial])))[0] >= 0:
        numbers = view.starts[shelf.lang] + rows
    else:
        raise HTTPException(404, "That document has been replaced or removed.")
    return cards(view, numbers, asked.language("reader"), whole=True)[0]


def text(view: View, asked: Parameters) -> Json:
    from ..comparison import shown_sentences

    read = view.document(asked.key())
    return {"sentences": shown_sentences(read, {}, view.glosser(asked.language("reader"), read.lang))}


def compare(view: View, asked: Parameters) -> Json:
    keys = asked.key("_a"), asked.key("_b")
    numbers, explanation = view.numbers(keys), explain_stored(view.snapshot, *keys)
    terms = {key: tied_terms(explanation.terms, side) for side, key in enumerate(keys)}
    a, b = cards(view, numbers, asked.language("reader"), marker=terms.__getitem__, whole=True)
    return {
        "a": a,
        "b": b,
        "ties": [{"a": term_a, "b": term_b, "similarity": cosine} for term_a, term_b, cosine in explanation.terms],
        "dates": explanation.date_summary(),
        "right": view.snapshot.marks.get(sorted_pair(*keys)),
    }


def sentences(view: View, asked: Parameters) -> Json:
    from ..comparison import sentence_rows

    a, b = asked.key("_a"), asked.key("_b")
    pair, ties = (view.document(a), view.document(b)), explain_stored(view.snapshot, a, b).terms
    glossers = [view.glosser(asked.language("reader"), key.lang) for key in (a, b)]
    return {"rows": sentence_rows(pair, ties, list(_examples(view, a, b)), glossers)}


def _examples(view: View, a: Key, b: Key) -> Iterator[tuple[Document, Document]]:
    """Sure pairs of the same two languages."""
    found, shelves = view.kept(after_marks, "surest", ()), [view.snapshot.shelves[key.lang] for key in (a, b)]
    numbers = best_first(found.where(found.confidence >= SURE)).pairs[:, :: 1 if a < b else -1]
    rows = numbers - np.array([view.starts[a.lang], view.starts[b.lang]])
    usable = (rows >= 0) & (rows < list(map(len, shelves))) & (numbers != view.numbers([a, b]))
    rows, room = rows[usable.all(axis=1)][:_EXAMPLES], _EXAMPLE_CHARACTERS
    for first, second in zip(shelves[0].documents(rows[:, 0]), shelves[1].documents(rows[:, 1]), strict=True):
        if (room := room - len(first.text) - len(second.text)) < 0:
            return
        yield first, second
