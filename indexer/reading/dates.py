"""Dates in their usual spellings. A document's day is the calendar day as written, whatever its time zone."""

import calendar
import contextlib
import datetime
import functools
import re
import unicodedata
from collections.abc import Mapping

from pseudoalign_types import PseudoalignError

from .calendars import full_year, gregorian, latest_year

ORDERS = ("dmy", "mdy", "ymd")

type Readings = Mapping[str, datetime.date]
"""The day that a date such as 01/02/2024 means in each order that fits it."""

_NO_DATE = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "unknown", "0000-00-00"}
_TIME = r"(?:,?[T ]\s*(?:at )?\d\d?[:.]?\d\d.*)?"
_YEAR_FIRST = re.compile(
    rf"(\d{{4}}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?(?:Z|[+-]\d\d:\d\d)?{_TIME}", re.I
)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)(?:[T_ -]\d{4}.*)?")
_MONTH_DAY_HOUR = r"(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])"
_TIMESTAMP = re.compile(
    rf"((?:19|20|25)\d\d){_MONTH_DAY_HOUR}(?:[0-5]\d(?:[0-5]\d(?:\.?\d{{3,}})?)?)?(?:Z| ?[+-]\d{{4}})?"
)
_SHORT_TIMESTAMP = re.compile(rf"(\d\d){_MONTH_DAY_HOUR}[0-5]\d[0-5]\d")
_ANY_ORDER = re.compile(rf"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{{4}}|\d\d?)\.?{_TIME}")
EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d+)?")
_MONTH_OR_YEAR = re.compile(r"(\d{4})(?:[-/.](\d\d?))?")


def read_date(value: object, lang: str | None = None) -> datetime.date | Readings | None:
    """`lang` is that of the document, which tells whose calendar a year such as 2567 belongs to."""
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    text = str(value)[:100].removesuffix(".0")
    try:
        return _parse(text, lang)
    except (ValueError, ArithmeticError):
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # Counted from 1900 or from 1904: nothing says which.
            raise PseudoalignError(
                f"the date {text} is a spreadsheet's day number: format the column as dates"
            ) from None
        raise PseudoalignError(f"{text!r} is not a real date with year, month and day, such as 2024-03-31") from None


def parse_period(text: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day of a day, month or year."""
    match = _MONTH_OR_YEAR.fullmatch(text.strip())
    with contextlib.suppress(ValueError, OverflowError):
        if match:
            year, months = int(match[1]), [int(match[2])] if match[2] else [1, 12]
            last = calendar.monthrange(year, months[-1])[1]
            return datetime.date(year, months[0], 1), datetime.date(year, months[-1], last)
        found = _parse(text, None)
        days = set(found.values()) if isinstance(found, Mapping) else {found} if found else set()
        if len(days) == 1:
            return min(days), max(days)
        if days:
            raise PseudoalignError(f"{text!r} could be {' or '.join(map(str, sorted(days)))}: write it that way")
    raise PseudoalignError(f"{text!r} is not a day, month or year such as 2024-03-31, 2024-03 or 2024")


class DateOrder:
    """The orders that all the dates of a column fit so far."""

    def __init__(self, given: str | None) -> None:
        if given not in (None, *ORDERS):
            raise PseudoalignError(f"the date order is {given!r}, and must be one of {', '.join(ORDERS)}")
        self._orders = {given} if given else set(ORDERS)
        self._reason = "--date-order" if given else "the dates before it"

    def narrow(self, readings: Readings, written: object) -> None:
        if self._orders.isdisjoint(readings):
            orders = " or ".join(sorted(self._orders))
            raise PseudoalignError(f"the date {written!r} is not in the order of {self._reason}, {orders}")
        self._orders &= readings.keys()

    def settle(self, readings: Readings) -> datetime.date | None:
        days = {readings[order] for order in self._orders}
        return days.pop() if len(days) == 1 else None

    def choices(self, readings: Readings) -> str:
        return " or ".join(f"{readings[order]} (--date-order {order})" for order in sorted(self._orders))


@functools.lru_cache(maxsize=65_536)
def _parse(text: str, lang: str | None) -> datetime.date | Readings | None:
    text = re.sub("[\u200e\u200f\u061c]", "", unicodedata.normalize("NFKC", text)).strip()
    if text.lower() in _NO_DATE:
        return None
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day = map(int, match.groups())
        return gregorian(year, month, day, lang, iso=bool(_ISO.match(text)))
    if days := _timestamps(text, lang):
        if len(days) > 1:
            raise PseudoalignError(f"the date {text} could be {' or '.join(map(str, sorted(days)))}: write it that way")
        return days.pop()
    if match := _ANY_ORDER.fullmatch(text):
        return _readings(match.groups(), lang)
    return _spelled_out(text, lang)


def _timestamps(text: str, lang: str | None) -> set[datetime.date]:
    """The days that a run of digits may mean: as a date and a time written out, or as Unix time."""
    days = set()
    if match := _TIMESTAMP.fullmatch(text):
        year, month, day = map(int, match.groups())
        days.add(gregorian(year, month, day, lang))
    elif match := EPOCH.fullmatch(text):  # Seconds, or thousandths and so on of them.
        days.add(datetime.datetime.fromtimestamp(int(match[1]), datetime.UTC).date())
        if max(days).year > latest_year():
            raise PseudoalignError(f"the date {text} would be in {max(days).year} as Unix time: write it as 2024-03-31")
        if (short := _SHORT_TIMESTAMP.fullmatch(text)) and (year := full_year(int(short[1]))) >= 2000:
            with contextlib.suppress(ValueError):
                days.add(datetime.date(year, int(short[2]), int(short[3])))
    return days


def _readings(numbers: tuple[str, ...], lang: str | None) -> Readings:
    readings = {}
    for order in ORDERS:
        year, month, day = (numbers[order.index(part)] for part in "ymd")
        with contextlib.suppress(ValueError):
            if len(year) > 1:
                readings[order] = gregorian(
                    int(year) if len(year) == 4 else full_year(int(year), lang), int(month), int(day), lang
                )
    if not readings:
        raise ValueError(numbers)
    return readings


def _spelled_out(text: str, lang: str | None) -> datetime.date:
    from dateutil import parser

    class Years(parser.parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if year >= 100 or century_specified else full_year(year)

    # dateutil fills in what is missing from the default, so two defaults show whether anything was.
    first, second = (
        parser.parse(text, Years(), default=default, ignoretz=True).date()
        for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 20))
    )
    if first != second or not re.search(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text):
        raise ValueError(text)
    # With the name of a Gregorian month, no year is one of the Hijra.
    return first if first.year < 2000 else gregorian(first.year, first.month, first.day, lang)
