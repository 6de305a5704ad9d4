"""Figures 2 to 4 of Diaz and Metzler (2007), rerun on our corpora for every method.

    uv run --with matplotlib python -m benchmarks.paper_figures [--redo LINE ...] [--only LINE ...]

Draws docs/paper/*.png and prints the tables of docs/paper.md. Each result is kept in benchmarks/cache, so after a
change to a method, name its lines after --redo.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np

from aligner.arrays import Floats, slices
from aligner.documents.fitting import Fit, fit
from aligner.documents.paper.anchors import fit_anchors
from aligner.documents.paper.lsi import fit_lsi
from aligner.documents.paper.manifold import fit_manifold
from aligner.documents.paper.options import AnchorOptions, LsiOptions, ManifoldOptions
from aligner.documents.scoring import document_scores
from aligner.documents.space import Training, part_of
from aligner.neighbours.dense import nearest
from benchmarks.corpora import CACHE
from benchmarks.paper_cases import Case, by_distance, load, measures, ranks

type Measures = dict[str, float]

PLOTS = Path(__file__).parent.parent / "docs" / "paper"
PAIRS = 3000
KYOTO, LCTT, DESCRIPTIONS = "kyoto en ja", "lctt en zh", "debian-descriptions en it"
SHARES = (0.01, 0.03, 0.1, 0.2, 0.5)
ADDED = {DESCRIPTIONS: (250, 750, 3000), KYOTO: (250, 500, 1650)}
"""Known pairs, test pairs, and documents added to each side."""
UNALIGNED = (0, 0.5, 1)
DATED = ("debian-dsa en ja", "lanka-hiru en si", LCTT)
WEIGHTS = (0, 0.1, 0.2, 0.5, 0.8, 1)
NOISES = (1, 2, 5, None)
DEPTH = 200


def manifold(case: Case, *, late_sides: int = 0, **options: Any) -> Measures:
    """The test documents of `late_sides` languages are left out of the graph."""
    fitted = dict(case.collections)
    for lang in list(fitted)[:late_sides]:
        fitted[lang] = part_of(fitted[lang], np.r_[: case.known, case.known + case.tested : len(fitted[lang])])
    space = fit_manifold(fitted, case.links, ManifoldOptions(**options))
    return by_distance(case, {lang: space.coordinates(lang, case.candidates(lang)) for lang in case.collections})


def by_cosine(fit_space: Callable[..., Any], kind: type, case: Case, **options: Any) -> Measures:
    space = fit_space(case.collections, case.links, kind(**options))
    points = {lang: space.embed(lang, case.candidates(lang)) for lang in case.collections}
    # One more coordinate puts a zero vector on the sphere as well, where distance is cosine.
    return by_distance(case, {lang: np.column_stack([each, ~each.any(axis=1)]) for lang, each in points.items()})


def manifold_reranked(case: Case, **options: Any) -> Measures:
    return reranked(case, fit(Training(case.collections, case.links), "manifold", options))


def joint(case: Case, *, dates: bool = True) -> Measures:
    case = case if dates else case.undated()
    return reranked(case, fit(Training(case.collections, case.links)))


def reranked(case: Case, fitted: Fit) -> Measures:
    """The product's own ranking of the nearest vectors, with the hubness correction and the date prior."""

    def scores(a: str, b: str) -> Iterator[Floats]:
        (vectors, profiles, days), (others, other_profiles, other_days) = (
            [part[case.known :] for part in (*fitted.embedded[lang], case.collections[lang].days)] for lang in (a, b)
        )
        for block in slices(case.tested, 512):
            rows, cosines = nearest(vectors[block], others, DEPTH)
            own, found = (profiles[block], days[block]), (other_profiles[rows], other_days[rows])
            everyone = np.full((len(rows), len(others)), -np.inf)
            np.put_along_axis(everyone, rows, document_scores(fitted.model, (a, b), own, found, cosines), axis=1)
            yield from everyone

    a, b = case.collections
    return measures(ranks(case, a, b, scores(a, b)) + ranks(case, b, a, scores(b, a)))


def chance(case: Case) -> Measures:
    random = np.random.default_rng(0)
    return by_distance(
        case, {lang: random.random((len(each) - case.known, 8)) for lang, each in case.collections.items()}
    )


class Line(NamedTuple):
    run: Callable[..., Measures]
    colour: str
    style: str = "-"


LINES = {
    "joint": Line(joint, "black"),
    "lsi": Line(partial(by_cosine, fit_lsi, LsiOptions), "#009e73"),
    "manifold": Line(manifold, "#0072b2"),
    "manifold reranked": Line(manifold_reranked, "#56b4e9", "--"),
    "anchors": Line(partial(by_cosine, fit_anchors, AnchorOptions), "#d55e00"),
    "anchors kept": Line(partial(by_cosine, fit_anchors, AnchorOptions, anchor_affinities="kept"), "#e69f00", "--"),
    "chance": Line(chance, "#999999", ":"),
}


class Results:
    """Runs each line on each case once, and remembers the measures."""

    def __init__(self, redo: list[str], only: list[str]) -> None:
        self.path, self.lines = CACHE / "paper_figures.json", only
        self.curves = [line for line in only if line != "manifold reranked"]
        kept = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.kept = {line: {} if line in redo else kept.get(line, {}) for line in LINES}

    def get(self, line: str, build: Callable[..., Case], *arguments: Any, **options: Any) -> Measures:
        key = json.dumps([build.__name__, arguments, options], sort_keys=True)
        if key not in self.kept[line]:
            self.kept[line][key] = LINES[line].run(build(*arguments), **options)
            self.path.parent.mkdir(exist_ok=True)
            self.path.write_text(json.dumps(self.kept))
        return self.kept[line][key]


def content_only(corpus: str, share: float) -> Case:
    return load(corpus).sample(PAIRS, share).undated()


def few_tested(corpus: str) -> Case:
    return replace(content_only(corpus, 0.1), tested=300)


def dated(corpus: str) -> Case:
    return load(corpus).sample(PAIRS, 0.2)


def with_added(corpus: str, unaligned: float) -> Case:
    """The second language's added documents are moved along the list of pairs, until that share has no partner."""
    known, tested, added = ADDED[corpus]
    first, shift = known + tested, round(unaligned * added)
    rows = [np.arange(first + added), np.r_[:first, first + shift : first + added + shift]]
    return load(corpus).select(rows, known, tested).undated()


def table(title: str, header: list[Any], rows: list[list[Any]]) -> None:
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(f"{round(cell, 3):g}" if isinstance(cell, float) else str(cell) for cell in row), "|")


def draw(axes: Any, line: str, xs: Any, ys: list[float]) -> None:
    axes.plot(xs, ys, LINES[line].style, color=LINES[line].colour, marker=".", label=line)


def save(figure: Any, name: str, columns: int) -> None:
    for axes in figure.axes:
        axes.set_ylim(0, 1.03)
        axes.grid(alpha=0.25)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns, frameon=False)
    PLOTS.mkdir(exist_ok=True)
    figure.savefig(PLOTS / name, dpi=90)


def learning_curves(results: Results) -> None:
    figure, grid = plt.subplots(2, 3, figsize=(11, 6.6), layout="constrained")
    rows, percents = [], [round(100 * share) for share in SHARES]
    for column, corpus in zip(grid.T, (KYOTO, LCTT, DESCRIPTIONS), strict=True):
        curves = {line: [results.get(line, content_only, corpus, s) for s in SHARES] for line in results.curves}
        for axes, measure in zip(column, ("MRR", "TMRR"), strict=True):
            for line, curve in curves.items():
                draw(axes, line, percents, [point[measure] for point in curve])
            axes.set(title=corpus, xscale="log", xlabel="known pairs (%)", ylabel=measure)
            axes.set_xticks(percents, percents)
        rows += [[corpus, line, *curve[SHARES.index(0.1)].values()] for line, curve in curves.items()]
    table("Figure 2, at 10% known pairs", ["corpus", "method", *curves[results.curves[0]][0]], rows)
    save(figure, "learning.png", 6)


def unaligned_documents(results: Results) -> None:
    figure, grid = plt.subplots(1, 2, figsize=(11, 3.9), layout="constrained")
    rows, percents = [], [round(100 * share) for share in UNALIGNED]
    for axes, corpus in zip(grid, ADDED, strict=True):
        for line in (line for line in results.curves if line != "chance"):
            curve = [results.get(line, with_added, corpus, share)["MRR"] for share in UNALIGNED]
            draw(axes, line, percents, curve)
            rows.append([corpus, line, *curve])
        axes.set(title=corpus, xlabel="added documents with no partner (%)", ylabel="MRR", xticks=percents)
    table("Figure 3, MRR", ["corpus", "method", *(f"{percent}%" for percent in percents)], rows)
    save(figure, "unaligned.png", 5)


def date_weights(results: Results) -> None:
    figure, grid = plt.subplots(1, 3, figsize=(11, 4.4), layout="constrained")
    levels = [
        ("joint", "joint, true dates", {}),
        ("joint", "joint, no dates", {"dates": False}),
        ("manifold reranked", "manifold reranked, true dates", {"dimensions": 150}),
        ("lsi", "lsi", {"dimensions": 150}),
        ("anchors", "anchors", {}),
    ]
    rows = []
    for axes, corpus in zip(grid, DATED, strict=True):
        for noise, colour in zip(NOISES, ("#08306b", "#4292c6", "#9ecae1", "#cc79a7"), strict=True):
            # With no weight, the noise plays no part and one fit serves all.
            settings = [{"date_weight": weight, "date_noise": noise if weight else None} for weight in WEIGHTS]
            curve = [results.get("manifold", dated, corpus, dimensions=150, **each)["MRR"] for each in settings]
            label = f"σ = {noise}" if noise else "same day"
            axes.plot(WEIGHTS, curve, color=colour, marker=".", label=f"manifold, {label}")
            rows.append([corpus, label, *curve])
        for line, label, options in (level for level in levels if level[0] in results.lines):
            style = ":" if "no dates" in label else "--"
            level = results.get(line, dated, corpus, **options)["MRR"]
            axes.axhline(level, linestyle=style, color=LINES[line].colour, linewidth=1.1, label=label)
        axes.set(title=corpus, xlabel="λ, the weight of dates", ylabel="MRR")
    table("Figure 4, MRR of manifold", ["corpus", "dates", *(f"λ = {weight}" for weight in WEIGHTS)], rows)
    save(figure, "dates.png", 5)


def open_choices(results: Results) -> None:
    choices = [{}, {"seed_into": "affinities"}, {"seed_neighbors": 0}, {"seed_neighbors": 25}, {"density": 0}]
    corpora = KYOTO, LCTT
    rows = [
        [str(each), *(results.get("manifold", content_only, c, 0.1, **each)["MRR"] for c in corpora)]
        for each in choices
    ]
    table("The open choices: MRR of manifold at 10% known pairs", ["options", *corpora], rows)


def new_documents(results: Results) -> None:
    rows = [
        [corpus, *(results.get("manifold", few_tested, corpus, late_sides=sides)["MRR"] for sides in range(3))]
        for corpus in (KYOTO, LCTT)
    ]
    table("New documents: MRR of manifold on 300 pairs", ["corpus", "both fitted", "one new", "both new"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--redo", nargs="+", choices=LINES, default=[], help="forget these lines' results")
    parser.add_argument("--only", nargs="+", choices=LINES, default=list(LINES), help="draw only these lines")
    options = parser.parse_args()
    results = Results(options.redo, options.only)
    for experiment in (learning_curves, unaligned_documents, date_weights, open_choices, new_documents):
        experiment(results)


if __name__ == "__main__":
    main()
