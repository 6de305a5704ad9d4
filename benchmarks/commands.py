"""Seconds for each workspace command and for its Python twin, on a small and a large collection.

    python -m benchmarks.commands

Commands are whole processes. The twins run in one process, which has loaded Java and the compiled code by then.
"""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from pseudoalign import Workspace

from .corpora import documents, gold_pairs
from .processes import run, seconds, write_documents, write_pairs

COLLECTIONS = [("ntrex", "en", "lt"), ("debian-dsa", "en", "ru")]


type Step = tuple[str, list[object], Callable[[Workspace], object]]


def steps(folder: Path, corpus: str, a: str, b: str) -> Iterator[Step]:
    rows, gold = documents(corpus, a) + documents(corpus, b), gold_pairs(corpus, a, b)
    file, known = write_documents(folder / "all.jsonl", rows), write_pairs(folder / "known.tsv", gold[:20])
    tested, text, key = write_pairs(folder / "gold.tsv", gold[20:1020]), rows[0]["text"][:60], gold[-1][0]
    yield "index", [file], lambda workspace: workspace.index(file)
    yield "align", ["--pairs", known], lambda workspace: workspace.align(known)
    yield "search", [text, "--lang", a], lambda workspace: workspace.search(text, lang=a)
    yield "neighbors", ["--lang", a], lambda workspace: deque(workspace.neighbors(a), 0)
    yield "pairs", [], lambda workspace: workspace.pairs()
    yield "evaluate", ["--gold", tested], lambda workspace: workspace.evaluate(tested)
    yield "bitext", [], lambda workspace: workspace.bitext()
    yield "lexicon", ["--langs", a, b], lambda workspace: workspace.lexicon(langs=(a, b))
    yield "info", [], lambda workspace: workspace.info()
    yield "export", [folder / "a.parquet"], lambda workspace: workspace.export(folder / "b.parquet")
    yield "remove", [key.id, "--lang", a], lambda workspace: workspace.remove([key])


def main() -> None:
    table: dict[str, list[float]] = {}
    for collection in [COLLECTIONS[0], *COLLECTIONS]:  # The first time only warms up.
        with tempfile.TemporaryDirectory() as name:
            workspace = Workspace(Path(name, "twin"))
            for verb, arguments, twin in steps(Path(name), *collection):
                table.setdefault(verb, []).extend(
                    [run(verb, Path(name, "ws"), *arguments).seconds, seconds(twin, workspace)]
                )
    heads = [f"{' '.join(each)}, {way}" for each in COLLECTIONS for way in ("command", "Python")]
    print("| |", " | ".join(heads), "|\n|---" + "|---" * len(heads) + "|")
    for verb, times in table.items():
        print(f"| `{verb}` |", " | ".join(f"{time:.3f}" if time < 0.1 else f"{time:.1f}" for time in times[2:]), "|")


if __name__ == "__main__":
    main()
