"""A shelf: the live documents of one language as rows 0..n-1, whatever segments they lie in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from aligner.documents.profiles import Embedded
from aligner.hashes import look_up
from pseudoalign_types import Document, TermCounts

from .packs import Array
from .segments import Segment, hashes_of

type Rows = Array | Sequence[int] | slice | None
"""Row numbers in any order, a mask or a slice. None is all rows."""


class Shelf:
    """Rows are in the order the documents came, so serials rise with them."""

    def __init__(self, lang: str, segments: Sequence[Segment]) -> None:
        self.lang = lang
        self.segments = segments
        self.starts = np.cumsum([0, *map(len, segments)])
        """The first row of each segment, then the number of rows."""

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def aligned(self) -> bool:
        return all(segment.files.embedded for segment in self.segments)

    @property
    def vectors(self) -> "Column | None":
        return Column(self, "vectors") if self.aligned else None

    def embedded(self, rows: Rows = None) -> Embedded:
        """Of an aligned shelf."""
        rows = slice(None) if rows is None else rows
        return Embedded(Column(self, "vectors")[rows], Column(self, "profiles")[rows])

    def profile_field(self, name: str) -> Array:
        """One field of every profile, which is far less to read than all of them."""
        return np.concatenate([segment.arrays["profiles"][name][segment.live] for segment in self.segments])

    @cached_property
    def days(self) -> Array:
        return Column(self, "days")[:]

    @cached_property
    def serials(self) -> Array:
        """Unique to each version of a document in this workspace, and never reused."""
        return Column(self, "serials")[:]

    def digests(self) -> tuple[Array, Array]:
        """For each row, a hash of the id and one of all else."""
        return np.concatenate([segment.id_hashes() for segment in self.segments]), Column(self, "digests")[:]

    def ids(self, rows: Rows = None) -> list[str]:
        return self._gather(rows, lambda segment, places: segment.strings("ids", places))

    def titles(self, rows: Rows = None) -> list[str | None]:
        return [title or None for title in self._gather(rows, lambda segment, at: segment.strings("titles", at))]

    def documents(self, rows: Rows = None) -> list[Document]:
        return self._gather(rows, Segment.documents)

    def find(self, ids: Iterable[str]) -> Array:
        """The row of each id, or -1."""
        ids = list(ids)
        hashes = hashes_of(id.encode(errors="surrogatepass") for id in ids)
        rows = np.full(len(ids), -1)
        for segment, start in zip(self.segments, self.starts.tolist(), strict=False):
            for number, rank in segment.find(ids, hashes):
                rows[number] = start + rank
        return rows

    def find_serials(self, serials: Array) -> Array:
        """The row of each serial, or -1 if that version was replaced or removed, or is of another language."""
        rows = np.minimum(np.searchsorted(self.serials, serials), len(self) - 1)
        return np.where(self.serials[rows] == serials, rows, -1)

    def find_origins(self, origins: Array) -> Array:
        """The row of each text, or -1 if it was removed or replaced by another."""
        rows = self.find_serials(origins)
        if (rows < 0).any() and any(segment.has_edits for segment in self.segments):
            known, edited = self._edits
            rows[rows < 0] = np.append(edited, -1)[look_up(known, origins[rows < 0])]
        return rows

    @cached_property
    def _edits(self) -> tuple[Array, Array]:
        """The rising origins of the documents that were edited, and their rows."""
        origins = Column(self, "origins")[:]
        rows = np.flatnonzero(origins != self.serials)
        rows = rows[np.argsort(origins[rows])]
        return origins[rows], rows

    def matching(self, fields: Sequence[tuple[str, str]]) -> Array:
        """A mask of the rows that pass `Filter.fields`."""
        return np.concatenate([segment.matching(fields) for segment in self.segments])

    def blocks(self, size: int) -> Iterator[slice]:
        """All rows, in slices of at most `size` that each lie within a segment."""
        for first, last in pairwise(self.starts.tolist()):
            for start in range(first, last, size):
                yield slice(start, min(start + size, last))

    def counts(self, rows: Rows = None) -> TermCounts:
        """What Lucene counted, as int32. The columns are the terms that these rows hold, in order of their hashes."""
        parts = list(self.locate(rows))
        if not parts:
            return TermCounts(csr_array((0, 0), dtype=np.int32), [], csr_array((0, 0), dtype=np.float32))
        segments = [segment for segment, _, _ in parts]
        counts, prominence, columns, lengths = zip(
            *(segment.postings(places) for segment, places, _ in parts), strict=True
        )
        terms, moves = _join_terms(segments, columns)
        starts = np.cumsum(np.concatenate([[0], *lengths]))
        kind = np.int32 if starts[-1] < 2**31 else np.int64
        moved = np.concatenate([move[some] for move, some in zip(moves, columns, strict=True)], dtype=kind)
        matrix, weights = (
            csr_array(
                (np.concatenate(data, dtype=dtype), moved, starts.astype(kind)), shape=(len(starts) - 1, len(terms))
            )
            for data, dtype in ((counts, np.int32), (prominence, np.float32))
        )
        order, found = np.concatenate([numbers for _, _, numbers in parts]), TermCounts(matrix, terms, weights)
        return found if (np.diff(order) > 0).all() else found.rows(np.argsort(order))

    def locate(self, rows: Rows) -> Iterator[tuple[Segment, Array, Array]]:
        """For each segment that holds some of `rows`: their places there, and their numbers in `rows`."""
        rows = self.numbers(rows).ravel()
        owners = np.searchsorted(self.starts, rows, side="right") - 1
        for owner in np.flatnonzero(np.bincount(owners)).tolist():
            segment, numbers = self.segments[owner], np.flatnonzero(owners == owner)
            ranks = rows[numbers] - self.starts[owner]
            yield segment, segment.live[ranks] if len(segment.deleted) else ranks, numbers

    def numbers(self, rows: Rows | int | np.integer[Any]) -> Array:
        if rows is None or isinstance(rows, slice):
            return np.arange(*(rows or slice(None)).indices(len(self)))
        given = np.asarray(rows)
        numbers = np.flatnonzero(given) if given.dtype == bool else given.astype(np.int64, copy=False)
        # A -1 from `find` must not pass for the last row.
        if numbers.size and not 0 <= numbers.min() <= numbers.max() < len(self):
            raise IndexError(f"Rows {numbers.min()} to {numbers.max()} were asked of a shelf of {len(self)}.")
        return numbers

    def _gather[T](self, rows: Rows, read: Callable[[Segment, Array], list[T]]) -> list[T]:
        values: list[T] = []
        order = []
        for segment, places, numbers in self.locate(rows):
            values += read(segment, places)
            order.append(numbers)
        return values if len(order) < 2 else [values[at] for at in np.argsort(np.concatenate(order)).tolist()]


class Column:
    """One array over all segments of a shelf, indexed like a read-only NumPy array by its first axis."""

    def __init__(self, shelf: Shelf, name: str) -> None:
        self._shelf, self._name = shelf, name
        first = shelf.segments[0].arrays[name]
        self.dtype = first.dtype
        self.shape = (len(shelf), *first.shape[1:])

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, rows: Rows | int | np.integer[Any]) -> Array:
        """A slice within one segment is a view; anything else is a copy."""
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(len(self))
            spans = zip(self._shelf.segments, pairwise(self._shelf.starts.tolist()), strict=True)
            parts = [
                segment.column(self._name, max(start - first, 0), stop - first)
                for segment, (first, last) in spans
                if max(start, first) < min(stop, last)
            ]
            if parts:
                return parts[0] if len(parts) == 1 else np.concatenate(parts)
        numbers = self._shelf.numbers(rows)
        # `take` copies a record as one run of bytes, where indexing goes field by field.
        found = list(self._shelf.locate(numbers))
        if len(found) == 1:
            values = found[0][0].arrays[self._name].take(found[0][1], axis=0)
        else:
            values = np.empty((numbers.size, *self.shape[1:]), self.dtype)
            for segment, places, at in found:
                values[at] = segment.arrays[self._name].take(places, axis=0)
        return values.reshape(numbers.shape + self.shape[1:])[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self[:], dtype, copy=copy)


def _join_terms(segments: Sequence[Segment], columns: Sequence[Array]) -> tuple[list[str], list[Array]]:
    """The terms that `columns` use, and for each segment where its columns move to."""
    used = []
    for segment, some in zip(segments, columns, strict=True):
        mask = np.zeros(len(segment.arrays["term_hashes"]), bool)
        mask[some] = True
        used.append(np.flatnonzero(mask))
    hashes = np.concatenate([s.arrays["term_hashes"][some] for s, some in zip(segments, used, strict=True)])
    joined, targets = np.unique(hashes, return_inverse=True)
    terms, named = np.empty(len(joined), object), np.zeros(len(joined), bool)
    moves = []
    for segment, some, target in zip(segments, used, np.split(targets, np.cumsum(list(map(len, used)))), strict=False):
        new = ~named[target]
        terms[target[new]] = np.array(segment.strings("terms", some[new]), object)
        named[target] = True
        moves.append(np.zeros(len(segment.arrays["term_hashes"]), np.int32))
        moves[-1][some] = target
    return terms.tolist(), moves
