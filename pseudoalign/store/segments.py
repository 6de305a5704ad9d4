"""A segment: some documents of one language with their term counts, never changed once written."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from aligner.documents.profiles import Embedded
from aligner.neighbours.rounded import FEWEST_ROUNDED, Rounded
from aligner.saving import as_arrays, from_arrays
from aligner.translation.postings import Postings
from pseudoalign_types import NO_DAY, Document, TermCounts, field_conditions

from .clocks import clock_of, time_of
from .commit import SegmentFiles
from .packs import Array, Arrays, narrowed, pack_strings, unpack_strings

# A segment is built in memory, and these bound it.
MOST_DOCUMENTS = 1 << 16
MOST_BYTES = 1 << 25

_INVERTED, _ROUNDED = "inverted", "rounded"
_STRINGS = ("ids", "titles", "texts", "fields")


class StoredDocument(NamedTuple):
    """A document as it is stored."""

    id: bytes
    title: bytes
    text: bytes
    fields: bytes
    day: int
    clock: int
    digest: int
    """Equal for two versions that say the same."""
    facets: tuple[int, ...]
    """A hash for each (name, value) that a filter on fields finds it by."""

    @classmethod
    def of(cls, document: Document) -> Self:
        title, text, day = (document.title or "").encode(), document.text.encode(), document.day
        clock = clock_of(document.time)
        fields = canonical = b""
        facets: tuple[int, ...] = ()
        if document.fields:
            given = dict(document.fields)
            fields = bytes(memoryview(orjson.dumps(given)))  # Copied, since orjson's result holds on to 4 kB.
            canonical = orjson.dumps(given, option=orjson.OPT_SORT_KEYS)
            facets = tuple([_facet(*leaf) for name, value in given.items() for leaf in _leaves(name, value)])
        # The byte 0xff stands in no UTF-8 text.
        digest = xxh3_64_intdigest(b"\xff".join((title, text, canonical)), day + (clock << 32))
        return cls(document.id.encode(), title, text, fields, day, clock, digest, facets)

    @property
    def size(self) -> int:
        return len(self.id) + len(self.title) + len(self.text) + len(self.fields)


def hashes_of(strings: Iterable[bytes]) -> Array:
    return np.fromiter(map(xxh3_64_intdigest, strings), np.uint64)


def build_segment(
    lang: str, records: Sequence[StoredDocument], serials: Array, origins: Array, counts: TermCounts
) -> Arrays:
    """The terms of `counts` are as `own_terms` gives them."""
    terms = [term.encode() for term in counts.terms]
    ids, titles, texts, fields, days, clocks, digests, facets = zip(*records, strict=True)
    id_hashes = hashes_of(ids)
    by_hash = np.argsort(id_hashes, kind="stable")
    arrays: dict[str, Array] = {
        "serials": serials.astype(np.int64),
        "days": np.array(days, np.int32),
        "clocks": np.array(clocks, np.int32),
        "digests": np.array(digests, np.uint64),
        "id_hashes": id_hashes[by_hash],
        "id_places": narrowed(by_hash),
        "facets": np.array([facet for some in facets for facet in some], np.uint64),
        "facet_places": narrowed(np.repeat(np.arange(len(records)), list(map(len, facets)))),
        "term_hashes": hashes_of(terms),
        **pack_strings("terms", terms),
        "counts": narrowed(counts.matrix.data),
        "counts.prominence": counts.prominence.data.astype(np.float16),
        "counts.columns": narrowed(counts.matrix.indices),
        "counts.starts": narrowed(counts.matrix.indptr),
        **as_arrays(Postings.of(counts, lang), _INVERTED),
    }
    if (origins != serials).any():
        arrays["origins"] = origins.astype(np.int64)
    for name, strings in zip(_STRINGS, (ids, titles, texts, fields), strict=True):
        arrays |= pack_strings(name, strings)
    return arrays


def build_vectors(embedded: Embedded) -> Arrays:
    many = len(embedded.vectors) >= FEWEST_ROUNDED
    return embedded._asdict() | (as_arrays(Rounded.of(embedded.vectors), _ROUNDED) if many else {})


def own_terms(matrix: csr_array, terms: Sequence[str]) -> tuple[csr_array, list[str]]:
    """Keep the terms in use, in order of hash: an order that all segments share, and join in with no text compared."""
    used = np.flatnonzero(np.bincount(matrix.indices, minlength=len(terms)))
    used = used[np.argsort(hashes_of(terms[column].encode() for column in used.tolist()), kind="stable")]
    return matrix.tocsc()[:, used].tocsr(), [terms[column] for column in used.tolist()]


class Segment:
    """A *place* is a document's number in the file, where deleted documents still stand."""

    def __init__(self, lang: str, files: SegmentFiles, packs: Mapping[str, Arrays]) -> None:
        self.lang = lang
        self.files = files
        self.arrays = {**packs[files.documents], **(packs[files.embedded] if files.embedded else {})}
        self.has_edits = "origins" in self.arrays
        self.arrays.setdefault("origins", self.arrays["serials"])
        self.deleted = packs[files.deleted]["places"] if files.deleted else np.empty(0, np.int64)
        self.stored = len(self.arrays["serials"])

    def __len__(self) -> int:
        return self.stored - len(self.deleted)

    @cached_property
    def live(self) -> Array:
        """The places of the documents that are not deleted."""
        return np.delete(np.arange(self.stored), self.deleted)

    @cached_property
    def inverted(self) -> Postings:
        return from_arrays(Postings, self.arrays, path=_INVERTED)

    @cached_property
    def rounded(self) -> Rounded | None:
        return from_arrays(Rounded, self.arrays, path=_ROUNDED) if f"{_ROUNDED}/codes" in self.arrays else None

    @property
    def fullness(self) -> float:
        """The size of the live documents, where 1 is the bound."""
        size = sum(len(self.arrays[name]) for name in _STRINGS) * len(self) / self.stored
        return max(len(self) / MOST_DOCUMENTS, size / MOST_BYTES)

    def column(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        """A value for each live document in a range: a view, unless a deleted one lies in between."""
        if not len(self.deleted):
            return self.arrays[name][start:stop]
        places = self.live[start:stop]
        if len(places) and places[-1] - places[0] == len(places) - 1:
            return self.arrays[name][places[0] : places[-1] + 1]
        return self.arrays[name][places]

    def id_hashes(self) -> Array:
        """Of the live documents."""
        hashes = np.empty(self.stored, np.uint64)
        hashes[self.arrays["id_places"]] = self.arrays["id_hashes"]
        return hashes[self.live]

    def strings(self, name: str, places: Array) -> list[str]:
        return unpack_strings(self.arrays, name, places)

    def documents(self, places: Array) -> list[Document]:
        columns = zip(*(self.strings(name, places) for name in _STRINGS), strict=True)
        dates = map(date_of, self.arrays["days"][places].tolist())
        times = map(time_of, self.arrays["clocks"][places].tolist())
        return [
            Document(self.lang, id, text, title or None, date, orjson.loads(fields) if fields else {}, time)
            for (id, title, text, fields), date, time in zip(columns, dates, times, strict=True)
        ]

    def find(self, ids: Sequence[str], hashes: Array) -> Iterable[tuple[int, int]]:
        """(number in `ids`, rank among the live documents) for each id that is here."""
        table = self.arrays["id_hashes"]
        asked, slots = np.arange(len(ids)), np.searchsorted(table, hashes)
        while len(asked):  # A second round finds something only if two ids share a hash.
            hit = (slots < len(table)) & (table[np.minimum(slots, len(table) - 1)] == hashes[asked])
            asked, slots = asked[hit], slots[hit]
            places = self.arrays["id_places"][slots]
            before = np.searchsorted(self.deleted, places)
            alive = before == np.searchsorted(self.deleted, places, side="right")
            found = zip(asked[alive].tolist(), (places - before)[alive].tolist(), strict=True)
            for (number, rank), id in zip(found, self.strings("ids", places[alive]), strict=True):
                if id == ids[number]:
                    yield number, rank
            slots = slots + 1

    def matching(self, fields: Iterable[tuple[str, str]]) -> Array:
        mask = np.ones(self.stored, bool)
        for name, values, wanted in field_conditions(fields):
            facets, has = np.array([_facet(name, value) for value in values], np.uint64), np.zeros(self.stored, bool)
            has[self.arrays["facet_places"][np.isin(self.arrays["facets"], facets)]] = True
            mask &= has == wanted
        return mask[self.live]

    def postings(self, places: Array) -> tuple[Array, Array, Array, Array]:
        """The counts, prominence and columns of these documents, end to end, and how many each document has."""
        starts = self.arrays["counts.starts"]
        firsts = starts[places].astype(np.int64)
        lengths = starts[1:][places].astype(np.int64) - firsts
        if (np.diff(places) == 1).all():
            picked: slice | Array = slice(firsts[0], firsts[-1] + lengths[-1])
        else:
            picked = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        counts, prominence, columns = (self.arrays[f"counts{part}"][picked] for part in ("", ".prominence", ".columns"))
        return counts, prominence, columns, lengths


def date_of(day: int) -> datetime.date | None:
    return None if day == NO_DAY else datetime.date.fromordinal(day)


def date_range(days: Array) -> tuple[datetime.date | None, datetime.date | None]:
    """The first and the last date, if there is any."""
    days = days[days != NO_DAY]
    return (date_of(int(days.min())), date_of(int(days.max()))) if len(days) else (None, None)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Dotted names and values as text, as in a flattened field of Elasticsearch: `year=2020` finds the number too."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}", item)
    elif value is not None:
        yield name, orjson.dumps(value).decode()


def _facet(name: str, value: str) -> int:
    return xxh3_64_intdigest(f"{len(name)} {name}{value}".encode("utf-8", "surrogatepass"))
