import datetime
from collections.abc import Iterable
from dataclasses import dataclass

from .documents import Key
from .errors import PseudoalignError


@dataclass(frozen=True, slots=True)
class Filter:
    """Which documents a search may return. Both stores apply it before the cut to k."""

    langs: tuple[str, ...]
    since: datetime.date | None = None
    until: datetime.date | None = None
    """Both bounds are inclusive, and either one leaves out undated documents."""
    fields: tuple[tuple[str, str], ...] = ()
    """(name, value), as `field_conditions` reads them."""
    exclude: Key | None = None
    indexed_after: datetime.datetime | None = None

    @property
    def dated(self) -> bool:
        return self.since is not None or self.until is not None


def name_value_pairs(given: Iterable[str], form: str) -> list[tuple[str, str]]:
    """Each text is cut at its first "=". `form` shows the user how to write one."""
    parts = [each.partition("=") for each in given]
    for wrong in ("".join(part) for part in parts if not all(part[:2])):
        raise PseudoalignError(f"Write {wrong[:80]!r} as {form}.")
    return [(name, value) for name, _, value in parts]


def field_conditions(fields: Iterable[tuple[str, str]]) -> list[tuple[str, list[str], bool]]:
    """Each field's name, its values, and whether it must hold one of them or, if the name ends in "!", none."""
    values: dict[str, list[str]] = {}
    for name, value in fields:
        values.setdefault(name, []).append(value)
    return [(name.removesuffix("!"), some, not name.endswith("!")) for name, some in values.items()]
