"""`sentences` beside galechurch on a novel: uv run --with galechurch python -m benchmarks.sentences

Ours is timed as a whole command, with all its evidence. galechurch is timed on lines already in memory, with its limit
on the size of a block raised. The last rows show how ours grows: ten copies of the novel, each with its own alphabet.
"""

import csv
import re
import resource
import tempfile
import time
from pathlib import Path

import galechurch

from .corpora import DATA
from .word_sets import timed_command

NOVEL = DATA / "sentences" / "1984-ro-en"
LANGS = ("ro", "en")


def beads_in(lines: list[str]) -> set[tuple[tuple[str, ...], ...]]:
    return {tuple(tuple(re.findall(r"\d+", side)) for side in line.split(":")[:2]) for line in lines}


def f1(lines: list[str]) -> float:
    """Strict. Recall does not count the sentences that have no counterpart."""
    found, gold = beads_in(lines), beads_in((NOVEL / "test.beads").read_text().splitlines())
    linked = {bead for bead in gold if all(bead)}
    precision, recall = len(found & gold) / len(found), len(found & linked) / len(linked)
    return 2 * precision * recall / (precision + recall)


def ours(folder: Path, *options: str) -> tuple[list[str], float]:
    paths = (str(folder / f"test.{lang}") for lang in LANGS)
    lines, seconds = timed_command("sentences", *paths, "--langs", *LANGS, "--presplit", *options)
    return [f"{row['lines_a']}:{row['lines_b']}" for row in csv.DictReader(lines, delimiter="\t")], seconds


def copies(text: str, count: int) -> str:
    """Shifting the letters makes every copy a new text."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    return "".join(text.lower().translate(str.maketrans(letters, letters[n:] + letters[:n])) for n in range(count))


def main() -> None:
    texts = [(NOVEL / f"test.{lang}").read_text(encoding="utf-8") for lang in LANGS]
    ours(NOVEL)  # Compiles the loops.
    beads, seconds = ours(NOVEL)
    start = time.perf_counter()
    theirs = galechurch.align(*(text.splitlines() for text in texts), max_block_size=10**9)
    peer = time.perf_counter() - start
    print("| aligner | F1 | seconds | ratio |\n|---|---|---|---|")
    print(f"| galechurch | {f1(theirs.to_pharaoh_lines()):.3f} | {peer:.1f} | |")
    print(f"| sentences | {f1(beads):.3f} | {seconds:.1f} | {peer / seconds:.1f}x |")
    print("\n| ten novels | rows | seconds | peak MB so far |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for lang, text in zip(LANGS, texts, strict=True):
            Path(folder, f"test.{lang}").write_text(copies(text, 10), encoding="utf-8")
        for options in (), ("--comparable",):
            beads, seconds = ours(Path(folder), *options)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
            print(f"| {' '.join(['sentences', *options])} | {len(beads):,} | {seconds:.1f} | {peak} |", flush=True)


if __name__ == "__main__":
    main()
