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

from .saved import NONE, Langs, Scored, add_found, found_pairs, routes
from .table import PairTables

_LATEST = 2048
"""So many of each language's latest documents are matched along with the new ones, to calibrate by."""


def add_pairs(transaction: Transaction, after: Snapshot, nearby: Mapping[str, Ints]) -> None:
    """`nearby` holds the rows of the new documents' nearest, by language."""
    before, source, tables = transaction.snapshot, EmbeddedSource(after), PairTables(after)
    saved, found = found_pairs(before), {}
    # A model that was exported alone has no routes.
    for langs in routes(before) or combinations(source.embedder.model.languages, 2):
        if set(langs) <= set(source.languages):
            shelves = list(map(source.shelf, langs))
            firsts = [int(np.searchsorted(shelf.serials, before.commit.next_serial)) for shelf in shelves]
            if firsts != list(map(len, shelves)):
                pools = [
                    np.union1d(np.arange(max(first - _LATEST, 0), len(shelf)), nearby.get(shelf.lang, NO_PAIRS))
                    for shelf, first in zip(shelves, firsts, strict=True)
                ]
                new = _match(source, tables, langs, pools, tied=len(saved.get(langs, NONE).pairs) > 0)
                found[langs] = new.where((new.pairs >= firsts).any(axis=1))
    add_found(transaction, after, found)


def _match(source: EmbeddedSource, tables: PairTables, langs: Langs, wanted: list[Ints], *, tied: bool) -> Scored:
    """Languages that `align` has `tied` need not prove it again."""
    model, shelves, pools, kept = source.embedder.model, map(source.shelf, langs), [], []
    for shelf, rows in zip(shelves, wanted, strict=True):
        vectors, profiles = shelf.embedded(rows)
        distinct = np.unique(originals(profiles["digest"]))
        kept.append(rows[distinct])
        pools.append(
            Pool(vectors[distinct, model.embedding.topic_dimensions :], profiles[distinct], shelf.days[kept[-1]])
        )
    said = tables.known(*langs), tables.refused(*langs)
    known, refused = (np.column_stack(list(map(look_up, kept, pairs.T))) for pairs in said)
    prior = model.dates.between(*langs)
    matches = match(pools[0], pools[1], prior, known[(known >= 0).all(axis=1)], refused[(refused >= 0).all(axis=1)])
    pairs = np.column_stack([rows[side] for rows, side in zip(kept, matches.pairs.T, strict=True)])
    return Scored(pairs, matches.confidence) if tied or matches.reliable else NONE
