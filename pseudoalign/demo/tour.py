"""Index the sample, align it, and ask a few questions of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pseudoalign.operations.searching import Hit
from pseudoalign_types import PseudoalignError

if TYPE_CHECKING:
    from pseudoalign.operations.showing import Showing

SAMPLE = Path(__file__).with_name("sample")

_SEARCHES: list[tuple[str, dict[str, Any]]] = [
    ("English words find Russian and Arabic stories:", {"text": "the river floods the town", "k": 4}),
    ("A story, 'Central bank raises its rate', finds its retellings, then its topic:", {"like": "n2677", "k": 4}),
    ("A date filter keeps to the news of those days:", {"like": "n2677", "within": "1d", "k": 4}),
    ("Or it finds what happened later:", {"like": "n2677", "since": "2025-07", "k": 4}),
]


class Example(NamedTuple):
    caption: str
    options: dict[str, Any]
    """What `search` was given."""
    hits: list[Hit]


def tour(workspace: "Showing") -> list[Example]:
    files = sorted(SAMPLE.glob("*.jsonl"))
    _refuse_own_documents(workspace, files)
    workspace.index(*files)
    workspace.align(SAMPLE / "pairs.tsv")
    return [Example(caption, options, workspace.search(lang="en", **options)) for caption, options in _SEARCHES]


def _refuse_own_documents(workspace: "Showing", files: list[Path]) -> None:
    from indexer.reading.documents import Layout, read_documents

    try:
        stored = workspace.documents()
    except PseudoalignError:
        return  # There is no workspace yet, or `index` will say what is wrong with the folder.
    sample = {document.key: document for document, _ in read_documents(files, Layout())}
    if any(sample.get(document.key) != document for document in stored):
        raise PseudoalignError(f"{workspace.path} holds documents of your own. Name a new folder for the demo.")
