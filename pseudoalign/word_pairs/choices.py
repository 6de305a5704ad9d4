"""The names and limits that options take. The command line reads them, so this module imports nothing heavy."""

from collections.abc import Sequence

from pseudoalign_types import PseudoalignError

SYMMETRIZATIONS = (
    "posterior", "intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and", "forward", "reverse"
)  # fmt: skip
METHODS = ("links", "cognates", "cooccurrence", "vectors")
MEASURES = ("lcsr", "substring", "edit", "exact")
SEEDS = ("links", "identical")
LONGEST_PHRASE = 20
MOST_TRANSLATIONS = 100
LEAST_SCORE = 0.3
LEAST_COMPARABLE_SCORE = 0.4


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise PseudoalignError(f"there is no {name} named {value!r}: choose from {', '.join(choices)}")


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise PseudoalignError(f"{name} must be from {least} to {most}, not {value}")
