"""What `align` learns from: the shelves' term counts, followed by any translations given as training text."""

import logging
import math
from collections.abc import Mapping, Sequence
from itertools import batched
from os import PathLike

import numpy as np

from aligner.documents.space import NO_PAIRS, Collection, Pairings, stack_counts
from indexer.counting import count_terms
from pseudoalign.store.shelves import Shelf
from pseudoalign_types import NO_DAY, Progress, PseudoalignError

_log = logging.getLogger(__name__)

# The fit takes a bounded number of documents. Joining consecutive segments lets it read all of a long bitext.
_MOST_PASSAGES = 1024

type Texts = Mapping[tuple[str, str], Sequence[tuple[str, str]]]
"""Translated segments, by their two languages in sorted order."""


def read_bitext(paths: Sequence[str | PathLike[str]], langs: Sequence[str]) -> Texts:
    if not paths:
        return {}
    from pseudoalign.sentence_pairs.translations import read_translations

    return read_translations(paths, langs)


def training_data(
    shelves: Mapping[str, Shelf],
    known: Pairings,
    bitext: Texts,
    encoder: str | None,
    progress: Progress,
) -> tuple[dict[str, Collection], Pairings]:
    passages, links = _passages(shelves, known, bitext) if bitext else ({}, known)
    collections = {}
    for lang, shelf in shelves.items():
        counts, more, encoded = shelf.counts(), passages.get(lang, []), None
        if not counts.matrix.nnz:
            raise PseudoalignError(f"No document in {lang} holds a word. Remove them: `remove --all --lang {lang}`.")
        if more:
            counts = stack_counts(counts, count_terms(more))
        if encoder:
            from pseudoalign.encoder import encode

            encoded = encode(encoder, [document.content for document in shelf.documents()] + more, progress)
        collections[lang] = Collection(
            counts, np.concatenate([shelf.days, np.full(len(more), NO_DAY, np.int32)]), encoded
        )
    return collections, links


def _passages(shelves: Mapping[str, Shelf], known: Pairings, bitext: Texts) -> tuple[dict[str, list[str]], Pairings]:
    """The texts that follow each language's documents, and the known pairs with those of the texts added."""
    passages: dict[str, list[str]] = {lang: [] for lang in shelves}
    links = dict(known)
    for (a, b), segments in bitext.items():
        groups = list(batched(segments, math.ceil(len(segments) / _MOST_PASSAGES)))
        rows = np.arange(len(groups))[:, None] + [len(shelves[lang]) + len(passages[lang]) for lang in (a, b)]
        links[a, b] = np.vstack([rows, known.get((a, b), NO_PAIRS)])
        for side, lang in enumerate((a, b)):
            passages[lang] += ["\n".join(segment[side] for segment in group) for group in groups]
        _log.info("Learning from %s translated segments in %s-%s.", f"{len(segments):,}", a, b)
    return passages, links
