"""Pairs of documents as users name them, and as rows of a workspace's shelves."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from os import PathLike
from typing import NamedTuple

import numpy as np
import orjson

from aligner.arrays import Ints
from aligner.documents.space import NO_PAIRS, Pairings, pairs_among
from indexer.reading.languages import fold_language
from pseudoalign.store.commit import GIVEN_PAIRS
from pseudoalign.store.review import KeyPair
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import Key, PseudoalignError

from .saved import apart

_log = logging.getLogger(__name__)

type PairList = str | PathLike[str] | Iterable[tuple[tuple[str, str], tuple[str, str]] | tuple[str, str, str, str]]
"""A pairs file, or pairs as `((lang, id), (lang, id))` or `(lang, id, lang, id)`."""

_NAMED = 5


class Resolved(NamedTuple):
    links: Pairings
    unknown: list[KeyPair]
    """Pairs that name a document which is not there."""


def listed_pairs(pairs: PairList) -> list[KeyPair]:
    if isinstance(pairs, str | PathLike):
        from indexer.reading.tables import read_pairs

        return read_pairs(pairs)
    listed = []
    for number, pair in enumerate(pairs, 1):
        match pair:
            case ((str(lang_a), id_a), (str(lang_b), id_b)) | (str(lang_a), id_a, str(lang_b), id_b, *_):
                listed.append((Key(fold_language(lang_a), str(id_a)), Key(fold_language(lang_b), str(id_b))))
            case _:
                raise PseudoalignError(f"Pair {number} is not ((lang, id), (lang, id)) or (lang, id, lang, id).")
    return listed


def pairs_with_equal_ids(snapshot: Snapshot) -> list[KeyPair]:
    langs_of = defaultdict(list)
    for lang, shelf in snapshot.shelves.items():
        for id in shelf.ids():
            langs_of[id].append(lang)
    return [(Key(a, id), Key(b, id)) for id, langs in langs_of.items() for a, b in combinations(langs, 2)]


def remembered_pairs(snapshot: Snapshot) -> list[KeyPair]:
    table = snapshot.verified([snapshot.commit.tables.get(GIVEN_PAIRS)]).tables.get(GIVEN_PAIRS)
    return [(Key(*row[:2]), Key(*row[2:])) for row in orjson.loads(table["json"].data)] if table else []


def remember_pairs(transaction: Transaction, pairs: Iterable[KeyPair]) -> None:
    """By language and id, so that a pair outlasts a corrected date and may wait for a document still to come."""
    if rows := sorted({(*min(pair), *max(pair)) for pair in pairs}):
        transaction.set_table(GIVEN_PAIRS, {"json": np.frombuffer(orjson.dumps(rows), np.uint8)})
    else:
        transaction.drop_table(GIVEN_PAIRS)


def known_and_refused(snapshot: Snapshot, a: str, b: str, given: Ints) -> tuple[Ints, Ints]:
    """The rows that the user's word joins and parts, for two languages in sorted order.

    A mark outranks a given pair: one that is marked as wrong, or whose document is marked as right with another.
    """
    rows, right = snapshot.marked_rows(a, b)
    if not len(rows):
        return given, rows
    new = rows[right & ~pairs_among(rows, given)]
    kept = ~pairs_among(given, rows[~right]) & (apart(given, new) | pairs_among(given, rows[right]))
    return np.vstack([given[kept], new]), rows[~right]


def with_marks(snapshot: Snapshot, given: Pairings) -> tuple[Pairings, Pairings]:
    """The known and the refused pairs of all languages, as `resolve` gives them."""
    known, refused, yielded = dict(given), {}, 0
    for langs in sorted({(a.lang, b.lang) for a, b in snapshot.marks}):
        own = given.get(langs, NO_PAIRS)
        rows, refused[langs] = known_and_refused(snapshot, *langs, own)
        known[langs] = np.random.default_rng(0).permutation(np.unique(rows, axis=0))
        yielded += int(np.count_nonzero(~pairs_among(own, rows)))
    if yielded:
        _log.warning("Left out %s of the known pairs, which your marks contradict.", f"{yielded:,}")
    known, refused = ({langs: each[langs] for langs in sorted(each) if len(each[langs])} for each in (known, refused))
    return known, refused


def resolve(snapshot: Snapshot, pairs: Iterable[KeyPair]) -> Resolved:
    """Each pair once, shuffled so that any first few are a fair sample. The order given does not matter."""
    by_langs: dict[tuple[str, str], list[KeyPair]] = defaultdict(list)
    for a, b in sorted({(min(pair), max(pair)) for pair in pairs}):
        if a.lang == b.lang:
            raise PseudoalignError(f"The pair {a.id!r}, {b.id!r} has {a.lang} on both sides. It needs two languages.")
        by_langs[a.lang, b.lang].append((a, b))
    links, unknown = {}, []
    for langs, listed in sorted(by_langs.items()):
        rows = np.full((len(listed), 2), -1)
        for side, lang in enumerate(langs):
            if lang in snapshot.shelves:
                rows[:, side] = snapshot.shelves[lang].find(pair[side].id for pair in listed)
        found = (rows >= 0).all(axis=1)
        unknown += [listed[place] for place in np.flatnonzero(~found)]
        if found.any():
            links[langs] = np.random.default_rng(0).permutation(rows[found])
    return Resolved(links, unknown)


def resolve_given(snapshot: Snapshot, pairs: Iterable[KeyPair], kind: str, *, strict: bool = True) -> Resolved:
    """Report the pairs that name unknown documents. If all do and this is `strict`, the file is the wrong one."""
    resolved = resolve(snapshot, pairs)
    if unknown := resolved.unknown:
        named = "; ".join(f"{a.lang} {a.id!r} with {b.lang} {b.id!r}" for a, b in unknown[:_NAMED])
        named += "; …" * (len(unknown) > _NAMED)
        if strict and not resolved.links:
            raise PseudoalignError(f"Every {kind} pair names a document that is not in the workspace: {named}")
        _log.warning("Left out %s of the %s pairs, which name unknown documents: %s", f"{len(unknown):,}", kind, named)
    return resolved
