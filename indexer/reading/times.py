"""The time of day in a date, and the day that it falls on in another time zone."""

import datetime
import re
import unicodedata
import zoneinfo

from pseudoalign_types import PseudoalignError

from .dates import EPOCH

_ZONE = r"\s*(?P<utc>Z\b|UTC?\b|GMT\b)?\s*(?P<offset>[+-]\d\d?(?::?\d\d)?\b)?"
_CLOCKS = [
    re.compile(rf"{clock}(?:[.,]?\d+)?\s*(?:(?P<half>[ap])\.?m\b\.?)?{_ZONE}", re.I)
    for clock in (
        r"(?<![\d:+-])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?",
        r"^(?:19|20|25)\d{6}[T_ -]?(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d)(?P<second>[0-5]\d)?",
        r"(?<=.{8})(?<=[T ])(?P<hour>\d\d?)(?:\.|(?<=T\d\d))(?P<minute>\d\d)(?:\.?(?P<second>\d\d))?(?!\d)",
    )
]
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?", re.I)


def read_time(value: object) -> datetime.time | None:
    """To the second, of a value that `read_date` accepts. Midnight with no zone is how spreadsheets write a day."""
    text = unicodedata.normalize("NFKC", str(value)[:100]).strip()
    if not (match := next(filter(None, (clock.search(text) for clock in _CLOCKS)), None)):
        epoch = EPOCH.fullmatch(text)
        is_epoch = epoch and not re.match(r"(19|20|25)\d\d[01]", text)
        return datetime.datetime.fromtimestamp(int(epoch[1]), datetime.UTC).timetz() if epoch and is_epoch else None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    zone = _fixed_zone(match["offset"] or "") or (datetime.UTC if match["utc"] else None)
    if hour > 23 or minute > 59 or not (hour or minute or second or zone):
        return None
    return datetime.time(hour, minute, min(second, 59), tzinfo=zone)


def read_zone(name: str) -> datetime.tzinfo:
    try:
        return _fixed_zone(name) or zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise PseudoalignError(f"--timezone {name!r} is not a zone such as Asia/Colombo, UTC or +05:30") from None


def in_zone(date: datetime.date, time: datetime.time, zone: datetime.tzinfo) -> tuple[datetime.date, datetime.time]:
    """A time that names no zone is taken to be in this one."""
    moment = datetime.datetime.combine(date, time)
    try:
        moment = moment.astimezone(zone) if time.tzinfo else moment.replace(tzinfo=zone)
    except OverflowError:
        return date, time
    return moment.date(), moment.time().replace(tzinfo=datetime.timezone(moment.utcoffset() or datetime.timedelta()))


def _fixed_zone(text: str) -> datetime.timezone | None:
    if not (match := _OFFSET.fullmatch(text)) or int(match[2]) > 14 or int(match[3] or 0) > 59:
        return None
    return datetime.timezone(int(f"{match[1]}1") * datetime.timedelta(hours=int(match[2]), minutes=int(match[3] or 0)))
