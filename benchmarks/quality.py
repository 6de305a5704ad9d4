"""Ranking quality of every method, and of neural encoders, on the same splits.

    uv run --extra encoder python -m benchmarks.quality [--cases PATTERN] [--columns NAME...] [--bfloat16]

An encoder alone goes through the same hubness correction and date prior as our methods. Its vectors are cached, and so
is each finished cell, in benchmarks/cache/: the whole table takes LaBSE many hours on two cores.
"""

import argparse
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
import orjson

from aligner.arrays import Floats, Ints, unit_rows
from aligner.documents import model as models
from aligner.documents.fitting import Alignment, align_collections
from aligner.documents.lags import fit_lag_prior
from aligner.documents.methods import other_method
from aligner.documents.nearest import nearest
from aligner.documents.space import Arrays, Collection, Links, pairs_between, part_of
from aligner.parallel import one_blas_thread
from indexer.counting import count_terms
from pseudoalign.encoder import encode, load
from pseudoalign_types import NO_DAY, Document, no_progress

from .corpora import CACHE, documents, gold_pairs

ENCODERS = {
    "MiniLM": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "LaBSE": "sentence-transformers/LaBSE",
}
COLUMNS = ["manifold", "lsi", "MiniLM", "LaBSE", "joint", "joint+LaBSE"]
DEPTH = 100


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
    "debian-descriptions en ja, titles as queries": Case(
        "debian-descriptions", ("en", "ja"), "queries", paired_only=True
    ),
    "xquad en ar, 40 known pairs": Case("xquad", ("en", "ar"), known=40),
}


@dataclass(frozen=True)
class EncoderSpace:
    """An encoder alone, as a method."""

    languages: tuple[str, ...] = ("a", "b")

    def embed(self, lang: str, collection: Collection) -> Floats:
        return unit_rows(collection.encoded)

    def arrays(self) -> Arrays:
        return {}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls()


def measure(case: Case, column: str) -> float | None:
    """None where the method cannot run."""
    method, _, beside = column.partition("+")
    name = ENCODERS.get(beside or method)
    if method in ("manifold", "lsi") and not case.known:
        return None
    sides, gold = _corpus(case)
    texts = [
        [Document("", "", d["text"], None if case.figure == "queries" else d.get("title")).content for d in s]
        for s in sides
    ]
    days = [
        [date.fromisoformat(d["date"]).toordinal() if case.dates and "date" in d else NO_DAY for d in s] for s in sides
    ]
    whole = {lang: _collection(*each, name) for lang, *each in zip("ab", texts, days, strict=True)}
    known, tested = gold[: case.known], gold[case.known : case.known + case.late if case.late else None]
    early = [np.setdiff1d(np.arange(len(s)), tested[: case.late, n]) for n, s in enumerate(sides)]
    links = {("a", "b"): np.column_stack([np.searchsorted(early[n], known[:, n]) for n in (0, 1)])}
    fitted = {lang: part_of(whole[lang], rows) for lang, rows in zip("ab", early, strict=True)}
    fit = align_collections(fitted, links if case.known else {}, other_method=_method(method))
    model = _with_dates_as_joint(fit, fitted, links["a", "b"]) if method in ENCODERS else fit.model
    embedded = {lang: model.embed(lang, collection) for lang, collection in whole.items()}

    if case.figure == "queries":
        tested = tested[:1000]
        queries = _collection([sides[0][row]["title"] for row in tested[:, 0]], [NO_DAY] * len(tested), name)
        asked = model.embed_queries("a", queries)
        rows, cosines = nearest(asked.vectors, embedded["b"].vectors, DEPTH)
        scores = model.query_scores(("a", "b"), (asked.evidence, queries.counts), embedded["b"].evidence[rows], cosines)
        return _mrr(_ranked(rows, scores), tested[:, 1])
    figures = []
    for own, other in ((0, 1), (1, 0)):
        (a, b), asking = ("ab"[own], "ab"[other]), tested[:, own]
        rows, cosines = nearest(embedded[a].vectors[asking], embedded[b].vectors, DEPTH)
        described = (
            (embedded[a].evidence[asking], whole[a].days[asking]),
            (embedded[b].evidence[rows], whole[b].days[rows]),
        )
        scores = model.document_scores((a, b), *described, cosines)
        ranked = _ranked(rows, np.where(np.isin(rows, known[:, other]), -np.inf, scores))
        if case.figure == "mrr":
            figures.append(_mrr(ranked, tested[:, other]))
            continue
        for row, hits, partner in zip(asking, ranked, tested[:, other], strict=True):
            if topics := set(sides[own][row].get("topics", ())):
                others = hits[hits != partner][:10]
                figures.append(np.mean([bool(topics & set(sides[other][hit].get("topics", ()))) for hit in others]))
    return float(np.mean(figures))


def _corpus(case: Case) -> tuple[list[list[dict[str, Any]]], Ints]:
    gold = gold_pairs(case.corpus, *case.langs)
    paired = {key for pair in gold for key in pair}
    sides = [
        [d for d in documents(case.corpus, lang) if not case.paired_only or (lang, d["id"]) in paired]
        for lang in case.langs
    ]
    rows = [{document["id"]: row for row, document in enumerate(side)} for side in sides]
    return sides, np.array([(rows[0][a.id], rows[1][b.id]) for a, b in gold])


def _collection(texts: list[str], days: list[int], encoder: str | None) -> Collection:
    return Collection(count_terms(texts), np.array(days, np.int32), encode(encoder, texts) if encoder else None)


def _method(name: str) -> tuple[str, Callable[[Mapping[str, Collection], Links], Any]] | None:
    if name not in ENCODERS:
        return other_method(name, {}, no_progress)
    models.SPACES["encoder"] = __name__, "EncoderSpace"
    return "encoder", lambda collections, links: EncoderSpace()


def _with_dates_as_joint(fit: Alignment, collections: Mapping[str, Collection], known: Ints) -> models.Model:
    """At their full weight, and with a prior learnt from the pairs found as well as the known ones."""
    found = pairs_between({route: matches.confident() for route, matches in fit.matches.items()}, "a", "b")
    prior = fit_lag_prior(collections["a"].days, collections["b"].days, np.vstack([known, found]))
    return models.Model({**fit.model.arrays, "date_scale": np.array(1), "lags.a.b": prior})


def _ranked(rows: Ints, scores: Floats) -> Ints:
    return np.take_along_axis(rows, np.argsort(-scores, axis=1), axis=1)


def _mrr(ranked: Ints, partners: Ints) -> float:
    right = ranked == partners[:, None]
    return float(np.mean(right.any(axis=1) / (right.argmax(axis=1) + 1)))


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
                    with one_blas_thread():
                        path.write_bytes(orjson.dumps(measure(case, column)))
                cells.append("" if (figure := orjson.loads(path.read_bytes())) is None else f"{figure:.3f}")
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
