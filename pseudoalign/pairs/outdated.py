"""A known pair is about two texts, and ends when one of them is removed or becomes another."""

import logging

import numpy as np

from pseudoalign.store.origins import NOWHERE, origins_of
from pseudoalign.store.transaction import Transaction

from .known import remember_pairs, remembered_pairs

_log = logging.getLogger(__name__)


def drop_outdated(transaction: Transaction) -> None:
    """Call when the transaction has made all its changes to documents."""
    before = transaction.snapshot
    if not transaction.deletes or not (pairs := remembered_pairs(before)):
        return
    keys = sorted({key for pair in pairs for key in pair})
    old, new = (origins_of(snapshot.shelves, keys) for snapshot in (before, transaction.preview()))
    if gone := {keys[place] for place in np.flatnonzero((old != NOWHERE) & (old != new))}:
        kept = [pair for pair in pairs if gone.isdisjoint(pair)]
        remember_pairs(transaction, kept)
        _log.warning(
            "Dropped %s known pair(s), as a document was removed or now has another text. The first: %s %r.",
            *(f"{len(pairs) - len(kept):,}", *min(gone)),
        )
