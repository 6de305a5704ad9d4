"""A workspace's documents and sentence pairs as the material of a lexicon."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from aligner.arrays import sample_rows
from pseudoalign.segments.rows import BitextPair
from pseudoalign.store.shelves import Shelf

from .texts import Text

_MOST_DOCUMENTS = 50_000
_notes = logging.getLogger(__name__)


def shelf_text(shelf: Shelf, lang: str, pairs: Sequence[BitextPair]) -> Text:
    """This language's side of each sentence pair, in order, and then the rest of its documents."""
    lines, paired = [], defaultdict(list)
    for pair in pairs:
        name, sentence = (pair.id_a, pair.text_a) if pair.lang_a == lang else (pair.id_b, pair.text_b)
        lines.append(sentence)
        paired[name].append(sentence)
    if len(shelf) > _MOST_DOCUMENTS:
        _notes.info("Beside the sentence pairs, %s sampled %s documents are read.", f"{_MOST_DOCUMENTS:,}", lang)
    for document in shelf.documents(sample_rows(len(shelf), _MOST_DOCUMENTS)):
        rest = document.content
        for sentence in paired.get(document.id, ()):
            rest = rest.replace(sentence, "\n", 1)
        lines += filter(None, rest.split("\n"))
    return Text.of(lines, pretokenized=False)
