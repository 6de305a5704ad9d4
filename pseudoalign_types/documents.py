import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

NO_DAY = 0
"""Stands for a missing date in arrays of days, which otherwise hold `datetime.date.toordinal()`."""


class Key(NamedTuple):
    """What identifies a document: the same id may stand in two languages."""

    lang: str
    id: str


@dataclass(frozen=True, slots=True)
class Document:
    lang: str
    id: str
    text: str
    title: str | None = None
    date: datetime.date | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the user gave, as JSON values."""
    time: datetime.time | None = None
    """The time of day on `date`, with its offset from UTC if that is known."""

    @property
    def key(self) -> Key:
        return Key(self.lang, self.id)

    @property
    def day(self) -> int:
        return self.date.toordinal() if self.date else NO_DAY

    @property
    def moment(self) -> datetime.datetime | None:
        return datetime.datetime.combine(self.date, self.time) if self.date and self.time else None

    @property
    def content(self) -> str:
        """The text that is indexed and embedded."""
        return f"{self.title}\n{self.text}" if self.title else self.text
