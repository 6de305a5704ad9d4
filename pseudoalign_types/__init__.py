"""What every package needs. Nothing here imports more than the standard library."""

from .counts import PAIR_MARK, TermCounts, spelled
from .documents import NO_DAY, Document, Key
from .errors import PseudoalignError
from .filters import Filter, field_conditions, name_value_pairs
from .progress import Progress, no_progress

__all__ = [
    "NO_DAY",
    "PAIR_MARK",
    "Document",
    "Filter",
    "Key",
    "Progress",
    "PseudoalignError",
    "TermCounts",
    "field_conditions",
    "name_value_pairs",
    "no_progress",
    "spelled",
]
