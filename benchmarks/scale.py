"""Time, memory and quality of `index` and `align` on collections of any size.

    python -m benchmarks.scale FOLDER [SIZE...]

Each invented pair is the title of one Debian package description and a paragraph from each of two others, in English
and in Italian, on a random day of ten years. One in five is told in only one language. Since the pairs would soon use
up the corpus's words, rare words are respelled anew in each stretch of pairs, as many as Heaps' law asks for with
the exponent measured on the corpus itself. The workspaces stay in FOLDER.
"""

import datetime
import math
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from pseudoalign import Key, Workspace
from pseudoalign.embedding import Embedder

from .corpora import documents, gold_pairs
from .processes import run, write_documents, write_pairs

LANGS = "en", "it"
STRETCH = 20_000
WORD = re.compile(r"[^\W\d]{4,}")


def sources() -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
    """Titles and paragraphs, each in both languages."""
    by_key = {(lang, d["id"]): d for lang in LANGS for d in documents("debian-descriptions", lang)}
    titles, paragraphs = set(), set()
    for pair in gold_pairs("debian-descriptions", *LANGS):
        titles.add(tuple(by_key[key]["title"] for key in pair))
        english, italian = (by_key[key]["text"].split("\n") for key in pair)
        if len(english) == len(italian):
            paragraphs.update(zip(english, italian, strict=True))
    return sorted(titles), sorted(paragraphs)


def invented(count: int) -> Iterator[dict[str, Any]]:
    rng, (titles, paragraphs) = random.Random(0), sources()
    rng.shuffle(paragraphs)
    half, whole = (Counter(WORD.findall(" ".join(map(" ".join, paragraphs[::step])).lower())) for step in (2, 1))
    exponent, rare = math.log2(len(whole) / len(half)), sorted(word for word, times in whole.items() if times <= 4)
    respelled: dict[str, str] = {}
    for pair in range(count):
        if pair and not pair % STRETCH:
            growth = (pair / STRETCH + 1) ** exponent - (pair / STRETCH) ** exponent
            chosen = rng.sample(rare, min(len(rare), int(growth * len(whole))))
            respelled = {word: "".join(rng.choices(ascii_lowercase, k=2)) + word for word in chosen}
        parts, day = (
            (rng.choice(titles), *rng.sample(paragraphs, 2)),
            datetime.date(2015, 1, 1).toordinal() + rng.randrange(3650),
        )
        for side, lang in enumerate(LANGS):
            if pair % 10 != side:
                title, *text = (WORD.sub(lambda m: respelled.get(m[0].lower(), m[0]), p[side]) for p in parts)  # noqa: B023
                date = datetime.date.fromordinal(day + side * rng.randrange(3))
                yield {"id": name(pair, lang).id, "lang": lang, "title": title, "text": "\n".join(text), "date": date}


def name(pair: int, lang: str) -> Key:
    return Key(lang, f"{lang}{pair}")


def measure(folder: Path, size: int) -> None:
    count = math.ceil(size / 1.8)
    file, path = folder / f"{size}.jsonl", folder / f"workspace-{size}"
    if path.exists():
        sys.exit(f"{path} is in the way")
    if not file.exists():
        write_documents(file, invented(count))
    chosen = [pair for pair in random.Random(0).sample(range(count), 1500) if pair % 10 > 1]
    gold = [(name(pair, "en"), name(pair, "it")) for pair in chosen]
    costs = run("index", path, file), run("align", path, "--pairs", write_pairs(folder / "known.tsv", gold[:100]))
    workspace = Workspace(path)
    results, pairs = workspace.evaluate(gold[100:]), workspace.pairs()
    right = sum(pair.id_a[2:] == pair.id_b[2:] for pair in pairs)
    saved = workspace._store.snapshot().require_model()
    cells = [f"{size:,}", f"{sum(len(words.vocabulary) for words in Embedder(saved).model.words.values()):,}"]
    cells += [f"{cost.seconds:.0f} s ({cost.cpu_seconds:.0f} CPU s), {cost.gigabytes:.1f} GB" for cost in costs]
    cells += [
        f"{sum(array.nbytes for array in saved.arrays.values()) / 1e6:.0f} MB",
        f"{sum(r.mrr for r in results) / 2:.3f}",
    ]
    print("|", " | ".join([*cells, f"{right / len(pairs):.3f}", f"{right / (0.8 * count):.3f}"]), "|", flush=True)


def main() -> None:
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    print("| documents | terms | index | align | model | MRR | pair precision | pair recall |\n" + "|---" * 8 + "|")
    for size in map(int, sys.argv[2:] or (100_000, 1_000_000)):
        measure(folder, size)


if __name__ == "__main__":
    main()
