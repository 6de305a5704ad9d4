from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypedDict


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """How to read documents that do not explain themselves.

    A column left as None is found by its usual names. `a.b` names a nested field, and "" says that there is none.
    """

    lang: str | None = None
    """The language of documents that name none."""
    detect_lang: bool = False
    """Tell their language from their text. `lang` is then for the texts that do not show theirs."""
    id_column: str | None = None
    text_column: str | None = None
    title_column: str | None = None
    date_column: str | None = None
    lang_column: str | None = None
    date_order: str | None = None
    """How to read 01/02/03: "dmy", "mdy" or "ymd"."""
    timezone: str | None = None
    """Such as "Asia/Colombo": the zone whose day a time falls on. By default a day stays as it is written."""
    rename_langs: Mapping[str, str] = field(default_factory=dict)
    """Such as {"en-US": "en"}. A tag renamed to itself stays apart from its plain language."""
    encoding: str = "utf-8"


class LayoutOptions(TypedDict, total=False):
    """The fields of `Layout`, as keywords."""

    lang: str | None
    detect_lang: bool
    id_column: str | None
    text_column: str | None
    title_column: str | None
    date_column: str | None
    lang_column: str | None
    date_order: str | None
    timezone: str | None
    rename_langs: Mapping[str, str]
    encoding: str
