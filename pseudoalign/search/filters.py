"""From the filters as users give them to a `Filter`, and to the rows that pass it."""

import datetime
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from aligner.arrays import Bools
from indexer.reading.languages import fold_language
from pseudoalign.store.shelves import Shelf
from pseudoalign_types import NO_DAY, Filter, PseudoalignError

type Period = str | datetime.date
"""A day, or a month or year such as `2024-03` or `2024`."""

type Fields = Mapping[str, str | Iterable[str]] | Iterable[tuple[str, str]]
"""Several values of one field mean any of them. A name that ends in "!" means none of them."""

_WINDOW = re.compile(r"(\d{1,7})\s*(?:(d|days?)|(w|weeks?)|(m|months?)|(y|years?))?", re.IGNORECASE)
_UNIT_DAYS = {2: 1, 3: 7, 4: 31, 5: 366}


@dataclass(frozen=True)
class Selection:
    """Which documents to return, whatever the language of the query."""

    to: tuple[str, ...]
    since: datetime.date | None
    until: datetime.date | None
    within: int | None
    fields: tuple[tuple[str, str], ...]
    indexed_after: datetime.datetime | None = None

    @classmethod
    def parse(
        cls,
        to: str | Iterable[str] = (),
        since: Period | None = None,
        until: Period | None = None,
        within: str | int | None = None,
        fields: Fields = (),
        indexed_after: Period | None = None,
    ) -> "Selection":
        langs = tuple(dict.fromkeys(map(fold_language, [to] if isinstance(to, str) else to)))
        listed = fields.items() if isinstance(fields, Mapping) else fields
        pairs = tuple((name, value) for name, given in listed for value in _values(name, given))
        after = None if indexed_after is None else _moment(indexed_after)
        return cls(langs, *parse_bounds(since, until), None if within is None else _days(within), pairs, after)

    def around(self, filter: Filter, day: int) -> Filter:
        """Narrowed to the window around a document's day, if one is wanted."""
        if self.within is None:
            return filter
        first = max(day - self.within, (filter.since or datetime.date.min).toordinal())
        last = min(day + self.within, (filter.until or datetime.date.max).toordinal())
        return replace(filter, since=datetime.date.fromordinal(first), until=datetime.date.fromordinal(last))


def parse_bounds(since: Period | None, until: Period | None) -> tuple[datetime.date | None, datetime.date | None]:
    """The first day of `since` and the last of `until`."""
    first, last = None if since is None else _period(since)[0], None if until is None else _period(until)[1]
    if first and last and first > last:
        raise PseudoalignError(f"--since {since} is after --until {until}, so nothing could match.")
    return first, last


def passing_rows(shelf: Shelf, filter: Filter) -> Bools:
    passing: Bools = shelf.matching(filter.fields) if filter.fields else np.ones(len(shelf), bool)
    if filter.dated:
        passing &= shelf.days >= (filter.since.toordinal() if filter.since else NO_DAY + 1)
    if filter.until:
        passing &= shelf.days <= filter.until.toordinal()
    if filter.exclude and filter.exclude.lang == shelf.lang:
        passing &= np.arange(len(shelf)) != shelf.find([filter.exclude.id])[0]
    return passing


def _period(period: Period) -> tuple[datetime.date, datetime.date]:
    from indexer.reading.dates import parse_period
    from indexer.reading.times import read_time

    if read_time(period) is not None:
        raise PseudoalignError(f"--since and --until take whole days, and {str(period)!r} has a time. Give its day.")
    return parse_period(str(period))


def _values(name: str, given: object) -> list[str]:
    values = list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
    if not values and not name.endswith("!"):
        raise PseudoalignError(f"The filter on {name} has no value, so nothing could match.")
    return values


def _moment(given: Period) -> datetime.datetime:
    """With no offset, it is this machine's time."""
    try:
        return datetime.datetime.fromisoformat(str(given).strip()).astimezone()
    except (ValueError, OverflowError):
        raise PseudoalignError(
            f"--indexed-after {str(given)[:40]!r} is not a time such as 2025-03-01T06:00:00Z or 2025-03-01."
        ) from None


def _days(window: str | int) -> int:
    if not (match := _WINDOW.fullmatch(str(window).strip())):
        raise PseudoalignError(f"--within {window!r} is not a length of time such as 3d, 2w, 6m or 1y.")
    return int(match[1]) * _UNIT_DAYS.get(match.lastindex or 0, 1)
