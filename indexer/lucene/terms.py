"""The terms of documents, as one string each for Lucene."""

from indexer.tokens import index_terms

_LONGEST_REMEMBERED = 40
_MOST_REMEMBERED = 1 << 19


class TermSpeller(dict[str, str]):
    """Gives what `index_terms` gives. No term spans a space, and most words have come before."""

    def spell(self, text: str) -> str:
        """The terms, parted by one space or more. Empty if there is none."""
        return " ".join(map(self.__getitem__, text.split())).strip()

    def __missing__(self, word: str) -> str:
        terms = " ".join(index_terms(word))
        if len(word) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[word] = terms
        return terms
