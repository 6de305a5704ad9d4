"""A cell of a row of results, as text."""

import datetime
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

type Rows = Iterable[Sequence[Any]]

_SCORE = "%.6g"  # About all that a float32 holds.
score_text = _SCORE.__mod__


def score_texts(scores: Sequence[float]) -> list[str]:
    return (f"{_SCORE} " * len(scores) % tuple(scores)).split()


def is_fraction(cell: object) -> bool:
    """True of NumPy's floats too."""
    return isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral)


def cell_text(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str | int | datetime.date):
        return str(cell)
    if isinstance(cell, list | tuple | Mapping):
        return json_text(cell)
    return score_text(cell) if is_fraction(cell) else str(cell)


def json_text(value: Any) -> str:
    import orjson

    def plain(other: Any) -> Any:
        return dict(other) if isinstance(other, Mapping) else list(other) if isinstance(other, tuple) else str(other)

    return orjson.dumps(value, default=plain, option=orjson.OPT_SERIALIZE_NUMPY).decode()
