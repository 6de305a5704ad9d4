"""The shared types that are public."""

from pseudoalign_types import Document, Key, PseudoalignError

__all__ = ["Document", "Key", "PseudoalignError"]
