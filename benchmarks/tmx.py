"""Does translate-toolkit read our TMX unchanged? uv run --with translate-toolkit python -m benchmarks.tmx"""

import sys
from itertools import batched

from translate.storage.tmx import tmxfile

from pseudoalign.sentence_pairs.rows import SentencePair
from pseudoalign.sentence_pairs.writing import as_tmx


def read_back(texts: list[str]) -> list[tuple[str, str]]:
    rows = [SentencePair("a<b>.txt", (0,), (0,), 1, text, text[::-1]) for text in texts]
    return [
        (unit.source, unit.target) for unit in tmxfile.parsestring("".join(as_tmx(rows, ("en", "de"))).encode()).units
    ]


def main() -> None:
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
    sys.exit(unchanged < len(texts) or readable < len(controls))


if __name__ == "__main__":
    main()
