"""The written lexicon against MUSE's word lists: uv run python -m benchmarks.lexicon"""

import csv
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from aligner.spelling import unaccented
from indexer.reading.text import read_lines
from indexer.tokens import tokenize
from pseudoalign import Workspace

from .corpora import DATA, documents, gold_pairs
from .processes import timed_command
from .word_sets import word_set

HEADER = "| method | entries | P@1 | without identical pairs | by exact look-up | seconds |\n|---|---|---|---|---|---|"
RUNS = {
    "default": [],
    "links": ["--method", "links"],
    "cognates": ["--method", "cognates"],
    "co-occurrence, seeded by links": ["--method", "cooccurrence"],
    "co-occurrence, seeded by identical words": ["--method", "cooccurrence", "--seed", "identical"],
}


def gold_lexicon(name: str) -> dict[str, set[str]]:
    gold = defaultdict(set)
    for source, target in map(str.split, read_lines(DATA / "lexicons/muse" / name)):
        gold[source].add(target)
    return gold


def precisions(lines: list[str], gold: dict[str, set[str]]) -> str:
    """P@1 over all words, over those that are not their own translation, and over all by exact look-up.

    Otherwise a word that is not listed is looked up again without its accents. A word not found counts as wrong.
    """
    exact, folded = {}, {}
    for row in csv.DictReader(lines, delimiter="\t"):
        source, target = row["source"].lower(), row["target"].lower()
        exact.setdefault(source, target)
        folded.setdefault(unaccented(source), target)
    right = {word: exact.get(word, folded.get(unaccented(word))) in gold[word] for word in gold}
    strict = [exact.get(word) in gold[word] for word in gold]
    shares = list(right.values()), [right[word] for word in gold if word not in gold[word]], strict
    return " | ".join(f"{100 * sum(share) / len(share):.1f}" for share in shares)


def from_workspace(folder: Path) -> None:
    """No pair is given to `align`. The gold is cut down to the words that stand at least three times in the text."""
    wanted = {key for pair in gold_pairs("debian-descriptions", "en", "it")[:2000] for key in pair}
    chosen = [
        {name: document[name] for name in ("lang", "id", "title", "text") if name in document}
        for lang in ("en", "it")
        for document in documents("debian-descriptions", lang)
        if (lang, document["id"]) in wanted
    ]
    workspace = Workspace(folder)
    workspace.index(chosen)
    workspace.align()
    english = (f"{document.get('title', '')} {document['text']}" for document in chosen if document["lang"] == "en")
    counts = Counter(token for text in english for token in tokenize(text))
    gold = gold_lexicon("en-it.train.tsv") | gold_lexicon("en-it.test.tsv")
    gold = {word: translations for word, translations in gold.items() if counts[word] >= 3}
    print(f"\nA workspace of {len(chosen):,} package descriptions, en to it, on {len(gold):,} words.\n\n{HEADER}")
    for name, options in (("default", []), ("term vectors", ["--method", "vectors"])):
        rows, seconds = timed_command("lexicon", str(folder), "--langs", "en", "it", *options)
        print(f"| {name} | {len(rows) - 1:,} | {precisions(rows, gold)} | {seconds:.1f} |", flush=True)


def from_files() -> None:
    data, gold = word_set("wpt-ro-en"), gold_lexicon("ro-en.test.tsv")
    print(
        "| method | entries | P@1 | without identical pairs | by exact look-up | seconds |\n|---|---|---|---|---|---|"
    )
    runs = [("default, on a twentieth of the text", slice(None, None, 20), [])]
    with tempfile.TemporaryDirectory() as folder:
        timed_command("lexicon", *data.write(Path(folder), slice(200)))  # Compiles the loops.
        for name, lines, options in [(name, slice(None), options) for name, options in RUNS.items()] + runs:
            rows, seconds = timed_command("lexicon", *data.write(Path(folder), lines), *options)
            print(f"| {name} | {len(rows) - 1:,} | {precisions(rows, gold)} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    from_files()
    with tempfile.TemporaryDirectory() as scratch:
        from_workspace(Path(scratch) / "ws")
