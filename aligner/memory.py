"""Giving freed memory back to the system."""

import ctypes
import platform

_MANY_BYTES = 1 << 29


def make_room(size: int) -> None:
    """Call around making an array of `size` bytes. glibc keeps what threads have freed: up to a gigabyte in all."""
    if size > _MANY_BYTES and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
