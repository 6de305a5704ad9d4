"""The user's word on a pair is about two texts, and ends when one of them is removed or becomes another."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from indexer.tokens import index_terms
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import Document, Key

from .known import remember_pairs, remembered_pairs

_log = logging.getLogger(__name__)

_SAME_TEXT = 0.5
"""A new version is an edit of the old if the two share this much of all their terms."""


def drop_outdated(transaction: Transaction) -> None:
    """Call when the transaction has made all its changes to documents."""
    before = transaction.snapshot
    if not transaction.deletes:
        return
    pairs = remembered_pairs(before)
    gone = set(_gone(before, transaction.preview(), {key for pair in (*pairs, *before.marks) for key in pair}))
    marks = [pair for pair in before.marks if gone.intersection(pair)]
    for pair in marks:
        transaction.mark(*pair, None)
    kept = [pair for pair in pairs if gone.isdisjoint(pair)]
    if len(kept) < len(pairs):
        remember_pairs(transaction, kept)
    if gone:
        first = min(gone)
        _log.warning(
            "Dropped %s mark(s) and %s known pair(s), as a document was removed or now has another text. "
            "The first: %s %r.",
            *(f"{len(marks):,}", f"{len(pairs) - len(kept):,}", first.lang, first.id),
        )


def _gone(before: Snapshot, after: Snapshot, keys: Collection[Key]) -> Iterator[Key]:
    ids = defaultdict(list)
    for key in keys:
        ids[key.lang].append(key.id)
    for lang in ids.keys() & before.shelves.keys():
        old, new = before.shelves[lang], after.shelves.get(lang)
        rows = old.find(ids[lang])
        rows = rows[rows >= 0]
        changed = np.sort(rows[new.find_serials(old.serials[rows]) < 0] if new else rows)
        for row in changed.tolist():
            [document] = old.documents([row])
            if not new or (now := new.find([document.id]))[0] < 0 or not _is_edit(document, new.documents(now)[0]):
                yield document.key


def _is_edit(old: Document, new: Document) -> bool:
    a, b = (set(index_terms(document.content)) for document in (old, new))
    return len(a & b) >= _SAME_TEXT * len(a | b)
