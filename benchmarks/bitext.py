"""`bitext` on kyoto, and what `align --bitext` gains: python -m benchmarks.bitext [mining] [training] [speed]

`speed` needs `uv run --with galechurch`. The peer only splits the same pairs of documents with sentencex and aligns
their lengths: it neither checks the pairs nor cleans them.
"""

import random
import sys
import tempfile
import time
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import sentencex

from pseudoalign import Workspace
from pseudoalign.sentence_pairs.rows import SentencePair
from pseudoalign.sentence_pairs.splitting import split_sentences
from pseudoalign.sentence_pairs.writing import write_tmx

from .corpora import documents, gold_pairs
from .processes import seconds

ARTICLES = 1000
KNOWN_PAIRS = 100


def parallel_lines(corpus: str, lang: str) -> list[list[tuple[str, str]]]:
    """The pairs of lines, with English second, of each pair of documents that has equally many."""
    lines = {(d["lang"], d["id"]): d["text"].split("\n") for side in (lang, "en") for d in documents(corpus, side)}
    pairs = [(lines[a], lines[b]) for a, b in gold_pairs(corpus, lang, "en")]
    return [list(zip(a, b, strict=True)) for a, b in pairs if len(a) == len(b)]


def bare(text: str) -> str:
    return "".join(text.split())


class Damaged:
    """One side of an article as running text, less a tenth of its lines."""

    def __init__(self, lines: list[str], lang: str, rng: random.Random) -> None:
        self.kept = [number for number in range(len(lines)) if rng.random() >= 0.1]
        self.text = ("" if lang == "ja" else " ").join(lines[number] for number in self.kept)
        self._line_ends = list(accumulate(len(bare(lines[number])) for number in self.kept))
        self._starts = [0, *accumulate(len(bare(sentence)) for sentence in split_sentences(self.text, lang))]

    def lines_under(self, sentences: tuple[int, ...]) -> list[int]:
        first, last = self._starts[sentences[0]], self._starts[sentences[-1] + 1] - 1
        return self.kept[bisect_right(self._line_ends, first) : bisect_right(self._line_ends, last) + 1]


def mining(folder: Path) -> None:
    rng, articles = random.Random(0), parallel_lines("kyoto", "ja")[:ARTICLES]
    damaged = {
        (lang, str(number)): Damaged([pair[side] for pair in article], lang, rng)
        for number, article in enumerate(articles)
        for side, lang in enumerate(("ja", "en"))
    }
    damaged = {key: side for key, side in damaged.items() if side.text}
    workspace = Workspace(folder / "mining")
    workspace.index([{"lang": lang, "id": id, "text": side.text} for (lang, id), side in damaged.items()])
    both = [id for lang, id in damaged if lang == "ja" and ("en", id) in damaged]
    workspace.align([(("ja", id), ("en", id)) for id in both[:KNOWN_PAIRS]])
    start = time.process_time()
    pairs, _, (counts,) = workspace.bitext(lang="ja")
    print(f"{len(articles):,} articles; {time.process_time() - start:.0f} CPU seconds; {counts}\n")

    surviving = ((id, set(damaged["ja", id].kept) & set(damaged["en", id].kept)) for id in both)
    gold = {tuple(map(bare, articles[int(id)][line])) for id, lines in surviving for line in lines}
    same, overlapping, exact = [], [], []
    for pair in pairs:
        a, b = damaged["ja", pair.id_a].lines_under(pair.lines_a), damaged["en", pair.id_b].lines_under(pair.lines_b)
        if pair.id_a == pair.id_b and (shared := set(a) & set(b)):
            overlapping.append({tuple(map(bare, articles[int(pair.id_a)][line])) for line in shared})
            same += overlapping[-1:] if a == b else []
        if (texts := (bare(pair.text_a), bare(pair.text_b))) in gold:
            exact.append({texts})
    print("| a pair is right if its two sides | precision | recall |\n|---|---|---|")
    for rule, right in (
        ("share a true pair of lines", overlapping),
        ("come from just the same lines", same),
        ("are exactly one true pair of lines", exact),
    ):
        print(f"| {rule} | {len(right) / len(pairs):.3f} | {len(set().union(*right)) / len(gold):.3f} |")


def training(folder: Path) -> None:
    """Whole articles align without any help. Short texts teach less, and there a bitext shows its worth."""
    articles = parallel_lines("kyoto", "ja")
    segments = [pair for article in articles[:300] for pair in article][:5000]
    write_tmx([SentencePair("", (0,), (0,), 1, *pair) for pair in segments], folder / "known.tmx", langs=("ja", "en"))
    print("| documents | segments of bitext | P@1 | pairs found | right |\n|---|---|---|---|---|")
    for name, part in ("last two lines", slice(-2, None)), ("whole articles", slice(None)):
        workspace = Workspace(folder / name)
        workspace.index(
            [
                {"lang": lang, "id": str(number), "text": "\n".join(pair[side] for pair in article[part])}
                for number, article in enumerate(articles[-200:])
                for side, lang in enumerate(("ja", "en"))
            ]
        )
        gold = [(("ja", str(number)), ("en", str(number))) for number in range(200)]
        for bitext in [], [folder / "known.tmx"]:
            workspace.align(bitext=bitext)
            found, p1 = workspace.pairs(), workspace.evaluate(gold, lang="ja")[0].p1
            right = sum(pair.id_a == pair.id_b for pair in found)
            print(f"| {name} | {len(segments) * len(bitext):,} | {p1:.3f} | {len(found)} | {right} |", flush=True)


def speed(folder: Path) -> None:
    import galechurch

    langs, workspace = ("en", "ru"), Workspace(folder / "speed")
    texts = {(row["lang"], row["id"]): row["text"] for lang in langs for row in documents("debian-dsa", lang)}
    workspace.index([{"lang": lang, "id": id, "text": text} for (lang, id), text in texts.items()])
    workspace.align()
    pairs = workspace.bitext(lang="en").documents  # Compiles or loads the loops.

    def peer() -> None:
        for pair in pairs:
            galechurch.align(*(sentencex.segment(key[0], texts[key]) for key in (pair[:2], pair[2:4])))

    ours, theirs = seconds(workspace.bitext), seconds(peer)
    print(f"{len(pairs):,} pairs of documents: {ours:.1f} s, and galechurch {theirs:.1f} s: {theirs / ours:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ["mining", "training"]:
            {"mining": mining, "training": training, "speed": speed}[part](Path(scratch))
