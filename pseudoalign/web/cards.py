"""A document as the lists show it."""

from collections.abc import Callable, Iterator

from aligner.arrays import Ints
from aligner.translation.word_for_word import WordForWord
from pseudoalign.sentence_pairs.splitting import split_sentences
from pseudoalign.store.shelves import Shelf
from pseudoalign.stories.table import saved_stories
from pseudoalign.topic_map import NO_TOPIC
from pseudoalign_types import Document, Key

from .passages import Terms, Text, direction, passages, pieces
from .view import Json, View

_SNIPPET, _LEAD_IN, _SEARCHED = 240, 60, 20_000
_OUTLET_FIELDS = ("outlet", "source", "publisher")

type Marker = Callable[[Key], Terms]
"""Which terms to pick out in a document."""


def cards(
    view: View, numbers: Ints, reader: str | None = None, *, marker: Marker | None = None, whole: bool = False
) -> list[Json]:
    """With a `reader`'s language they hold `passages` too."""
    found: dict[int, Json] = {}
    for shelf, rows, places in view.locate(numbers):
        documents = shelf.documents(rows)
        made = list(_cards(view, shelf, rows, documents))
        if reader is not None:
            _add_passages(made, documents, marker, view.glosser(reader, shelf.lang))
        for card, document in zip(made, documents, strict=True) if whole else ():
            card |= {"text": document.text, "fields": dict(document.fields)}
        found.update(zip(places, made, strict=True))
    return [found[place] for place in range(len(numbers))]


def outlet_of(document: Document) -> str | None:
    named = (document.fields.get(field) for field in _OUTLET_FIELDS)
    return next((name for name in named if name and isinstance(name, str)), None)


def _cards(view: View, shelf: Shelf, rows: Ints, documents: list[Document]) -> Iterator[Json]:
    topics, positions = view.placing.of(shelf.lang, rows)
    stories = saved_stories(view.snapshot).of(shelf).stories[rows].tolist()
    for at, document in enumerate(documents):
        yield {
            "lang": shelf.lang,
            "id": document.id,
            "serial": shelf.serials[rows[at]],
            "date": document.date,
            "time": document.moment,
            "title": document.title,
            "snippet": _cut(" ".join(document.text[: 8 * _SNIPPET].split()), _SNIPPET),
            "direction": direction(document.content),
            "outlet": outlet_of(document),
            "topic": topics[at],
            "position": None if topics[at] == NO_TOPIC else positions[at].round(4),
            "story": stories[at] if stories[at] > 0 else None,
            "moved": document.key in view.snapshot.moves,
        }


def _add_passages(made: list[Json], documents: list[Document], marker: Marker | None, how: WordForWord | None) -> None:
    texts = []
    for card, document in zip(made, documents, strict=True):
        terms = marker(document.key) if marker else {}
        texts += [Text(text, terms, card["direction"]) for text in (document.title or "", _excerpt(document, terms))]
    shown = passages(texts, how)
    for card, title, excerpt in zip(made, shown[::2], shown[1::2], strict=True):
        card["passages"] = {"title": title if card["title"] else None, "excerpt": excerpt}


def _excerpt(document: Document, terms: Terms) -> str:
    """The first of the sentences that hold most of the terms. One is enough, and has one direction."""
    sentences = split_sentences(document.text[: _SEARCHED if terms else 4 * _SNIPPET], document.lang) or [""]
    best = max((pieces(sentence, terms) for sentence in sentences), key=lambda cut: len({t for _, t in cut} - {None}))
    first = next((at for at, (_, tie) in enumerate(best) if tie is not None), 0)
    before, rest = ("".join(text for text, _ in part) for part in (best[:first], best[first:]))
    if len(before) > 2 * _LEAD_IN:
        before = "…" + before[-_LEAD_IN:].split(" ", 1)[-1]
    return _cut(before + rest, _SNIPPET)


def _cut(text: str, most: int) -> str:
    """Between two words, if there is a space near the end."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most - 30, most + 1)
    return text[: most if space < 0 else space] + "…"
