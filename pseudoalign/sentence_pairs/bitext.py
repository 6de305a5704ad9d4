"""From a workspace's pairs of documents to pairs of sentences."""

import logging
import os
from collections.abc import Sequence
from itertools import groupby

from pseudoalign.pairs.listing import Pair
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Progress

from .aligning import LIKELY, LexiconSource, checked_score, read_entries
from .collecting import collect
from .rows import Bitext

_log = logging.getLogger(__name__)


def bitext(
    snapshot: Snapshot,
    pairs: Sequence[Pair],
    progress: Progress,
    *,
    min_score: float = LIKELY,
    lexicon: LexiconSource | None = None,
    encoder: str | None = None,
) -> Bitext:
    least, result = checked_score(min_score), Bitext([], [], [])
    if lexicon is not None and not isinstance(lexicon, str | os.PathLike):
        lexicon = list(lexicon)  # It is read for each two languages.
    if not pairs:
        _log.warning("The workspace has no confident pair of documents in these languages.")
    for langs, group in groupby(pairs, lambda pair: (pair.lang_a, pair.lang_b)):
        *ids, confidences = zip(*((pair.id_a, pair.id_b, pair.confidence) for pair in group), strict=True)
        a, b = (shelf.documents(shelf.find(own)) for shelf, own in zip(map(snapshot.shelf, langs), ids, strict=True))
        part = collect(
            list(zip(a, b, strict=True)), confidences, least, read_entries(lexicon, langs), encoder, progress
        )
        result = Bitext(result.pairs + part.pairs, result.documents + part.documents, result.counts + part.counts)
    return result
