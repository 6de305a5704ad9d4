"""The evaluation corpora, which are not part of the repository."""

import gzip
import os
import random
from pathlib import Path
from typing import Any

import orjson

from pseudoalign_types import Key

DATA = Path(os.environ.get("PSEUDOALIGN_DATA", "../shared/data")).resolve()
CACHE = Path(__file__).with_name("cache")


def documents(corpus: str, lang: str) -> list[dict[str, Any]]:
    """One language's documents, with their gold `topics`, in order of id."""
    with gzip.open(DATA / "documents" / corpus / f"{lang}.jsonl.gz") as lines:
        return sorted(map(orjson.loads, lines), key=lambda document: document["id"])


def gold_pairs(corpus: str, lang_a: str, lang_b: str, shuffle: int = 0) -> list[tuple[Key, Key]]:
    """One-to-one gold pairs in a seeded random order: the first few serve as the known pairs."""
    with gzip.open(DATA / "documents" / corpus / "pairs.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = [(Key(*row[:2]), Key(*row[2:4])) for row in map(str.split, lines)]
    pairs = sorted(p for a, b in rows for p in ((a, b), (b, a)) if (p[0].lang, p[1].lang) == (lang_a, lang_b))
    random.Random(shuffle).shuffle(pairs)
    used: set[Key] = set()
    one_to_one = []
    for pair in pairs:
        if used.isdisjoint(pair):
            used.update(pair)
            one_to_one.append(pair)
    return one_to_one
