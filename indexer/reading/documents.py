"""Documents from files, folders, stdin or Python objects."""

import itertools
import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pseudoalign_types import Document, PseudoalignError

from .folders import Place, as_declared, places
from .kinds import PAGES, PathLike, kind_of, refuse_other_kinds
from .layout import Layout
from .pages import read_page
from .records import Record, read_records
from .text import name_of
from .validation import Located, Validator

_log = logging.getLogger("pseudoalign.reading")

__all__ = ["Layout", "Located", "Sources", "read_documents"]

type Source = PathLike | Mapping[str, Any] | Document
type Sources = Source | Iterable[Source | Iterable[Source]]

_PROSE = 50
"""From this many characters on, a field may be the text of a document."""


def read_documents(sources: Sources, layout: Layout, *, known_languages: Collection[str] = ()) -> Iterator[Located]:
    """Every document in order, empty and repeated ones too. `known_languages` are those that they are to join."""
    validator = Validator(layout, known_languages)
    # Pages and Document objects have no columns to name.
    unnamed = Layout(
        lang=layout.lang,
        detect_lang=layout.detect_lang,
        date_column="" if layout.date_column == "" else None,
        date_order=layout.date_order,
        timezone=layout.timezone,
        rename_langs=layout.rename_langs,
    )
    given = None if layout.detect_lang else layout.lang
    numbered: Iterable[tuple[int, Any]] = enumerate(_flat(sources), 1)
    for kind, group in itertools.groupby(numbered, lambda item: _kind(*item)):
        if kind == "record":
            yield from validator.documents((record, f"record {number}") for number, record in group)
        elif kind == "document":
            yield from validator.with_layout(unnamed).documents(_as_record(*item) for item in group)
        else:
            found = ((place, Path(path)) for _, path in group for place in places(Path(path), given))
            for is_page, run in itertools.groupby(found, lambda item: kind_of(item[0].path) in PAGES):
                if is_page:
                    yield from validator.with_layout(unnamed).documents(_page(*item, layout) for item in run)
                else:
                    yield from (located for place, _ in run for located in _table(place, validator, layout))


def _flat(sources: Any, depth: int = 0) -> Iterator[Any]:
    if hasattr(sources, "columns"):  # Iterating over a DataFrame would give the names of its columns.
        raise PseudoalignError("give the rows of the table as dicts, as from DataFrame.to_dict('records')")
    if depth < 2 and isinstance(sources, Iterable) and not isinstance(sources, str | Mapping):
        for source in sources:
            yield from _flat(source, depth + 1)
    else:
        yield sources


def _kind(number: int, source: object) -> str:
    if isinstance(source, Mapping):
        return "record"
    if isinstance(source, Document):
        return "document"
    if isinstance(source, str | os.PathLike):
        return "path"
    raise PseudoalignError(f"record {number}: expected a dict, a Document or a path, and found {type(source).__name__}")


def _as_record(number: int, document: Document) -> Record:
    own = {
        "id": document.id,
        "lang": document.lang,
        "text": document.text,
        "title": document.title,
        "date": document.moment or document.date,
    }
    return {**document.fields, **own}, f"record {number}"


def _page(place: Place, source: Path, layout: Layout) -> Record:
    page = read_page(place.path, encoding=layout.encoding)
    place = as_declared(place, page.get("lang"), source)
    if not (place.lang or layout.detect_lang):
        raise PseudoalignError(
            f"{place.path}: no language. Give --lang or --detect-lang, or put it in a folder named as en or pt-BR"
        )
    return page | {"id": place.id, "lang": place.lang}, str(place.path)


def _table(place: Place, validator: Validator, layout: Layout) -> Iterator[Located]:
    refuse_other_kinds(place.path)
    located, has_text = None, False
    for located in validator.documents(read_records(place.path, validator, encoding=layout.encoding), place.lang):
        has_text = has_text or bool(located.document.text)
        yield located
    if located is None:
        _log.warning("%s holds no documents.", name_of(place.path))
    elif not has_text:
        _no_texts(name_of(place.path), located.document, layout)


def _no_texts(name: str, last: Document, layout: Layout) -> None:
    prose = {key: len(value) for key, value in last.fields.items() if isinstance(value, str) and "://" not in value[:9]}
    column = max(prose, key=prose.__getitem__, default="")
    if layout.text_column is None and prose.get(column, 0) >= _PROSE:
        raise PseudoalignError(
            f"{name}: every text is empty, and {column!r} is not. Name the column of the texts with --text-column"
        )
    _log.warning("%s: every text is empty.", name)
