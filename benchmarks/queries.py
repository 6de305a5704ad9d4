"""The time of one search in a warm process, on a workspace that `benchmarks.scale` made.

    python -m benchmarks.queries WS

Each query is the title, or the id, of another English document.
"""

import datetime
import logging
import sys
import time
from typing import Any

import numpy as np

from pseudoalign import Workspace
from pseudoalign_types import Document

QUERIES = 100


def askers(workspace: Workspace, seed: int = 0) -> list[Document]:
    shelf = workspace._store.snapshot().shelves["en"]
    return shelf.documents(np.random.default_rng(seed).choice(len(shelf), QUERIES, replace=False))


def requests(document: Document) -> dict[str, dict[str, Any]]:
    words, like, year = {"text": document.title}, {"like": document.id}, str(document.date.year)
    return {
        "words": words,
        "words, in one year": words | {"since": year, "until": year},
        "words, in one week": words | {"since": document.date, "until": document.date + datetime.timedelta(6)},
        "all words": words | {"all_words": True},
        "document": like,
        "document, in one year": like | {"since": year, "until": year},
        "document, within 3 days": like | {"within": "3d"},
    }


def main() -> None:
    logging.disable()
    workspace = Workspace(sys.argv[1])
    for document in askers(workspace, seed=1):  # They bring the files and the compiled code into memory.
        workspace.search(document.title, lang="en")
    asked = list(map(requests, askers(workspace)))
    print("| search by | p50 ms | p90 ms | p50 CPU ms |\n|---|---|---|---|")
    for kind in asked[0]:
        times = []
        for each in asked:
            start = time.perf_counter(), time.process_time()
            workspace.search(lang="en", **each[kind])
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        (p50, cpu), (p90, _) = 1000 * np.percentile(times, [50, 90], axis=0)
        print(f"| {kind} | {p50:.0f} | {p90:.0f} | {cpu:.0f} |", flush=True)


if __name__ == "__main__":
    main()
