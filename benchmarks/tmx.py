"""Our TMX beside translate-toolkit: uv run --with translate-toolkit python -m benchmarks.tmx [speed] [characters]

`speed` has both write the pairs of wpt-ro-en, and read them again. `characters` asks whether it reads ours unchanged.
"""

import sys
import tempfile
from itertools import batched
from pathlib import Path

from translate.storage.tmx import tmxfile

from pseudoalign.sentence_pairs.rows import Unit
from pseudoalign.sentence_pairs.translations import read_translated_pairs
from pseudoalign.sentence_pairs.writing import as_tmx, write_tmx

from .processes import seconds
from .word_sets import word_set


def read_back(texts: list[str]) -> list[tuple[str, str]]:
    rows = [Unit(("en", "de"), (text, text[::-1]), {}, ({"document": "a<b>.txt"}, {})) for text in texts]
    return [(unit.source, unit.target) for unit in tmxfile.parsestring("".join(as_tmx(rows, ())).encode()).units]


def speed() -> None:
    data = word_set("wpt-ro-en")
    pairs = list(zip(data.a, data.b, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.tmx")

        def they_write() -> None:
            file = tmxfile(sourcelanguage="ro")
            for a, b in pairs:
                file.addtranslation(a, "ro", b, "en")
            path.write_bytes(bytes(file))

        print(f"| {len(pairs):,} units | seconds | translate-toolkit's | ratio |\n|---|---|---|---|")
        for name, *works in (
            ("write", lambda: write_tmx([Unit(data.langs, pair, {}, ({}, {})) for pair in pairs], path), they_write),
            (
                "read",
                lambda: read_translated_pairs(path, data.langs),
                lambda: [(unit.source, unit.target) for unit in tmxfile.parsestring(path.read_bytes()).units],
            ),
        ):
            ours, theirs = map(seconds, works)
            print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}x |")


def characters() -> None:
    allowed = [9, 10, 13, *range(0x20, 0xD800), *range(0xE000, 0xFFFE), *range(0x10000, 0x110000)]
    texts = ["".join(map(chr, codes)) for codes in batched(allowed, 200)]
    texts += ["  two  spaces ", "a\r\nb\rc\n", "]]> &amp; <ph/> <!-- -->"]
    unchanged = sum(pair == (text, text[::-1]) for text, pair in zip(texts, read_back(texts), strict=True))
    print(
        f"{unchanged:,} of {len(texts):,} units, with all {len(allowed):,} characters of XML 1.0, came back unchanged."
    )
    controls = [f"a{chr(code)}b" for code in {*range(0x20), 0xFFFE, 0xFFFF} - {9, 10, 13}]
    readable = read_back(controls).count(("ab", "ba"))
    print(f"{readable} of {len(controls)} units with a character that XML forbids came back without just that one.")
    if unchanged < len(texts) or readable < len(controls):
        sys.exit(1)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "characters"]:
        {"speed": speed, "characters": characters}[part]()
