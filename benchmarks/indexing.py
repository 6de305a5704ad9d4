"""From a file of documents to their term counts, against pyserini's own calls; then the cost of a large workspace.

python -m benchmarks.indexing [WORKSPACE]

The second table is measured on a hard-linked copy of WORKSPACE, if that is given.
"""

import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import orjson

from benchmarks.corpora import documents
from benchmarks.processes import run, seconds, write_documents
from pseudoalign.store.folder import Store

SAMPLE = 1000


def pyserini_index(file: Path, folder: Path) -> None:
    from indexer.lucene.jvm import java

    java("org.apache.logging.log4j.core.config.Configurator").setRootLevel(java("org.apache.logging.log4j.Level").ERROR)
    from pyserini.index.lucene import LuceneIndexer

    rows = map(orjson.loads, file.read_bytes().splitlines())
    raw = [orjson.dumps({"id": row["lang"] + row["id"], "contents": f"{row['title']}\n{row['text']}"}) for row in rows]
    options = ["-index", str(folder), "-stemmer", "none", "-keepStopwords", "-storeDocvectors", "-quiet"]
    indexer = LuceneIndexer(args=options, threads=2)
    for first in range(0, len(raw), 5000):
        indexer.add_batch_raw([line.decode() for line in raw[first : first + 5000]])
    indexer.close()


def against_pyserini(folder: Path, rows: list[dict[str, Any]]) -> None:
    file = write_documents(folder / "all.jsonl", rows)
    ours = seconds(run, "index", folder / "ws", file)
    reading = seconds(lambda: [shelf.counts() for shelf in Store(folder / "ws").snapshot().shelves.values()])
    theirs = seconds(pyserini_index, file, folder / "peer")

    from pyserini.index.lucene import LuceneIndexReader

    from indexer.lucene.postings import read_counts

    reader = LuceneIndexReader(str(folder / "peer"))
    sample = [row["lang"] + row["id"] for row in random.Random(0).sample(rows, SAMPLE)]
    vectors = seconds(lambda: list(map(reader.get_document_vector, sample))) * len(rows) / SAMPLE
    postings = read_counts(reader.reader).matrix.nnz
    dump = seconds(read_counts, reader.reader)
    print(f"| {len(rows):,} documents | pseudoalign | pyserini | ratio |\n|---|---|---|---|")
    for name, own, peer in [
        ("file to term counts", ours + reading, theirs + vectors),
        ("of which indexing (ours also stores and counts)", ours, theirs),
        (f"reading {postings:,} postings from one index", dump, vectors),
    ]:
        print(f"| {name} | {own:.2f} s | {peer:.2f} s | {peer / own:.1f}x |")
    print(f"\n`get_document_vector` is timed on a random {SAMPLE:,} documents and scaled.")
    print("Both sides run on the same JVM with the same options.\n")


def small_changes(folder: Path, path: Path, rows: list[dict[str, Any]]) -> None:
    shelves = Store(path).snapshot().shelves
    lang = max(shelves, key=lambda lang: len(shelves[lang]))
    ids = shelves[lang].ids(random.Random(0).sample(range(len(shelves[lang])), 100))
    new = write_documents(
        folder / "new.jsonl", [row | {"id": f"new-{n}", "lang": lang} for n, row in enumerate(rows[:100])]
    )

    def look_up() -> None:
        shelf = Store(path).snapshot().shelves[lang]
        shelf.titles(shelf.find(ids))

    print(f"| on {sum(map(len, shelves.values())):,} documents | seconds |\n|---|---|")
    print(f"| open, find 100 ids and read their titles | {seconds(look_up):.4f} |")
    print(f"| `info`, whole process | {seconds(run, 'info', path):.2f} |")
    print(f"| `index` 100 more, whole process | {seconds(run, 'index', path, new):.2f} |")
    print(f"| `remove` 100, whole process | {seconds(run, 'remove', path, '--lang', lang, '--', *ids):.2f} |")


def main() -> None:
    names = ("id", "lang", "title", "text")
    rows = [{n: row[n] for n in names} for lang in ("en", "it") for row in documents("debian-descriptions", lang)]
    given = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None
    with tempfile.TemporaryDirectory(dir=given and given.parent) as name:
        folder = Path(name)
        against_pyserini(folder, rows)
        if given:
            shutil.copytree(given, folder / "given", copy_function=os.link, ignore=shutil.ignore_patterns("*.lock"))
        small_changes(folder, folder / ("given" if given else "ws"), rows)


if __name__ == "__main__":
    main()
