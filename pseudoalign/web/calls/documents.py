"""Finding and listing documents."""

import numpy as np

from aligner.arrays import Ints
from pseudoalign.search.explaining import TermPair, explain_words
from pseudoalign.search.queries import Search
from pseudoalign.search.ranking import MOST_HITS
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.search.wording import parse
from pseudoalign_types import Document, Key, PseudoalignError

from ..cards import cards
from ..parameters import Parameters
from ..passages import tied_terms
from ..view import Json, View


def language(view: View, asked: Parameters) -> Json:
    return {"lang": _language(EmbeddedSource(view.snapshot), asked.required("q"))}


def search(view: View, asked: Parameters) -> Json:
    text, like, lang, reader = asked.text("q"), asked.text("like"), asked.language("lang"), asked.language("reader")
    if (text is None) == (like is None):
        raise PseudoalignError("Give either q, a text, or like, the id of a document.")
    wanted, page, topic = asked.selection(), asked.page(), asked.number("topic")
    if page.stop > MOST_HITS:
        raise PseudoalignError(f"A search gives only its best {MOST_HITS:,} matches. Narrow it to find others.")
    source = EmbeddedSource(view.snapshot, None if topic is None else view.passing(wanted, topic))
    hits = Search(text, like, None, lang, wanted, page.stop, all_words=asked.flag("all_words")).hits(source)[page]
    keys = [Key(hit.lang, hit.id) for hit in hits]
    if text is None or reader is None:
        made = cards(view, view.numbers(keys), reader)
    else:
        made = _with_matches(view, source, Document(lang or _language(source, text), "", text), keys, reader)
    return {"hits": [card | {"score": round(hit.score, 6)} for card, hit in zip(made, hits, strict=True)]}


def _language(source: EmbeddedSource, text: str) -> str:
    return source.embedder.languages_of([parse(text).text])[0]


def _with_matches(view: View, source: EmbeddedSource, query: Document, keys: list[Key], reader: str) -> list[Json]:
    matches: dict[Key, list[TermPair]] = {}
    for shelf, rows, places in view.locate(numbers := view.numbers(keys)):
        explanations = explain_words(source.embedder.model, query, shelf.documents(rows))
        matches |= {keys[place]: each.terms for place, each in zip(places, explanations, strict=True)}
    made = cards(view, numbers, reader, marker=lambda key: tied_terms(matches[key], 1))
    return [card | {"matched": [match.term_a for match in matches[key]]} for card, key in zip(made, keys, strict=True)]


def newest(view: View, asked: Parameters) -> Json:
    page, passing = asked.page(), view.passing(asked.selection(), asked.number("topic"))
    parts = [np.zeros((3, 0), np.int64)]
    for lang, mask in passing.items():
        order = view.kept(_newest_first, lang)
        rows = order[mask[order]][: page.stop]
        parts.append(np.array([view.starts[lang] + rows, np.arange(len(rows)), view.snapshot.shelves[lang].days[rows]]))
    numbers, turns, days = np.hstack(parts)
    # Within a day, the languages take turns.
    listed = numbers[np.lexsort((turns, -days))[page]]
    total = sum(int(mask.sum()) for mask in passing.values())
    return {"total": total, "documents": cards(view, listed, asked.language("reader"))}


def _newest_first(view: View, lang: str) -> Ints:
    return np.argsort(-view.snapshot.shelves[lang].days, kind="stable")
