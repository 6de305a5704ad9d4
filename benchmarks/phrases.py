"""`phrases` beside NLTK, and its fragments: uv run python -m benchmarks.phrases

Both get the same links. NLTK only extracts and counts the pairs; ours is the whole command, which also reads the
files and scores, sorts and writes the table.
"""

import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from nltk.translate.phrase_based import phrase_extraction

from pseudoalign.word_pairs.links import words
from pseudoalign.word_pairs.phrase_table import fragments

from .processes import timed_command
from .word_sets import WordSet, links_in, word_set

LONGEST = 7


def with_nltk(a: list[str], b: list[str], pharaoh: list[str]) -> tuple[int, float]:
    start, counts = time.perf_counter(), Counter[tuple[str, str]]()
    for line_a, line_b, links in zip(a, b, pharaoh, strict=True):
        # NLTK's own limit cuts long pairs short, which makes them inconsistent, so the limit is applied afterwards.
        for span_a, span_b, *pair in phrase_extraction(line_a, line_b, [link[1:] for link in links_in([links])]):
            if span_a[1] - span_a[0] <= LONGEST and span_b[1] - span_b[0] <= LONGEST:
                counts[tuple(pair)] += 1
    return len(counts), time.perf_counter() - start


def speed(data: WordSet, folder: Path) -> None:
    print("| sentence pairs | phrase pairs | NLTK's | seconds | NLTK's seconds | ratio |\n|---|---|---|---|---|---|")
    pharaoh = list(words(data.a, data.b, langs=data.langs, pretokenized=True).pharaoh())
    for lines in (slice(None, None, 1000), slice(None, None, 20), slice(None)):
        (folder / "links").write_text("".join(line + "\n" for line in pharaoh[lines]))
        table, seconds = timed_command(
            "phrases", *data.write(folder, lines), "--pretokenized", "--links", str(folder / "links")
        )
        if len(pharaoh[lines]) > 100:  # The first run only compiles the loops.
            pairs, peer = with_nltk(data.a[lines], data.b[lines], pharaoh[lines])
            print(
                f"| {len(pharaoh[lines]):,} | {len(table):,} | {pairs:,} "
                f"| {seconds:.1f} | {peer:.1f} | {peer / seconds:.1f}x |"
            )


def fragment_quality(data: WordSet, folder: Path) -> None:
    """Each line joins a sentence that the opposite line translates to one that it does not."""
    rows = random.Random(0).sample(range(len(data.a)), 6000)
    shared, only_a, only_b, training = rows[:500], rows[500:1000], rows[1000:1500], rows[1500:]
    a = [f"{data.a[both]} {data.a[alone]}" for both, alone in zip(shared, only_a, strict=True)]
    b = [f"{data.b[alone]} {data.b[both]}" for both, alone in zip(shared, only_b, strict=True)]
    ends, starts = [len(data.a[row].split()) for row in shared], [len(data.b[row].split()) for row in only_b]
    options = {"langs": data.langs, "pretokenized": True}
    words([data.a[row] for row in training], [data.b[row] for row in training], **options).save_model(folder / "model")
    print("\n| model | fragments | wholly within the translation | translated tokens recovered |\n|---|---|---|---|")
    for name, model in (("from the 500 lines themselves", None), ("from 4,500 other pairs", folder / "model")):
        found = fragments(a, b, model=model, **options)
        right = [f.end_a - f.start_a for f in found if f.end_a <= ends[f.line] and f.start_b >= starts[f.line]]
        print(f"| {name} | {len(found)} | {len(right) / len(found):.0%} | {sum(right) / sum(ends):.0%} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fragment_quality(word_set("wpt-ro-en"), Path(scratch))
        print()
        speed(word_set("wpt-ro-en"), Path(scratch))
