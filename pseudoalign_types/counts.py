from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PAIR_MARK = "+"
"""Joins the two halves of a term that is a pair of adjacent characters. No token holds it."""


class TermCounts(NamedTuple):
    matrix: "csr_array"
    """How often each term stands in each text: texts × terms."""
    terms: Sequence[str]
    prominence: "csr_array"
    """The same pattern in float32, with each count weighted by where the term first stands: most in the title."""

    def rows(self, rows: Any) -> "TermCounts":
        return TermCounts(self.matrix[rows], self.terms, self.prominence[rows])


def spelled(term: str) -> str:
    """An index term as it is written. Tibetan puts a dot between its syllables."""
    return term.replace(PAIR_MARK, "་" if "ༀ" <= term[:1] <= "\u0fff" else "")
