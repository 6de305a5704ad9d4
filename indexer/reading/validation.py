"""From records to documents."""

import dataclasses
import datetime
import logging
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from pseudoalign_types import Document, PseudoalignError

from . import limits
from .dates import DateOrder, Readings, read_date
from .detection import detect_language
from .languages import check_distinct, fold_language, plain_tag
from .layout import Layout
from .records import Record, fold_name
from .times import in_zone, read_time, read_zone
from .values import plain, read_field, read_id, read_prose

_log = logging.getLogger("pseudoalign.reading")

USUAL_NAMES = {
    "id": ("id", "docid", "documentid"),
    "text": ("text", "contents", "content", "body", "maintext"),
    "lang": ("lang", "language"),
    "title": ("title", "headline"),
    "date": ("date", "publishedat", "publicationdate", "publishdate", "pubdate", "datepublished", "datepublish"),
}
_MOST_WAITING = 100_000
"""How many documents may wait for a date that shows whether the day or the month comes first."""


class Located(NamedTuple):
    document: Document
    where: str


class _Columns(NamedTuple):
    paths: Mapping[str, Sequence[Any]]
    """For each role that the record fills, the keys that lead to its value."""
    others: Sequence[Any]
    other_texts: Sequence[str]
    """Those of the others that have a usual name for the text, and stand in where it is empty."""


class Validator:
    """Turns the records of one run into documents, and remembers their languages."""

    def __init__(self, layout: Layout, known_languages: Collection[str] = ()) -> None:
        self._layout = layout
        self._named: dict[str, str | None] = {role: getattr(layout, f"{role}_column") for role in USUAL_NAMES}
        self._renames = {plain_tag(old): fold_language(new) for old, new in layout.rename_langs.items()}
        self._zone = None if layout.timezone is None else read_zone(layout.timezone)
        self._known = set(known_languages)
        self._langs: dict[str, str] = {}
        self._columns: dict[tuple[Any, ...], _Columns] = {}

    def with_layout(self, layout: Layout) -> "Validator":
        """One that shares the languages seen."""
        other = Validator(layout)
        other._known = self._known
        return other

    def is_header(self, names: Sequence[str]) -> bool:
        return {"id", "text"} <= self._find(names).paths.keys()

    def implied_header(self, cells: Sequence[str]) -> None:
        return None

    def complaint(self, names: Iterable[Any]) -> str:
        return self._missing(names, {"id", "text"} - self._find(names).paths.keys())

    def documents(
        self, records: Iterable[Record], lang: str | None = None, on_invalid: Callable[[str], None] | None = None
    ) -> Iterator[Located]:
        """The documents of one source, in order. `lang` is the language that its place suggests.

        With `on_invalid`, a faulty record is reported to it and passed over.
        """
        order = DateOrder(self._layout.date_order)
        waiting: deque[tuple[Located, Readings | None]] = deque()
        unseen = {role for role, name in self._named.items() if name}
        last = None
        for last in records:
            record, where = last
            try:
                values, fields = self._values(record)
                unseen.difference_update(values)
                document, readings = self._document(values, fields, lang)
                if readings:
                    order.narrow(readings, values["date"])
            except PseudoalignError as error:
                if on_invalid is None:
                    raise PseudoalignError(f"{where}: {error}") from None
                on_invalid(f"{where}: {error}")
                continue
            waiting.append((Located(document, where), readings))
            yield from map(self._in_zone, _settled(waiting, order))
            if len(waiting) > _MOST_WAITING:
                break
        if waiting:
            located, readings = waiting[0]
            raise PseudoalignError(f"{located.where}: the date could be {order.choices(readings or {})}")
        if last and unseen:
            raise PseudoalignError(f"{last[1]} and all before it: {self._missing(last[0], unseen)}")

    def language(self, tag: str) -> str:
        if tag not in self._langs:
            try:
                lang = self._renames.get(plain_tag(tag)) or fold_language(tag)
            except PseudoalignError as error:
                raise PseudoalignError(f"{error}. Say which it is with --rename-lang '{tag[:40]}=TAG'") from None
            if lang not in self._known:
                check_distinct(lang, sorted(self._known), {plain_tag(new) for new in self._renames.values()})
                self._known.add(lang)
            if (
                self._layout.lang
                and not self._layout.detect_lang
                and lang != self._renames.get(plain_tag(self._layout.lang), fold_language(self._layout.lang))
            ):
                _log.warning("Documents that give their language as %s keep it: --lang is for those with none.", lang)
            self._langs[tag] = lang
        return self._langs[tag]

    def _in_zone(self, located: Located) -> Located:
        document = located.document
        if not (self._zone and document.date and document.time):
            return located
        date, time = in_zone(document.date, document.time, self._zone)
        return Located(dataclasses.replace(document, date=date, time=time), located.where)

    def _values(self, record: Mapping[Any, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        keys = tuple(record)
        columns = self._columns.get(keys)
        if columns is None:
            if len(self._columns) > 1000:
                self._columns.clear()
            columns = self._columns[keys] = self._find(keys)
        values = {}
        for role, path in columns.paths.items():
            value = record[path[0]]
            for key in path[1:]:
                value = value.get(key, ...) if isinstance(value, Mapping) else ...
            if value is not ...:
                values[role] = value
        if "text" not in values or "id" not in values:
            raise PseudoalignError(self._missing(keys, {"id", "text"} - values.keys()))
        fields = {str(key): record[key] for key in columns.others}
        if columns.other_texts and not plain(values["text"]):
            values["text"] = next((fields.pop(key) for key in columns.other_texts if _is_text(fields[key])), None)
        for role, path in columns.paths.items():
            if len(path) > 1 and role in values and path[0] in fields:
                fields = _without(fields, path)
        return values, fields

    def _document(
        self, values: Mapping[str, Any], fields: Mapping[str, Any], lang: str | None
    ) -> tuple[Document, Readings | None]:
        text, title = read_prose(values["text"], "text"), read_prose(values.get("title"), "title").strip()
        tag = read_prose(values.get("lang"), "language").strip()
        if self._layout.detect_lang:
            tag = tag or lang or detect_language(f"{title}\n{text}", self._known, self._layout.lang)
        if not (tag := tag or self._layout.lang or lang or ""):
            raise PseudoalignError("no language. Give --lang or --detect-lang, or name its column with --lang-column")
        written = plain(values.get("date"))
        date = None if written is None else read_date(written, self.language(tag))
        document = Document(
            self.language(tag),
            read_id(values["id"]),
            text,
            title or None,
            date if isinstance(date, datetime.date) else None,
            {key: value for key, given in fields.items() if (value := read_field(given)) is not None},
            read_time(written) if date else None,
        )
        _check_size(document)
        return document, None if isinstance(date, datetime.date) else date

    def _find(self, keys: Iterable[Any]) -> _Columns:
        keys = list(keys)
        folded = {fold_name(key): key for key in reversed(keys)}
        paths: dict[str, Sequence[Any]] = {}
        # Named columns go first: with --text-column title, the title is not used twice.
        for role, named in sorted(self._named.items(), key=lambda item: item[1] is None):
            taken = {path[0] for path in paths.values() if len(path) == 1} if named is None else set()
            for name in USUAL_NAMES[role] if named is None else filter(None, [named]):
                key = name if name in keys else folded.get(fold_name(name))
                if key is not None and key not in taken:
                    paths[role] = [key]
                    break
                if "." in name and name.split(".")[0] in keys:
                    paths[role] = name.split(".")
        used = {path[0] for path in paths.values() if len(path) == 1}
        others = [key for key in keys if key not in used]
        texts = USUAL_NAMES["text"] if self._named["text"] is None else ()
        return _Columns(paths, others, [str(key) for key in others if fold_name(key) in texts])

    def _missing(self, keys: Iterable[Any], roles: Collection[str]) -> str:
        found = ", ".join(repr(str(key)[:30]) for key in list(keys)[:20]) or "nothing"
        names = " or ".join(repr(self._named[role] or role) for role in sorted(roles))
        options = " and ".join(f"--{role}-column" for role in sorted(roles))
        return f"no {names} among {found}. Name the column{'s' * (len(roles) > 1)} with {options}"


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value)


def _without(fields: Mapping[str, Any], path: Sequence[str]) -> dict[str, Any]:
    """A copy that lacks a nested value, and any object that held nothing else."""
    rest = {key: value for key, value in fields.items() if key != path[0]}
    inner = _without(fields.get(path[0], {}), path[1:]) if len(path) > 1 else None
    return {**fields, path[0]: inner} if inner else rest


def _settled(waiting: deque[tuple[Located, Readings | None]], order: DateOrder) -> Iterator[Located]:
    while waiting:
        located, readings = waiting[0]
        if readings:
            if not (date := order.settle(readings)):
                return
            located = Located(dataclasses.replace(located.document, date=date), located.where)
        waiting.popleft()
        yield located


def _check_size(document: Document) -> None:
    try:
        size = len(document.text) + len(document.title or "")
        if document.fields:
            size += len(orjson.dumps(document.fields).decode())
        for text in (document.id, document.text, document.title):
            if text and not text.isascii():
                text.encode()
    except (UnicodeError, orjson.JSONEncodeError):
        raise PseudoalignError("holds binary data or half of a surrogate pair, which is not text") from None
    if size > limits.DOCUMENT:
        raise PseudoalignError(f"the document is longer than the limit of {limits.DOCUMENT:,} characters")
