"""The row that `lexicon` returns."""

from typing import NamedTuple


class Entry(NamedTuple):
    source: str
    target: str
    score: float
    """From 0 to 1."""
    count: int  # type: ignore[assignment]
    """How often the source stands in the text."""
    evidence: str
    """The methods that propose the pair, joined by `+`; `stems` for other forms' links; `phrase` for a term."""
