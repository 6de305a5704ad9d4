"""Word translation probabilities from the documents' language to the reader's."""

from dataclasses import dataclass

from aligner.arrays import Floats
from aligner.hashes import Hashes

from .keys import STEM, Totals

READER_LEVELS = (STEM, 5)


@dataclass(frozen=True)
class Table:
    """For keys of a reader's word and of a document's term. All entries of the two add up to p(word | term)."""

    words: Hashes
    """In order."""
    terms: Hashes
    probabilities: Floats
    expected: Totals
    """By the key of a word: its weight in all the documents, if they were translated."""
    linked: Totals
    """By the key of a whole term: how often it was seen translated."""
