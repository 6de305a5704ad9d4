"""Ranking quality of every method, and of neural encoders, on the same splits.

    uv run --extra encoder python -m benchmarks.quality [--cases PATTERN] [--columns NAME...] [--bfloat16]

Every cell comes from a `Workspace`: `index`, `align`, then `evaluate` or `neighbors`. An encoder alone is
added as a method, so it gets the same hubness correction and date prior. Its vectors are cached, and so is each
finished cell, in benchmarks/cache/: the whole table takes LaBSE many hours on two cores.
"""

import argparse
import os
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import orjson

from aligner.arrays import Floats
from aligner.documents.embedding import Embedding
from aligner.documents.encoder_view import EncoderView
from aligner.documents.fitting import completed
from aligner.documents.learnt import Learnt
from aligner.documents.methods import METHODS, Method
from aligner.documents.space import Collection, Training, pairs_between
from pseudoalign import Key, Workspace
from pseudoalign.encoder import load
from pseudoalign_types import Progress

from .corpora import CACHE, documents, gold_pairs

ENCODERS = {
    "MiniLM": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "LaBSE": "sentence-transformers/LaBSE",
}
COLUMNS = ["manifold", "lsi", "MiniLM", "LaBSE", "joint", "joint+LaBSE"]


@dataclass(frozen=True)
class Case:
    corpus: str
    langs: tuple[str, str]
    figure: str = "mrr"
    known: int = 100
    paired_only: bool = False
    dates: bool = True
    late: int = 0


_SINHALA = Case("lanka-hiru", ("en", "si"))
CASES = {
    "wiki-concepts en de": Case("wiki-concepts", ("en", "de")),
    "wiki-concepts en ar, no known pairs": Case("wiki-concepts", ("en", "ar"), known=0),
    "wiki-concepts en zh": Case("wiki-concepts", ("en", "zh")),
    "mlqa de zh": Case("mlqa", ("de", "zh")),
    "lanka-hiru en si": _SINHALA,
    "lanka-hiru en si, no dates": replace(_SINHALA, dates=False),
    "lanka-hiru en si, no known pairs": replace(_SINHALA, known=0),
    "lanka-hiru en si, 300 pairs added later": replace(_SINHALA, late=300),
    "lanka-hiru en ta": Case("lanka-hiru", ("en", "ta")),
    "libreoffice-help en om": Case("libreoffice-help", ("en", "om"), paired_only=True),
    "libreoffice-help en dz": Case("libreoffice-help", ("en", "dz"), paired_only=True),
    "kyoto en ja": Case("kyoto", ("en", "ja")),
    "kyoto en ja, same topic in the top 10": Case("kyoto", ("en", "ja"), "topics"),
    "lctt en zh": Case("lctt", ("en", "zh")),
    "debian-descriptions en it": Case("debian-descriptions", ("en", "it")),
    "xquad en ar, 40 known pairs": Case("xquad", ("en", "ar"), known=40),
}


@dataclass(frozen=True)
class NoSpace:
    languages: tuple[str, ...]

    def embed(self, lang: str, collection: Collection) -> Floats:
        return np.zeros((len(collection), 0), np.float32)


def encoder_alone(training: Training, options: object, progress: Progress) -> Learnt:
    """The encoder's own vectors, with a date prior from the pairs that they find as well as the known ones."""
    langs = tuple(training.collections)
    view = EncoderView(training.encoder, dict.fromkeys(langs, np.zeros(1, np.float32)), dict.fromkeys(langs, 1.0))
    embedding = Embedding(NoSpace(langs), encoder=view)
    matches = completed(training, "encoder", Learnt(embedding, training.known)).matches
    found = {route: each.confident() for route, each in matches.items()}
    return Learnt(embedding, {langs: np.vstack([pairs_between(x, *langs) for x in (training.known, found)])}, matches)


METHODS["encoder"] = Method(f"{__name__}:NoSpace", f"{__name__}:encoder_alone", takes_more_text=True)


def measure(case: Case, column: str) -> float | None:
    """None where the method cannot run."""
    method, _, beside = column.partition("+")
    if method in ("manifold", "lsi") and not case.known:
        return None
    gold = gold_pairs(case.corpus, *case.langs)
    known, tested = gold[: case.known], gold[case.known : case.known + case.late if case.late else None]
    paired, late = ({key for pair in pairs for key in pair} for pairs in (gold, tested[: case.late]))
    rows = {Key(lang, row["id"]): row for lang in case.langs for row in documents(case.corpus, lang)}
    hidden = {"topics": None} | ({} if case.dates else {"date": None})
    given = {key: row | hidden for key, row in rows.items() if key in paired or not case.paired_only}
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.index(row for key, row in given.items() if key not in late)
        workspace.align(
            known, method="encoder" if method in ENCODERS else method, encoder=ENCODERS.get(beside or method)
        )
        workspace.index([given[key] for key in sorted(late)])
        if case.figure == "topics":
            return _same_topic(workspace, rows, tested)
        return fmean(result.mrr for result in workspace.evaluate(tested))


def _same_topic(workspace: Workspace, rows: dict[Key, dict[str, Any]], tested: list[tuple[Key, Key]]) -> float:
    """The share of the ten best documents, other than the partner, that have one of the query's topics."""
    partners, found = dict(tested) | {b: a for a, b in tested}, defaultdict(list)
    for key in tested[0]:
        for neighbor in workspace.neighbors(key.lang, k=11):
            own, other = Key(*neighbor[:2]), Key(*neighbor[2:4])
            if own in partners and other != partners[own] and (topics := set(rows[own].get("topics", ()))):
                found[own].append(not topics.isdisjoint(rows[other].get("topics", ())))
    return fmean(fmean(each[:10]) for each in found.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", default="", help="a regular expression")
    parser.add_argument("--columns", nargs="+", default=COLUMNS, choices=[*COLUMNS, "anchors", "joint+MiniLM"])
    parser.add_argument("--fresh", action="store_true", help="measure cached cells again")
    parser.add_argument("--bfloat16", action="store_true", help="much quicker on a processor that has it")
    options = parser.parse_args()
    cache = CACHE / ("bfloat16" if options.bfloat16 else "float32")
    os.environ["PSEUDOALIGN_CACHE"] = str(cache)
    if options.bfloat16:
        for encoder in ENCODERS.values():
            load(encoder).bfloat16()
    (folder := cache / "quality").mkdir(parents=True, exist_ok=True)
    print("| case |", " | ".join(options.columns), "|\n|---|" + "---|" * len(options.columns))
    for name, case in CASES.items():
        if re.search(options.cases, name):
            cells = []
            for column in options.columns:
                if not (path := folder / f"{name} {column}.json").exists() or options.fresh:
                    path.write_bytes(orjson.dumps(measure(case, column)))
                cells.append("" if (figure := orjson.loads(path.read_bytes())) is None else f"{figure:.3f}")
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
