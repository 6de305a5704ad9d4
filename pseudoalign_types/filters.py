import datetime
from dataclasses import dataclass

from .documents import Key


@dataclass(frozen=True, slots=True)
class Filter:
    """Which documents a search may return. Both stores apply it before the cut to k."""

    langs: tuple[str, ...]
    since: datetime.date | None = None
    until: datetime.date | None = None
    """Both bounds are inclusive, and either one leaves out undated documents."""
    fields: tuple[tuple[str, str], ...] = ()
    """(name, value): the user's field must equal the value or, if it is a list, contain it."""
    exclude: Key | None = None

    @property
    def dated(self) -> bool:
        return self.since is not None or self.until is not None
