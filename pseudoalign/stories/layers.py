"""Tables with a row for each document, in two layers: what `align` saved, and the rows that `index` has set since.

So a day's writing follows the documents that came after the model, and not the archive.
"""

from collections.abc import Mapping
from typing import Protocol, cast

import numpy as np

from aligner.arrays import Bools, Ints
from aligner.hashes import look_up
from pseudoalign.store.packs import Array
from pseudoalign.store.shelves import Shelf


class Columns(Protocol):
    """A named tuple of arrays that are equally long."""

    @property
    def serials(self) -> Ints:
        """They rise."""


def where[T: Columns](table: T, kept: Bools | Ints) -> T:
    return _like(table, [column[kept] for column in _columns(table)])


def overlaid[T: Columns](lower: Mapping[str, T], upper: Mapping[str, T]) -> dict[str, T]:
    """By language: the rows of both, and of two with one serial the upper."""
    whole = {**lower, **upper}
    for lang in lower.keys() & upper.keys():
        old, new = lower[lang], upper[lang]
        added = new.serials[look_up(old.serials, new.serials) < 0]
        columns = [np.insert(column, np.searchsorted(old.serials, added), 0, axis=0) for column in _columns(old)]
        places = np.searchsorted(old.serials, new.serials) + np.searchsorted(added, new.serials)
        for column, values in zip(columns, _columns(new), strict=True):
            column[places] = values
        whole[lang] = _like(old, columns)
    return whole


def looked_up[T: Columns](table: T | None, blank: T) -> T:
    """Fills in the rows of `blank` that `table` has."""
    if table is not None:
        places = look_up(table.serials, blank.serials)
        for column, values in zip(_columns(blank)[1:], _columns(table)[1:], strict=True):
            column[places >= 0] = values[places[places >= 0]]
    return blank


def still_there[T: Columns](tables: Mapping[str, T], shelves: Mapping[str, Shelf]) -> dict[str, T]:
    return {x: where(table, shelves[x].find_serials(table.serials) >= 0) for x, table in tables.items() if x in shelves}


def _columns(table: Columns) -> tuple[Array, ...]:
    return cast(tuple[Array, ...], table)


def _like[T](table: T, columns: list[Array]) -> T:
    return type(table)(*columns)
