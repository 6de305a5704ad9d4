"""How far `pairs` can be trusted, also on flawed input and with many languages.

    python -m benchmarks.pairs [pairs] [languages]

Known pairs are left out of the counts.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import Any

from pseudoalign import Key, Workspace

from .corpora import documents, gold_pairs

type Documents = list[dict[str, Any]]
type Pairs = list[tuple[Key, Key]]


@contextmanager
def aligned(rows: Documents, known: Pairs) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.index(rows)
        workspace.align(known)
        yield workspace


def corpus(name: str, a: str, b: str) -> tuple[Documents, Pairs, Pairs]:
    gold = gold_pairs(name, a, b)
    return documents(name, a) + documents(name, b), gold[:100], gold[100:]


def without(rows: Documents, keys: set[Key]) -> Documents:
    return [row for row in rows if (row["lang"], row["id"]) not in keys]


def orphaned(rows: Documents, known: Pairs, tested: Pairs) -> tuple[Documents, Pairs, Pairs]:
    return without(rows, {pair[n % 5 % 2] for n, pair in enumerate(tested) if n % 5}), known, tested[::5]


def cases() -> Iterator[tuple[str, Documents, Pairs, Pairs]]:
    rows, known, tested = corpus("lanka-hiru", "en", "si")
    yield "lanka-hiru en si", rows, known, tested
    wrong = [(known[n][0], known[(n + 1) % 10][1]) for n in range(10)]
    yield "the same, a tenth of the known pairs wrong", rows, wrong + known[10:], tested
    yield (
        "the same, every other date missing",
        [r | {"date": None} if n % 2 else r for n, r in enumerate(rows)],
        known,
        tested,
    )
    dates = random.Random(0).sample([row["date"] for row in rows], len(rows))
    yield "the same, dates shuffled", [r | {"date": date} for r, date in zip(rows, dates, strict=True)], known, tested
    yield "the same, four pairs in five lose one side", *orphaned(rows, known, tested)
    yield "that, with no known pairs", *orphaned(rows, [], known + tested)
    yield "lanka-hiru en ta", *corpus("lanka-hiru", "en", "ta")
    rows, known, tested = corpus("libreoffice-help", "en", "om")
    paired = {key for pair in known + tested for key in pair}
    yield "libreoffice-help en om (near-duplicates)", [r for r in rows if (r["lang"], r["id"]) in paired], known, tested
    rows, known, tested = corpus("kyoto", "en", "ja")
    yield "kyoto en ja", rows, known, tested
    yield "the same, four pairs in five lose one side", *orphaned(rows, known, tested)
    yield "lanka-hiru en against kyoto ja (unrelated)", documents("lanka-hiru", "en") + documents("kyoto", "ja"), [], []


def mrr(workspace: Workspace, tested: Pairs) -> str:
    return f"{fmean(result.mrr for result in workspace.evaluate(tested)):.3f}" if tested else ""


def pairs() -> None:
    print("| case | pairs | precision | recall | F1 | right at 0.9 or more | MRR |\n" + "|---" * 7 + "|")
    for name, rows, known, tested in cases():
        with aligned(rows, known) as workspace:
            gold = {(*a, *b) for a, b in tested}
            found = [(pair[:4] in gold, pair.confidence) for pair in workspace.pairs(lang="en") if not pair.known]
            right, sure = sum(each for each, _ in found), [each for each, confidence in found if confidence >= 0.9]
            shares = (
                (right / len(found), right / len(gold), 2 * right / (len(found) + len(gold)), fmean(sure))
                if gold
                else ()
            )
            cells = [f"{share:.3f}" for share in shares] or [""] * 4
            print(f"| {name} | {len(found):,} |", " | ".join(cells), f"| {mrr(workspace, tested)} |", flush=True)


def languages() -> None:
    print("| aligned together | tested | MRR |\n|---|---|---|")
    for name, others, count in ("lanka-hiru", "si ta", 100), ("xquad", "ar de el es hi ro ru th tr vi zh", 40):
        langs = others.split()
        rows = [row for lang in ("en", *langs) for row in documents(name, lang)]
        with aligned(rows, [pair for lang in langs for pair in gold_pairs(name, "en", lang)[:count]]) as workspace:
            lowest = min(mrr(workspace, gold_pairs(name, "en", lang)) for lang in langs)
            print(f"| {name}: en {others}; {count} known pairs of each with en | the worst with en | {lowest} |")
            if tested := gold_pairs(name, *langs[:2]):
                print(f"| the same | {' '.join(langs[:2])}, with no known pair | {mrr(workspace, tested)} |")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["pairs", "languages"]:
        {"pairs": pairs, "languages": languages}[part]()
