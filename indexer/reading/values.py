"""Single values of a record, whichever program or library made it."""

import datetime
import decimal
import math
import uuid
from collections.abc import Mapping
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits


class ErrorCell(str):
    """A failed formula, such as #REF!. It may stand in one of the user's own fields, but is no id or text."""


def plain(value: Any, depth: int = 0) -> Any:
    """The value as JSON holds it. Each library's way of saying "missing" becomes None."""
    if value is None or isinstance(value, str | bool):
        return value
    if depth > limits.NESTING:
        raise PseudoalignError(f"nested deeper than the limit of {limits.NESTING}")
    if hasattr(value, "tolist"):  # NumPy. Its dates would turn into numbers.
        value = (value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist()
    match value:
        case None | str() | bool():
            return value
        case int():
            return value if -(2**63) <= value < 2**63 else str(value)
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {str(key): plain(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [plain(item, depth + 1) for item in value]
    return _as_text(value)


def _as_text(value: Any) -> str | None:
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas, which need not be installed.
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | datetime.timedelta | uuid.UUID):
        return str(value)
    if isinstance(value, bytes):  # Older Parquet writers do not mark strings as such.
        return value.decode(errors="surrogateescape")
    raise PseudoalignError(f"a value of type {type(value).__name__} cannot be kept")


def read_field(value: Any) -> Any:
    """One of the user's own fields. A stray space would keep a filter from matching it."""
    value = plain(value)
    return value.strip() or None if isinstance(value, str) else value


def read_id(value: Any, column: str = "id") -> str:
    value = plain(value)
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= 1e15:
            raise PseudoalignError(f"the {column} {value} is a number that has lost digits: save it as text")
        value = int(value)
    if isinstance(value, list | dict | ErrorCell):
        raise PseudoalignError(f"the {column} must be text or a number, not {str(value)[:40]}")
    text = "" if value is None else str(value).strip()
    if not text:
        raise PseudoalignError(f"the {column} is empty")
    if len(text) > limits.ID:
        raise PseudoalignError(f"the {column} is longer than the limit of {limits.ID:,} characters")
    return text


def read_prose(value: Any, column: str) -> str:
    """A text or title. A list of strings is a list of paragraphs."""
    value = plain(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    if isinstance(value, list | dict | ErrorCell):
        hint = ". Name a nested field as a.b" if isinstance(value, dict) else ""
        raise PseudoalignError(f"the {column} must be text, not {str(value)[:40]}{hint}")
    return "" if value is None else str(value)
