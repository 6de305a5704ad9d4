"""`lexicon` for a workspace's documents and sentence pairs."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from aligner.arrays import sample_rows
from pseudoalign.embedding import Embedder
from pseudoalign.lines import language_pair
from pseudoalign.pairs.listing import Pair, list_pairs
from pseudoalign.search.filters import Selection
from pseudoalign.sentence_pairs.bitext import bitext
from pseudoalign.store.shelves import Shelf
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Progress, PseudoalignError

from .induction import Recipe, induce
from .material import Passage, gather
from .rows import Entry

_MOST_DOCUMENTS = 50_000
_ROUGH_END = re.compile(r"\n|(?<=[.!?।។؟]) |(?<=[。！？])")
"""Enough to tell where a capital is only that of a sentence, and much quicker than the splitter."""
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
    documents: Sequence[Pair] = []
    if recipe.needs_pairs:
        documents = list_pairs(snapshot, pair[0], Selection.parse(pair[1]), None)
        sentences = bitext(snapshot, documents, progress).pairs
    groups_a, groups_b = (
        {each.id_a: n for n, each in enumerate(documents)},
        {each.id_b: n for n, each in enumerate(documents)},
    )
    pairs = [(Passage(row.text_a, groups_a[row.id_a]), Passage(row.text_b, groups_b[row.id_b])) for row in sentences]
    rest = (
        _rest(shelves[0], pair[0], groups_a, [(row.id_a, row.text_a) for row in sentences]),
        _rest(shelves[1], pair[1], groups_b, [(row.id_b, row.text_b) for row in sentences]),
    )
    return induce(gather(pair, pairs, rest, term_vectors=term_vectors), recipe, progress)


def _rest(shelf: Shelf, lang: str, groups: Mapping[str, int], taken: Sequence[tuple[str, str]]) -> list[Passage]:
    """The sentences of a language's documents, less those that are `taken`, each from the document with that id."""
    passages, paired = [], defaultdict(list)
    for name, sentence in taken:
        paired[name].append(sentence)
    if len(shelf) > _MOST_DOCUMENTS:
        _log.info("Beside the sentence pairs, %s sampled %s documents are read.", f"{_MOST_DOCUMENTS:,}", lang)
    for document in shelf.documents(sample_rows(len(shelf), _MOST_DOCUMENTS)):
        rest, group = document.content, groups.get(document.id, -1)
        for sentence in paired.get(document.id, ()):
            rest = rest.replace(sentence, "\n", 1)
        passages += [Passage(text, group) for part in _ROUGH_END.split(rest) if (text := part.strip())]
    return passages
