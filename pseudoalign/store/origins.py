"""Telling an edit from another text under the same id.

A document's *origin* is the serial of the first version of its text. An edit keeps it, so whatever a user said of the
text holds for as long as the origin is the same.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from aligner.arrays import row_numbers
from aligner.hashes import hash_terms, look_up
from pseudoalign_types import Key, TermCounts

from .packs import Array
from .shelves import Column, Shelf

NOWHERE = -1

_SAME_TEXT = 0.5
"""A new version is an edit of the old if the two share this much of all their terms."""


def inherited(shelf: Shelf | None, ids: Sequence[str], serials: Array, counts: TermCounts) -> Array:
    """The origins of new documents, some of which may replace those of `shelf`."""
    origins = serials.copy()
    if shelf and len(replacing := np.flatnonzero((rows := shelf.find(ids)) >= 0)):
        edits = replacing[_are_edits(shelf.counts(rows[replacing]), counts.rows(replacing))]
        origins[edits] = Column(shelf, "origins")[rows[edits]]
    return origins


def origins_of(shelves: Mapping[str, Shelf], keys: Sequence[Key]) -> Array:
    """`NOWHERE` for a document that is not there."""
    origins, langs = np.full(len(keys), NOWHERE), np.array([key.lang for key in keys], str)
    for lang in shelves.keys() & set(langs.tolist()):
        own = np.flatnonzero(langs == lang)
        rows = shelves[lang].find(keys[place].id for place in own.tolist())
        origins[own[rows >= 0]] = Column(shelves[lang], "origins")[rows[rows >= 0]]
    return origins


def _are_edits(old: TermCounts, new: TermCounts) -> Array:
    """Row by row. The terms of `new` are in order of their hashes."""
    columns, rows = look_up(hash_terms(new.terms), hash_terms(old.terms))[old.matrix.indices], row_numbers(old.matrix)
    theirs = row_numbers(new.matrix).astype(np.int64) << 32 | new.matrix.indices
    shared = np.bincount(rows[np.isin(rows.astype(np.int64) << 32 | columns, theirs)], minlength=old.matrix.shape[0])
    edits: Array = shared >= _SAME_TEXT * (np.diff(old.matrix.indptr) + np.diff(new.matrix.indptr) - shared)
    return edits
