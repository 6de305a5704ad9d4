"""Superscripts and subscripts in plain text, where 10 to the 6th must not become 106."""

import re

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(f"{_PLAIN}n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_HAS_FORMS = re.compile(r"(?:[0-9+\-−–=()\s]|(?<=[0-9]),)+")


def raised(text: str) -> str:
    return _shifted(text, _RAISED, "^") if text != "n" else "ⁿ"


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[int, int], sign: str) -> str:
    """Unicode's own forms where it has them. Letters, as in 1st, and notes such as [1] are clear as they are."""
    if _HAS_FORMS.fullmatch(text):
        return text.translate(forms)
    return f"{sign}({text})" if re.match(r"[-−–+]?\d", text) else text
