"""How good the stories are on the labelled days of lanka-outlets, after `align` and live.

    python -m benchmarks.stories

The labels are model-labelled. Only labelled documents of one block of days are compared with each other.
"""

import gzip
import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import combinations
from pathlib import Path
from statistics import fmean, harmonic_mean

from pseudoalign import Key, Workspace

from .corpora import DATA, documents

CORPUS, LANGS = "lanka-outlets", ("en", "si", "ta")

type Labels = Mapping[Key, Hashable]


def labelled() -> dict[Key, str]:
    """A story's first letter is its block of days."""
    with gzip.open(DATA / "documents" / CORPUS / "stories.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = [line.split("\t") for line in lines][1:]
    return {Key(*member.split(":")): story for story, members, _ in rows for member in members.split(",")}


def pairs_and_gaps(labels: Labels) -> tuple[set[object], set[object]]:
    """The pairs across languages, and the documents whose story has no English one."""
    stories = defaultdict(list)
    for key in sorted(labels):
        stories[labels[key]].append(key)
    pairs = {(a, b) for keys in stories.values() for a, b in combinations(keys, 2) if a.lang != b.lang}
    return {*pairs}, {key for keys in stories.values() if all(key.lang != "en" for key in keys) for key in keys}


def figures(gold: Mapping[Key, str], listed: Labels) -> list[float]:
    found = {key: (story[0], listed[key]) for key, story in gold.items()}
    both, shares = Counter((gold[key], found[key]) for key in gold), []
    for side in (found, gold):
        sizes = Counter(side.values())
        shares.append(fmean(both[gold[key], found[key]] / sizes[side[key]] for key in gold))
    sets = zip(pairs_and_gaps(found), pairs_and_gaps(gold), strict=True)
    return [harmonic_mean(shares), *(2 * len(ours & true) / (len(ours) + len(true)) for ours, true in sets)]


def stories_of(workspace: Workspace) -> Labels:
    return {Key(row.lang, row.id): row.story for row in workspace.story_documents()}


def quality(folder: Path) -> None:
    gold, rows = labelled(), [row for lang in LANGS for row in documents(CORPUS, lang)]
    days = sorted({row["date"] for row in rows if (row["lang"], row["id"]) in gold})
    print("| | B-cubed F1 | cross-language F1 | gap F1 | ids kept by a refit |\n" + "|---" * 5 + "|")
    for name, late in (("After `align`", []), ("Indexed a day at a time", days)):
        workspace = Workspace(folder / str(len(late)))
        workspace.index(row for row in rows if row["date"] not in late)
        workspace.align()
        for day in late:
            workspace.index(row for row in rows if row["date"] == day)
        before, kept = stories_of(workspace), ""
        if late:
            workspace.align()
            after = stories_of(workspace)
            kept = f"{fmean(before[key] == after[key] for key in gold):.3f}"
        print("|", " | ".join([name, *(f"{figure:.3f}" for figure in figures(gold, before)), kept]), "|", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        quality(Path(folder))


if __name__ == "__main__":
    main()
