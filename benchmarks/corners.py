"""The cost of a first run, of one very long line, and of `bitext` as a workspace grows.

    python -m benchmarks.corners [WORKSPACE...]

A first run has an empty folder for Numba's code, and 200 lines of wpt-ro-en. The long line is the start of the same
text without its line ends. Each WORKSPACE is one that `benchmarks.scale` left.
"""

import os
import sys
import tempfile
from bisect import bisect
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

from pseudoalign import Workspace

from .processes import Cost, run
from .word_sets import word_set

LONG_LINE_BYTES = 2_500_000


def row(work: str, cost: Cost) -> None:
    print(f"| {work} | {cost.seconds:.1f} | {cost.gigabytes:.1f} |", flush=True)


def main() -> None:
    print("| work | seconds | GB |\n|---|---|---|")
    data = word_set("wpt-ro-en")
    with tempfile.TemporaryDirectory() as folder:
        short = data.write(Path(folder), slice(200))
        for command, *options in (["sentences", "--presplit"], ["words"]):
            with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, command))):
                row(f"the first `{command}`", run(command, *short, *options))
        count = bisect(list(accumulate(len(line.encode()) + 1 for line in data.a)), LONG_LINE_BYTES)
        long = data._replace(a=[" ".join(data.a[:count])], b=[" ".join(data.b[:count])]).write(Path(folder))
        for command in ("words", "phrases", "lexicon"):
            row(f"`{command}` on one line of 2.5 MB", run(command, *long))
    for path in sys.argv[1:]:
        row(f"`bitext` on {len(Workspace(path).pairs()):,} pairs of documents", run("bitext", path))


if __name__ == "__main__":
    main()
