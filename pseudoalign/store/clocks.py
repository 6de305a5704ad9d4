"""A time of day and its offset from UTC as one 32-bit number, which is 0 for no time."""

import datetime

import numpy as np

from .packs import Array

_DAY, _DAY_MINUTES = 86_400, 1440


def clock_of(time: datetime.time | None) -> int:
    if time is None:
        return 0
    offset = time.utcoffset()
    zone = 0 if offset is None else _DAY_MINUTES + int(offset.total_seconds() / 60)
    return 1 + zone * _DAY + time.hour * 3600 + time.minute * 60 + time.second


def time_of(clock: int) -> datetime.time | None:
    if not clock:
        return None
    zone, seconds = divmod(clock - 1, _DAY)
    offset = datetime.timezone(datetime.timedelta(minutes=zone - _DAY_MINUTES)) if zone else None
    return datetime.time(seconds // 3600, seconds // 60 % 60, seconds % 60, tzinfo=offset)


def instants(days: Array, clocks: Array) -> Array:
    """Seconds that put documents in order of time. No zone counts as UTC, and no time as the end of the day."""
    zones, seconds = np.divmod(clocks.astype(np.int64) - 1, _DAY)
    found: Array = days.astype(np.int64) * _DAY + seconds - 60 * np.where(zones > 0, zones - _DAY_MINUTES, 0)
    return found
