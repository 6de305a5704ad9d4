"""The pairs of the documents that `index` adds, found among a bounded number of others."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from aligner.arrays import Ints
from aligner.documents.matching.candidates import Pool
from aligner.documents.matching.matches import match
from aligner.documents.space import NO_PAIRS
from aligner.documents.terms.vocabulary import originals
from aligner.hashes import look_up
from pseudoalign.search.sources import EmbeddedSource
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction

from .saved import FOUND, KNOWN, NONE, Scored, apart, best_first, load, save
from .table import PairTable

_LATEST = 2048
"""So many of each language's latest documents are matched along with the new ones, to calibrate by."""


def add_pairs(transaction: Transaction, after: Snapshot, nearby: Mapping[str, Ints]) -> None:
    """`nearby` holds the rows of the new documents' nearest, by language."""
    before, source = transaction.snapshot, EmbeddedSource(after)
    before.verified(before.commit.tables.get(name) for name in (FOUND, KNOWN))
    # A model that was exported alone has no routes.
    found = dict(load(before, FOUND)) or dict.fromkeys(combinations(source.embedder.model.languages, 2), NONE)
    for langs, saved in found.items():
        if set(langs) <= set(source.languages):
            table = PairTable(source, *langs)
            firsts = [int(np.searchsorted(shelf.serials, before.commit.next_serial)) for shelf in table.shelves]
            if firsts != list(map(len, table.shelves)):
                pools = [
                    np.union1d(np.arange(max(first - _LATEST, 0), len(shelf)), nearby.get(shelf.lang, NO_PAIRS))
                    for shelf, first in zip(table.shelves, firsts, strict=True)
                ]
                new = _match(source, table, pools, tied=len(saved.pairs) > 0)
                new = new.where((new.pairs >= firsts).any(axis=1))
                found[langs] = _merged(saved.as_rows(table.shelves), new).as_serials(table.shelves)
    save(transaction, FOUND, found)


def _match(source: EmbeddedSource, table: PairTable, wanted: list[Ints], *, tied: bool) -> Scored:
    """Languages that `align` has `tied` need not prove it again."""
    model, pools, kept = source.embedder.model, [], []
    for shelf, rows in zip(table.shelves, wanted, strict=True):
        vectors, profiles = shelf.embedded(rows)
        distinct = np.unique(originals(profiles["digest"]))
        kept.append(rows[distinct])
        pools.append(
            Pool(vectors[distinct, model.embedding.topic_dimensions :], profiles[distinct], shelf.days[kept[-1]])
        )
    known, refused = (np.column_stack(list(map(look_up, kept, pairs.T))) for pairs in (table.known, table.refused))
    prior = model.dates.between(*(shelf.lang for shelf in table.shelves))
    matches = match(pools[0], pools[1], prior, known[(known >= 0).all(axis=1)], refused[(refused >= 0).all(axis=1)])
    pairs = np.column_stack([rows[side] for rows, side in zip(kept, matches.pairs.T, strict=True)])
    return Scored(pairs, matches.confidence) if tied or matches.reliable else NONE


def _merged(old: Scored, new: Scored) -> Scored:
    """A new pair takes a document from an old one only if it is the more confident."""
    for own, theirs in zip(new.pairs.T, old.pairs.T, strict=True):
        held = np.zeros(max(own.max(initial=0), theirs.max(initial=0)) + 1, np.float32) - 1
        held[theirs] = old.confidence
        new = new._replace(confidence=np.where(new.confidence > held[own], new.confidence, -1).astype(np.float32))
    new = new.where(new.confidence >= 0)
    return best_first(old.where(apart(old.pairs, new.pairs)), new)
