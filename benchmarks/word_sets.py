"""The gold sets of word alignment, and what the benchmarks on them share."""

import re
from pathlib import Path
from typing import NamedTuple

from indexer.reading.text import read_lines

from .corpora import DATA


class WordSet(NamedTuple):
    langs: tuple[str, str]
    a: list[str]
    b: list[str]
    """Every split, with the test split last."""
    gold: list[str]
    """Of the test split: `i-j` is sure and `i?j` possible."""

    def error_rate(self, pharaoh: list[str]) -> float:
        found, sure, possible = links_in(pharaoh[-len(self.gold) :]), links_in(self.gold), links_in(self.gold, "?-")
        return 100 * (1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure)))

    def write(self, folder: Path, lines: slice = slice(None)) -> list[str]:
        """Save the two texts, and give the arguments that name them."""
        for lang, text in zip(self.langs, (self.a, self.b), strict=True):
            (folder / lang).write_text("".join(line + "\n" for line in text[lines]), encoding="utf-8")
        return [*(str(folder / lang) for lang in self.langs), "--langs", *self.langs]


def word_set(name: str) -> WordSet:
    folder, (_, lang_a, lang_b) = DATA / "words" / name, name.split("-")
    a, b = (
        [
            line
            for split in ("train", "dev", "test")
            for path in folder.glob(f"{split}.{lang}*")
            for line in read_lines(path)
        ]
        for lang in (lang_a, lang_b)
    )
    return WordSet((lang_a, lang_b), a, b, read_lines(folder / "test.links"))


def links_in(lines: list[str], marks: str = "-") -> set[tuple[int, int, int]]:
    return {(n, int(i), int(j)) for n, line in enumerate(lines) for i, j in re.findall(rf"(\d+)[{marks}](\d+)", line)}
