"""What `align` learns from: the shelves' term counts, followed by any translations given as training text."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike

import numpy as np

from aligner.documents.space import NO_PAIRS, Collection, Links, stack_counts
from indexer.counting import count_terms
from pseudoalign_types import NO_DAY, Progress, PseudoalignError

from .store.shelves import Shelf

_log = logging.getLogger(__name__)

# The fit takes a bounded number of documents. Joining consecutive segments lets it read all of a long bitext.
_MOST_PASSAGES = 1024


def training_data(
    shelves: Mapping[str, Shelf],
    known: Links,
    bitext: Sequence[str | PathLike[str]],
    encoder: str | None,
    progress: Progress,
) -> tuple[dict[str, Collection], Links]:
    passages = _passages(shelves, bitext) if bitext else {}
    collections = {}
    for lang, shelf in shelves.items():
        counts, more, encoded = shelf.counts(), passages.get(lang, []), None
        if not counts.matrix.nnz:
            raise PseudoalignError(f"No document in {lang} holds a word. Remove them: `remove --all --lang {lang}`.")
        if more:
            counts = stack_counts(counts, count_terms(more))
        if encoder:
            from .encoder import encode

            encoded = encode(encoder, [document.content for document in shelf.documents()] + more, progress)
        collections[lang] = Collection(
            counts, np.concatenate([shelf.days, np.full(len(more), NO_DAY, np.int32)]), encoded
        )
    if not passages:
        return collections, known
    a, b = sorted(passages)
    rows = np.arange(len(passages[a]))[:, None] + np.array([len(shelves[a]), len(shelves[b])])
    return collections, {**known, (a, b): np.vstack([rows, known.get((a, b), NO_PAIRS)])}


def _passages(shelves: Mapping[str, Shelf], paths: Sequence[str | PathLike[str]]) -> dict[str, list[str]]:
    raise NotImplementedError
