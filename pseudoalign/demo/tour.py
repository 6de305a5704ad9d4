"""Index the sample, align it, and ask a few questions of it."""

from pathlib import Path
from typing import Any, NamedTuple

from indexer.reading.documents import Layout, read_documents
from pseudoalign.align.fitting import align
from pseudoalign.documents import index, stored_documents
from pseudoalign.search.filters import Selection
from pseudoalign.search.queries import Hit, Search
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.folder import Store
from pseudoalign_types import Document, Progress, PseudoalignError

SAMPLE = Path(__file__).with_name("sample")

_SEARCHES: list[tuple[str, dict[str, Any]]] = [
    ("English words find Russian and Arabic articles:", {"text": "the river floods the town", "k": 4}),
    ("An article, 'Central bank raises its rate', finds its counterparts, then its topic:", {"like": "n2677", "k": 4}),
    ("A date filter keeps to the news of those days:", {"like": "n2677", "within": "1d", "k": 4}),
    ("Or it finds what happened later:", {"like": "n2677", "since": "2025-07", "k": 4}),
]


class Example(NamedTuple):
    caption: str
    options: dict[str, Any]
    """What `search` was given."""
    hits: list[Hit]


def tour(store: Store, progress: Progress) -> list[Example]:
    sample = list(read_documents(sorted(SAMPLE.glob("*.jsonl")), Layout()))
    _refuse_own_documents(store, [document for document, _ in sample])
    index(store, lambda _: sample, progress)
    align(store, SAMPLE / "pairs.tsv", progress=progress)
    source, examples = EmbeddedSource(store.snapshot()), []
    for caption, options in _SEARCHES:
        wanted = Selection.parse(since=options.get("since"), within=options.get("within"))
        search = Search(options.get("text"), options.get("like"), None, "en", wanted, options["k"])
        examples.append(Example(caption, options, search.hits(source)))
    return examples


def _refuse_own_documents(store: Store, sample: list[Document]) -> None:
    try:
        stored = stored_documents(store.snapshot())
    except PseudoalignError:
        return  # There is no workspace yet, or `index` will say what is wrong with the folder.
    by_key = {document.key: document for document in sample}
    if any(by_key.get(document.key) != document for document in stored):
        raise PseudoalignError(f"{store.path} holds documents of your own. Name a new folder for the demo.")
