"""Our speed against LaBSE, multilingual MiniLM and faiss, in one run, with every side on all cores.

    uv run --extra encoder --with faiss-cpu python -m benchmarks.speed [fitting] [using]

An encoder is timed on a random sample of the same documents, model loading left out, in the fastest of float32,
bfloat16 and dynamic int8, whatever that does to its vectors.
"""

import copy
import functools
import random
import sys
import tempfile
import warnings
from collections import deque
from itertools import cycle
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import torch

from pseudoalign import Workspace
from pseudoalign.embedding import Embedder
from pseudoalign.encoder import load

from .corpora import documents, gold_pairs
from .processes import Cost, run, seconds, write_documents, write_pairs
from .quality import ENCODERS

CORPORA = {
    "debian-descriptions": ("en", "it"),
    "lanka-outlets": ("en", "si", "ta"),
    "wiki-concepts": ("en", "de", "ar", "zh"),
    "kyoto": ("en", "ja"),
    "lctt": ("en", "zh"),
}


def contents(corpus: str, count: int) -> list[str]:
    everything = [document for lang in CORPORA[corpus] for document in documents(corpus, lang)]
    return [f"{d.get('title', '')}\n{d['text']}" for d in random.Random(0).sample(everything, count)]


@functools.cache
def fastest(encoder: str) -> Any:
    plain, texts = load(ENCODERS[encoder]), contents("debian-descriptions", 8)
    with warnings.catch_warnings(action="ignore"):
        quantized = torch.ao.quantization.quantize_dynamic(plain, {torch.nn.Linear}, torch.qint8)
    forms = {"float32": plain, "bfloat16": copy.deepcopy(plain).bfloat16(), "int8": quantized}
    times = {
        name: min(seconds(functools.partial(form.encode, texts)) for _ in range(2)) for name, form in forms.items()
    }
    print(f"{encoder} runs in {(best := min(times, key=times.__getitem__))}.", file=sys.stderr)
    return forms[best]


@functools.cache
def rate(encoder: str, corpus: str) -> float:
    """Documents a second."""
    model, texts = fastest(encoder), contents(corpus, 512 if encoder == "MiniLM" else 96)
    return len(texts) / seconds(lambda: model.encode(texts, batch_size=8))


def row(work: str, ours: str, peer: str, ratio: float | None) -> None:
    print(f"| {work} | {ours} | {peer} | {f'{ratio:.1f}x' if ratio else ''} |", flush=True)


def fit(folder: Path, corpus: str) -> tuple[int, Cost, Cost]:
    rows = [document for lang in CORPORA[corpus] for document in documents(corpus, lang)]
    file = write_documents(folder / "documents.jsonl", rows)
    known = write_pairs(folder / "known.tsv", gold_pairs(corpus, *CORPORA[corpus][:2])[:100])
    return len(rows), run("index", folder / corpus, file), run("align", folder / corpus, "--pairs", known)


def fitting(corpus: str, count: int, index: Cost, align: Cost) -> None:
    ours = f"{index.seconds:.1f} + {align.seconds:.1f} s, {max(index.gigabytes, align.gigabytes):.1f} GB"
    for encoder in ENCODERS if corpus == "debian-descriptions" else ["LaBSE"]:
        theirs = count / rate(encoder, corpus)
        work = f"`index` + `align`, {corpus}, {count:,} documents"
        row(work, ours, f"{encoder}: {theirs:,.0f} s", theirs / (index.seconds + align.seconds))


def using(path: Path) -> None:
    workspace, minilm = Workspace(path), fastest("MiniLM")
    snapshot, english = workspace._store.snapshot(), documents("debian-descriptions", "en")
    embedder, texts = Embedder(snapshot.model), [f"{d['title']}\n{d['text']}" for d in english]
    ours = len(texts) / seconds(lambda: embedder.embed("en", texts, np.zeros(len(texts), np.int32)))
    theirs = rate("MiniLM", "debian-descriptions")
    row("embedding with a saved model", f"{ours:,.0f} documents/s", f"MiniLM: {theirs:.0f} documents/s", ours / theirs)

    queries, base = (np.ascontiguousarray(snapshot.shelves[lang].vectors[:]) for lang in ("en", "it"))
    flat = faiss.IndexFlatIP(minilm.encode(["a"]).shape[1])
    flat.add(np.ascontiguousarray(base[:, : flat.d]))  # A flat search takes the same time whatever the vectors hold.
    titles = cycle(document["title"] for document in english[:200])
    ours = seconds(lambda: workspace.search(next(titles), lang="en", to="it"), times=200)
    theirs = seconds(lambda: flat.search(minilm.encode([next(titles)]).astype(np.float32), 10), times=200)
    row("one query, warm", f"{ours * 1e3:.1f} ms", f"MiniLM and faiss: {theirs * 1e3:.1f} ms", theirs / ours)

    row(
        "`search`, cold",
        f"{seconds(lambda: run('search', path, 'image viewer', '--lang', 'en'), times=5):.2f} s",
        "",
        None,
    )
    row("`--help`, cold", f"{seconds(lambda: run('--help'), times=5):.2f} s", "", None)

    flat = faiss.IndexFlatIP(base.shape[1])
    flat.add(base)
    theirs = seconds(lambda: flat.search(queries, 100))
    for work, ours in {
        "`neighbors -k 100`, Python": seconds(lambda: deque(workspace.neighbors("en", k=100), 0)),
        "`neighbors -k 100`, command": run("neighbors", path, "--lang", "en", "-k", 100).seconds,
    }.items():
        row(work, f"{ours:.2f} s", f"faiss flat: {theirs:.1f} s", theirs / ours)


def main() -> None:
    parts = sys.argv[1:] or ["fitting", "using"]
    print("| work | ours | peer | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # Before any encoder is loaded, since a child's peak memory counts what its parent held.
        costs = {corpus: fit(Path(folder), corpus) for corpus in list(CORPORA)[: None if "fitting" in parts else 1]}
        for corpus, cost in costs.items():
            fitting(corpus, *cost)
        if "using" in parts:
            using(Path(folder) / "debian-descriptions")


if __name__ == "__main__":
    main()
