"""`words` beside eflomal, in error rate and time: uv run --with eflomal python -m benchmarks.words [SET...]

Ours is timed as a whole command. eflomal is timed on both directions alone, from lines already in memory, lower-cased
and without accents; its links are then joined by grow-diag-final-and.
"""

import sys
import tempfile
import time
from pathlib import Path

import eflomal
import numpy as np

from aligner.spelling import unaccented
from aligner.words.links import grow

from .processes import timed_command
from .word_sets import WordSet, links_in, word_set


def with_eflomal(data: WordSet, folder: Path) -> tuple[list[str], float]:
    a, b = ([unaccented(line.lower()) for line in text] for text in (data.a, data.b))
    paths = folder / "forward", folder / "reverse"
    start = time.perf_counter()
    eflomal.Aligner().align(a, b, links_filename_fwd=str(paths[0]), links_filename_rev=str(paths[1]))
    seconds = time.perf_counter() - start
    tests = [path.read_text().splitlines()[-len(data.gold) :] for path in paths]
    return list(map(grown, *tests)), seconds


def grown(*directions: str) -> str:
    forward, reverse = (links_in([line]) for line in directions)
    union = sorted(forward | reverse)
    _, a, b = np.array(union, np.int64).reshape(-1, 3).T.copy()
    masks = (np.array([link in links for link in union], np.bool_) for links in (forward, reverse))
    chosen = grow(a, b, np.array([0, len(a)]), *masks, a.max(initial=0) + 1, b.max(initial=0) + 1, 2)
    return " ".join(map("{}-{}".format, a[chosen], b[chosen]))


def main() -> None:
    print("| set | pairs | AER | eflomal's AER | seconds | eflomal's seconds | ratio |\n|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or ["xlwa-en-et", "wpt-ro-en", "hansards-en-fr"]:
        data = word_set(name)
        with tempfile.TemporaryDirectory() as folder:
            options = "--pretokenized", "--format", "pharaoh"
            timed_command("words", *data.write(Path(folder), slice(20)), *options)  # Compiles the loops.
            ours, seconds = timed_command("words", *data.write(Path(folder)), *options)
            theirs, peer = with_eflomal(data, Path(folder))
        print(
            f"| {name} | {len(data.a):,} | {data.error_rate(ours):.1f} | {data.error_rate(theirs):.1f} "
            f"| {seconds:.1f} | {peer:.1f} | {peer / seconds:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
