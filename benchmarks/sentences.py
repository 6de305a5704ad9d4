"""`sentences` beside galechurch on a novel: uv run --with galechurch python -m benchmarks.sentences [speed] [growth]

Both are timed as a library call on lines in memory: ours with all its evidence, and galechurch with its limit on the
size of a block raised. Ours is also timed as a whole command. `growth` aligns ten novels in one pair of files.
"""

import csv
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

import galechurch

from pseudoalign import sentences

from .corpora import DATA
from .processes import timed_command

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


def speed(texts: list[str]) -> None:
    a, b = (text.splitlines() for text in texts)
    sentences(a[:300], b[:300], langs=LANGS, presplit=True)  # Compiles or loads the loops.
    start = time.perf_counter()
    rows = sentences(a, b, langs=LANGS, presplit=True)
    between = time.perf_counter()
    theirs = galechurch.align(a, b, max_block_size=10**9)
    peer = time.perf_counter() - between
    print("| aligner | F1 | seconds | ratio |\n|---|---|---|---|")
    for name, beads, seconds in (
        ("galechurch.align", theirs.to_pharaoh_lines(), peer),
        ("pseudoalign.sentences", [f"{row.lines_a}:{row.lines_b}" for row in rows], between - start),
        ("the command, from start to exit", *ours(NOVEL)),
    ):
        print(f"| {name} | {f1(beads):.3f} | {seconds:.1f} | {peer / seconds:.1f}x |", flush=True)


def growth(texts: list[str]) -> None:
    print("\n| ten novels | rows | seconds | peak MB so far |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for lang, text in zip(LANGS, texts, strict=True):
            Path(folder, f"test.{lang}").write_text(copies(text, 10), encoding="utf-8")
        for options in (), ("--comparable",):
            beads, seconds = ours(Path(folder), *options)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
            print(f"| {' '.join(['sentences', *options])} | {len(beads):,} | {seconds:.1f} | {peak} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "growth"]:
        {"speed": speed, "growth": growth}[part]([(NOVEL / f"test.{lang}").read_text("utf-8") for lang in LANGS])
