"""The pairs of a workspace: those that `align` saved, and those of documents and languages that it did not match."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Bools, Floats, Ints, sample_rows
from aligner.documents.cells import nearest_in_cells
from aligner.documents.matching import CONFIDENT, Side, match
from aligner.documents.routes import PROBES
from aligner.documents.space import NO_PAIRS, Links, pairs_among, pairs_between

from .known_pairs import marked, resolve
from .sources import EmbeddedSource
from .store.shelves import Column, Shelf

if TYPE_CHECKING:
    from aligner.documents.fitting import Alignment

_SUITORS = 4

type Scored = tuple[Ints, Floats]
"""Pairs of rows, and the confidence of each."""


def pair_tables(shelves: Mapping[str, Shelf], known: Links, alignment: "Alignment") -> dict[str, NDArray[Any]]:
    """By serial, so that a document which is replaced or removed drops out."""

    def serials(a: str, b: str, rows: Ints) -> Ints:
        return np.column_stack([shelves[a].serials[rows[:, 0]], shelves[b].serials[rows[:, 1]]])

    tables: dict[str, NDArray[Any]] = {f"known.{a}.{b}": serials(a, b, rows) for (a, b), rows in known.items()}
    for route, matches in alignment.matches.items():
        a, b = sorted(route)
        kept = slice(None if matches.reliable else 0)
        tables[f"pairs.{a}.{b}"] = serials(a, b, pairs_between({route: matches.pairs[kept]}, a, b))
        tables[f"confidence.{a}.{b}"] = matches.confidence[kept]
    return tables


class PairTable:
    """Of two languages in sorted order. The user's marks count at once."""

    def __init__(self, source: EmbeddedSource, a: str, b: str) -> None:
        self._source, self._tables = source, source.snapshot.tables
        self.shelves = source.shelf(a), source.shelf(b)
        self._saved = self._tables.get(f"pairs.{a}.{b}")
        right, self._refused = (
            pairs_between(resolve(source.snapshot, marked(source.snapshot, right=mark)).links, a, b)
            for mark in (True, False)
        )
        given = self._rows(self._tables.get(f"known.{a}.{b}", NO_PAIRS))
        self.known = np.unique(np.vstack([given[self._allowed(given)], right]), axis=0)

    def found(self) -> Scored:
        """One-to-one pairs of the documents that are in no known pair, the most confident first."""
        if self._saved is None:
            # Two documents that were paired with the same third one now look alike, rightly or not.
            rows, confidence = self._match(None)
            trust = self._trust(self.shelves[0])[rows[:, 0]] * self._trust(self.shelves[1])[rows[:, 1]]
            return _best_first(rows, np.minimum(confidence, trust))
        name = ".".join(shelf.lang for shelf in self.shelves)
        rows, confidence = self._rows(self._saved), self._tables[f"confidence.{name}"]
        kept = self._allowed(rows) & _apart(rows, self.known)
        rows, confidence = rows[kept], confidence[kept]
        late = [np.flatnonzero(shelf.serials >= self._source.snapshot.commit.fitted_serial) for shelf in self.shelves]
        if not any(map(len, late)):
            return rows, confidence
        more, more_confidence = self._match(late)
        new = (np.isin(more[:, 0], late[0]) | np.isin(more[:, 1], late[1])) & _apart(
            more, rows[confidence >= CONFIDENT]
        )
        kept = _apart(rows, more[new])
        return _best_first(np.vstack([rows[kept], more[new]]), np.concatenate([confidence[kept], more_confidence[new]]))

    def _match(self, late: Sequence[Ints] | None) -> Scored:
        """Match everything, or the late documents together with enough others to calibrate by."""
        prior = self._source.embedder.model.lag_prior(*(shelf.lang for shelf in self.shelves))
        a, b = map(self._side, self.shelves)
        probes = None
        if late and len(a.days) > PROBES:
            suitors = nearest_in_cells(b.vectors[late[1]], a.vectors, _SUITORS).rows
            probes = np.unique(np.concatenate([late[0], suitors.ravel(), sample_rows(len(a.days), PROBES)]))
        matches = match(a, b, prior, self.known, self._refused, probes)
        # Languages that `align` tied need not prove it again.
        tied = self._saved is not None and len(self._saved) > 0
        kept = slice(None if tied or matches.reliable else 0)
        return matches.pairs[kept], matches.confidence[kept]

    def _side(self, shelf: Shelf) -> Side:
        vectors = Column(shelf, "vectors")[:][:, self._source.embedder.model.topic_dimensions :]
        return Side(vectors, Column(shelf, "evidence")[:], shelf.days)

    def _trust(self, shelf: Shelf) -> Floats:
        """For each document, the confidence of the best pair that the model learnt it from, or 1 if there is none."""
        trust = np.zeros(len(shelf), np.float32)
        for name, serials in self._tables.items():
            kind, *langs = name.split(".")
            if kind in ("pairs", "known") and shelf.lang in langs:
                rows = shelf.find_serials(serials[:, langs.index(shelf.lang)])
                confidence = (
                    self._tables[name.replace(kind, "confidence", 1)] if kind == "pairs" else np.ones(len(rows))
                )
                np.maximum.at(trust, rows[rows >= 0], confidence[rows >= 0])
        return np.where(trust < CONFIDENT, 1, trust)

    def _rows(self, serials: Ints) -> Ints:
        return np.column_stack([shelf.find_serials(side) for shelf, side in zip(self.shelves, serials.T, strict=True)])

    def _allowed(self, rows: Ints) -> Bools:
        allowed: Bools = (rows >= 0).all(axis=1) & ~pairs_among(rows, self._refused)
        return allowed


def _best_first(rows: Ints, confidence: Floats) -> Scored:
    order = np.argsort(-confidence, kind="stable")
    return rows[order], confidence[order]


def _apart(rows: Ints, others: Ints) -> Bools:
    """Which pairs share no document with any of `others`."""
    return ~np.isin(rows[:, 0], others[:, 0]) & ~np.isin(rows[:, 1], others[:, 1])
