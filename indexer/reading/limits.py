"""How much input may hold. The limits lie far above real documents, and keep a stray file from filling the memory."""

from pseudoalign_types import PseudoalignError

DOCUMENT = 10_000_000
"""Characters of one document: text, title and other fields."""
ID = 2_000
LINE = 64_000_000
"""Characters of one line: room for the largest document with all of it escaped."""
WHOLE_FILE = 1_000_000_000
"""Characters of a file that is held in memory at once."""
MARKUP = 200_000_000
"""Bytes of XML in a word processor's file, or of one stream of a PDF."""
NESTING = 100
CELLS = 50_000_000
"""The area of a sheet, empty cells included."""
EXPANSION = 500
"""Text compresses about fivefold."""
FREE_EXPANSION = 16_000_000
"""What any compressed file may unpack to."""


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION and unpacked > packed * EXPANSION:
        raise PseudoalignError(f"{name}: unpacks to more than {EXPANSION} times its size, which is the limit")
