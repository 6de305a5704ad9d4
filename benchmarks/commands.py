"""Seconds for each command and for its Python twin, on a small and a large collection.

    python -m benchmarks.commands

Commands are whole processes. The twins run in one process, which has loaded Java and the compiled code by then.
`sentences` gets the paired documents as two long texts. `memory`, `words`, `phrases` and `lexicon A B` get what
`bitext` kept. `serve` is timed until its first answer, and its twin until it has stopped too. The commands that need a
cluster are left out: `benchmarks.elastic` times publishing.
"""

import re
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from urllib.request import urlopen

import pseudoalign
from pseudoalign import Workspace
from pseudoalign.cli.main import main as command_line
from pseudoalign_types import Key

from .corpora import documents, gold_pairs
from .processes import PROGRAM, run, seconds, write_documents, write_pairs

COLLECTIONS = [("ntrex", "en", "lt"), ("debian-dsa", "en", "ru")]
NEED_A_CLUSTER = {"publish", "enrich"}

type Step = tuple[str, list[object], Callable[[], object]]
"""A row's name, which starts with its command; the command's arguments; and its twin."""


def steps(corpus: str, a: str, b: str) -> Iterator[Step]:
    """Later steps read what earlier ones wrote to the current folder."""
    rows, gold = documents(corpus, a) + documents(corpus, b), gold_pairs(corpus, a, b)
    file, known = write_documents(Path("all.jsonl"), rows), write_pairs(Path("known.tsv"), gold[:20])
    tested, text, key = write_pairs(Path("gold.tsv"), gold[20:1020]), rows[0]["text"][:60], gold[-1][0]
    twin, langs = Workspace(Path("twin").resolve()), ["--langs", a, b]
    yield "index", ["ws", file], lambda: twin.index(file)
    yield "align", ["ws", "--pairs", known], lambda: twin.align(known)
    yield "search", ["ws", text, "--lang", a], lambda: twin.search(text, lang=a)
    yield "neighbors", ["ws", "--lang", a], lambda: exhaust(twin.neighbors(a))
    yield "stories", ["ws"], twin.stories
    yield "move", ["ws", key.id, "out", "--lang", a], lambda: twin.move(key, "out")
    yield "pairs", ["ws"], twin.pairs
    yield "evaluate", ["ws", "--gold", tested], lambda: twin.evaluate(tested)
    yield "serve", ["ws", "--port", 0, "--no-token"], lambda: serve_twin(twin)
    yield "kibana", ["ws", "--index", "news"], lambda: twin.kibana(index="news")
    yield "info", ["ws"], twin.info
    yield "repair", ["ws"], twin.repair
    yield "export", ["ws", "a.parquet"], lambda: twin.export("b.parquet")

    texts = {Key(row["lang"], row["id"]): row["text"] for row in rows}
    whole = Path(f"{a}.txt"), Path(f"{b}.txt")
    for path, keys in zip(whole, zip(*gold, strict=True), strict=True):
        path.write_text("\n\n".join(map(texts.get, keys)), encoding="utf-8")
    yield "sentences", [*whole, *langs], lambda: pseudoalign.sentences(*whole, langs=(a, b))
    kept: list[pseudoalign.BitextPair] = []
    yield "bitext", ["ws", "-o", "review.xlsx"], lambda: kept.extend(twin.bitext().pairs)
    yield "memory", ["review.xlsx"], lambda: pseudoalign.write_tmx(pseudoalign.memory("review.xlsx"), "memory.tmx")
    pseudoalign.write_moses(kept, "corpus")
    lines = f"corpus.{a}", f"corpus.{b}"
    yield "words", [*lines, *langs], lambda: exhaust(pseudoalign.words(*lines, langs=(a, b)))
    yield "phrases", [*lines, *langs], lambda: exhaust(pseudoalign.phrases(*lines, langs=(a, b)))
    yield "lexicon A B", [*lines, *langs], lambda: pseudoalign.lexicon(*lines, langs=(a, b))
    yield "lexicon WS", ["ws", *langs], lambda: twin.lexicon(langs=(a, b))
    yield "remove", ["ws", key.id, "--lang", a], lambda: twin.remove([key])
    yield "demo", [], Workspace(Path("demo-twin").resolve()).demo


def exhaust(rows: Iterable[object]) -> None:
    deque(rows, 0)


def serve_command(*arguments: object) -> None:
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        try:
            urlopen(next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))).close()
        finally:
            process.kill()


def serve_twin(workspace: Workspace) -> None:
    with workspace.server(no_token=True) as server:
        (thread := threading.Thread(target=server.run, daemon=True)).start()
        urlopen(server.url).close()
        server.stop()
        thread.join()


def main() -> None:
    table: dict[str, list[float]] = {}
    for collection in [COLLECTIONS[0], *COLLECTIONS]:  # The first time only warms up.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, arguments, twin in steps(*collection):
                command = seconds(serve_command if name == "serve" else run, name.split()[0], *arguments)
                table.setdefault(name, []).extend([command, seconds(twin)])
        if missing := command_line.commands.keys() - NEED_A_CLUSTER - {name.split()[0] for name in table}:
            raise SystemExit(f"No step times {', '.join(sorted(missing))}.")
    heads = [f"{' '.join(each)}, {way}" for each in COLLECTIONS for way in ("command", "Python")]
    print("| |", " | ".join(heads), "|\n|---" + "|---" * len(heads) + "|")
    for name, times in table.items():
        print(f"| `{name}` |", " | ".join(f"{time:.3f}" if time < 0.1 else f"{time:.1f}" for time in times[2:]), "|")


if __name__ == "__main__":
    main()
