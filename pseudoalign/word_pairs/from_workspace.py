"""`lexicon` for a workspace's documents and sentence pairs."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from aligner.arrays import sample_rows
from pseudoalign.embedding import Embedder
from pseudoalign.lines import language_pair
from pseudoalign.pairs.listing import list_pairs
from pseudoalign.search.filters import Selection
from pseudoalign.sentence_pairs.bitext import bitext
from pseudoalign.sentence_pairs.rows import BitextPair
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Progress, PseudoalignError

from .induction import Material, Recipe, induce
from .rows import Entry
from .texts import Text

_MOST_DOCUMENTS = 50_000
_log = logging.getLogger(__name__)


def lexicon(snapshot: Snapshot, langs: Sequence[str], recipe: Recipe, progress: Progress) -> list[Entry]:
    pair = language_pair(langs)
    if pair[0] == pair[1]:
        raise PseudoalignError(f"A lexicon needs two languages, not {pair[0]} twice.")
    shelves, term_vectors, sentences = [snapshot.shelf(lang) for lang in pair], None, []
    if recipe.needs_pairs or recipe.uses("vectors"):
        if snapshot.model is None or not all(shelf.aligned for shelf in shelves):
            raise PseudoalignError(f"{pair[0]} and {pair[1]} are not aligned yet. Run `pseudoalign align` first.")
        term_vectors = Embedder(snapshot.model).model.embedding.terms
    if recipe.needs_pairs:
        sentences = bitext(snapshot, list_pairs(snapshot, pair[0], Selection.parse(pair[1]), None), progress).pairs
    a, b = (_shelf_text(shelf, lang, sentences) for shelf, lang in zip(shelves, pair, strict=True))
    rows = np.arange(len(sentences))
    return induce(Material(pair, a, b, (rows, rows), term_vectors), recipe, progress)


def _shelf_text(shelf: Shelf, lang: str, pairs: Sequence[BitextPair]) -> Text:
    """This language's side of each sentence pair, in order, and then the rest of its documents."""
    lines, paired = [], defaultdict(list)
    for pair in pairs:
        name, sentence = (pair.id_a, pair.text_a) if pair.lang_a == lang else (pair.id_b, pair.text_b)
        lines.append(sentence)
        paired[name].append(sentence)
    if len(shelf) > _MOST_DOCUMENTS:
        _log.info("Beside the sentence pairs, %s sampled %s documents are read.", f"{_MOST_DOCUMENTS:,}", lang)
    for document in shelf.documents(sample_rows(len(shelf), _MOST_DOCUMENTS)):
        rest = document.content
        for sentence in paired.get(document.id, ()):
            rest = rest.replace(sentence, "\n", 1)
        lines += filter(None, rest.split("\n"))
    return Text.of(lines, pretokenized=False)
