"""From the documents of someone else's index to rows like those of a file."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from es_plugin_client.connection import Json
from es_plugin_client.existing import SourceRecord
from indexer.reading.languages import language_named, plain_tag, standard_language
from indexer.reading.layout import Layout
from indexer.reading.records import fold_name
from indexer.reading.validation import USUAL_NAMES, Validator
from pseudoalign_types import PseudoalignError

from .paths import names, values_at, without

_EACH = "{lang}"
_LANG = "_lang"


class Row(NamedTuple):
    values: Json
    where: str
    text_field: str | None


class Rows:
    """With {lang} in the name of the text field, a document gives a row for each language that it has."""

    def __init__(self, layout: Layout) -> None:
        text, self._pattern = layout.text_column or "", None
        if _EACH in text:
            if layout.lang or layout.lang_column or layout.detect_lang:
                raise PseudoalignError(f"{text} gives the language: leave out --lang, --lang-column and --detect-lang.")
            self._pattern = re.compile("([^.]+)".join(map(re.escape, text.split(_EACH, 1))))
            layout = replace(layout, lang_column=_LANG)
        self.layout = layout
        """How to read the rows."""
        self._named = [name for role in USUAL_NAMES if (name := getattr(layout, f"{role}_column"))]
        if not self._pattern and any(_EACH in name for name in self._named):
            raise PseudoalignError(f"{_EACH} may stand in another column's name only if it does in --text-column.")
        dates = USUAL_NAMES["date"] if layout.date_column is None else [layout.date_column]
        self._dates = list(map(fold_name, dates))
        self._renamed = set(map(plain_tag, layout.rename_langs))

    def is_date(self, field: str) -> bool:
        return fold_name(field) in self._dates

    def of(self, record: SourceRecord) -> list[Row]:
        source, where = self._dated(record), f"index {record.index}, _id {record.id}"
        if self.layout.id_column == "_id" if self.layout.id_column else "id" not in source:
            source = source | {"_id": record.id}
        matches = (self._pattern.fullmatch(name) for name in names(source)) if self._pattern else ()
        fields = {match[1]: match[0] for match in matches if match and self._is_language(match[1])}
        tags = [
            tag for tag in sorted(fields) if any(str(text or "").strip() for text in values_at(source, fields[tag]))
        ]
        rest = source
        for field in {name.replace(_EACH, tag) for name in self._named for tag in fields or [_EACH]}:
            rest = without(rest, field) if values_at(rest, field) else rest
        text = self.layout.text_column
        return [
            Row(rest | self._named_values(source, tag) | {_LANG: tag}, where, str(text).replace(_EACH, tag))
            for tag in tags
        ] or [Row(rest | self._named_values(source, _EACH), where, text)]

    def _named_values(self, source: Json, tag: str) -> Json:
        found = {name: values_at(source, name.replace(_EACH, tag)) for name in self._named}
        return {name: _one_or_many(values) for name, values in found.items() if values}

    def _is_language(self, tag: str) -> bool:
        return plain_tag(tag) in self._renamed or language_named(standard_language(tag)) is not None

    def _dated(self, record: SourceRecord) -> Json:
        """The source, with its date as the mapping reads it."""
        fields = [name for name in (*record.source, *record.dates) if self.is_date(name)]
        field = min(fields, key=lambda name: self._dates.index(fold_name(name)), default="")
        if field not in record.dates:
            return record.source
        moment = record.dates[field].removesuffix("T00:00:00.000Z")
        # The server's day is that in UTC. One written beside a time zone may be a day off it, and counts as written.
        with suppress(ValueError, IndexError):
            written = str(values_at(record.source, field)[0])
            if (
                abs(datetime.datetime.fromisoformat(written).date() - datetime.date.fromisoformat(moment[:10])).days
                <= 1
            ):
                moment = written
        return {**without(record.source, field), field: moment}


def read_text(source: Json, field: str | None) -> str:
    """The text as `enrich` read it, or "" if it is no longer there."""
    layout = Layout(lang="und", id_column="_id", text_column=field, title_column="", date_column="", lang_column="")
    values = source | ({field: _one_or_many(values_at(source, field))} if field and values_at(source, field) else {})
    try:
        return next(Validator(layout).documents([(values | {"_id": "0"}, "")])).document.text
    except PseudoalignError:
        return ""


def parse_query(query: str | Mapping[str, Any] | None) -> Json | None:
    """Query DSL, as an object or its JSON, or else Lucene's query syntax."""
    if isinstance(query, str):
        if not query.lstrip().startswith("{"):
            return {"query_string": {"query": query}}
        try:
            return parse_query(orjson.loads(query))
        except orjson.JSONDecodeError as error:
            raise PseudoalignError(f"--query starts like JSON, and is not: {error}.") from None
    return dict(query["query"] if query.keys() == {"query"} else query) if query else None


def _one_or_many(values: list[Any]) -> Any:
    present = [value for value in values if value is not None]
    return present if len(present) > 1 else next(iter(present), None)
