"""What a day costs in a large archive, and what `pairs` costs with many languages.

    python -m benchmarks.daily [WORKSPACE...]

Each WORKSPACE is one that `benchmarks.scale` left. A copy of it, made of hard links, gets three days of 1,000 further
documents, and after each the stories of the last week are listed. If ELASTICSEARCH_URL is set, the copy is published
first and after each day. The many languages are the same invented documents, each with its letters exchanged.
"""

import datetime
import math
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import batched, dropwhile, islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from es_plugin_client.server import connect
from pseudoalign import Workspace

from .elastic import scratch_name
from .processes import Cost, run, write_documents
from .scale import LANGS, invented

DAYS, DAY = 3, 1000
LANGUAGES, EACH = 40, 60


def cell(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s ({cost.cpu_seconds:.1f} CPU s)"


def days(archive: Path) -> None:
    languages = Workspace(archive).info().languages
    size, last = sum(each.documents for each in languages), max(filter(None, (each.last_date for each in languages)))
    held = math.ceil(size / 1.8)
    later = islice(dropwhile(lambda document: int(document["id"][2:]) < held, invented(held + DAYS * DAY)), DAYS * DAY)
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder, ExitStack() as stack:
        copy, alias = Path(folder, "ws"), ""
        shutil.copytree(archive, copy, copy_function=os.link, ignore=shutil.ignore_patterns("*.lock"))
        if os.environ.get("ELASTICSEARCH_URL"):
            alias = stack.enter_context(scratch_name(stack.enter_context(connect(None))))
            print(f"| {size:,} | all | | {cell(run('publish', copy, '--index', alias))} | | |", flush=True)
        for number, documents in enumerate(batched(later, DAY), 1):
            date = last + datetime.timedelta(number)
            file = write_documents(Path(folder, "day.jsonl"), (each | {"date": date} for each in documents))
            cells = [cell(run("index", copy, file)), cell(run("publish", copy, "--index", alias)) if alias else ""]
            week = "--since", date - datetime.timedelta(6), "--until", date
            cells += [cell(run("stories", copy, *week, *reader)) for reader in ((), ("--lang", LANGS[0]))]
            print(f"| {size:,} | {number} |", " | ".join(cells), "|", flush=True)


def in_many_languages() -> Iterator[dict[str, Any]]:
    originals = list(invented(2 * EACH))
    for number in range(LANGUAGES):
        letters = "".join(random.Random(number).sample(ascii_lowercase, 26))
        cipher = str.maketrans(ascii_lowercase, letters)
        for document in islice((each for each in originals if each["lang"] == LANGS[number % 2]), EACH):
            texts = {name: document[name].lower().translate(cipher) for name in ("title", "text")}
            yield document | texts | {"lang": f"x-l{number}", "id": document["id"][2:]}


def many_languages(folder: Path) -> None:
    run("index", folder / "ws", write_documents(folder / "all.jsonl", in_many_languages()))
    costs = run("align", folder / "ws"), run("pairs", folder / "ws")
    pairs = Workspace(folder / "ws").pairs()
    right = sum(pair.id_a == pair.id_b for pair in pairs) / len(pairs)
    print("| languages | documents | align | pairs | listed | right |\n" + "|---" * 6 + "|")
    print(f"| {LANGUAGES} | {EACH} each |", " | ".join(map(cell, costs)), f"| {len(pairs):,} | {right:.3f} |")


def main() -> None:
    print("| documents | day | index | publish | stories of a week | with --lang |\n" + "|---" * 6 + "|")
    for archive in sys.argv[1:]:
        days(Path(archive))
    print()
    with tempfile.TemporaryDirectory() as folder:
        many_languages(Path(folder))


if __name__ == "__main__":
    main()
