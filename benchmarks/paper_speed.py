"""`manifold` against a plain SciPy version of the same algorithm, on debian-descriptions en-it.

    uv run python -m benchmarks.paper_speed [--share 0.2]

Both start from the same term counts and end with a point for every document. The whole corpus takes several minutes.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import eigsh

from aligner.arrays import Floats
from aligner.documents.paper.manifold import fit_manifold
from aligner.documents.paper.options import DIMENSIONS, ManifoldOptions
from benchmarks.paper_cases import Case, by_distance, load

CORPUS = "debian-descriptions en it"
OPTIONS = ManifoldOptions()


def ours(case: Case) -> dict[str, Floats]:
    space = fit_manifold(case.collections, case.links, OPTIONS)
    return {lang: space.coordinates(lang, case.candidates(lang)) for lang in case.collections}


def plain(case: Case) -> dict[str, Floats]:
    """Blocked exact neighbours and ARPACK, given the same float32 and about the same tolerance as ours."""
    m, (nx, ny) = case.known, map(len, case.collections.values())
    size, nodes = nx + ny - m, [np.arange(nx), np.r_[:m, nx : nx + ny - m]]
    laplacian, baselines = csr_array((size, size)), []
    for collection, own in zip(case.collections.values(), nodes, strict=True):
        counts = collection.counts.matrix
        roots = (diags_array(1 / counts.sum(axis=1)) @ counts).sqrt().astype(np.float32)
        graph = _best(roots, roots.T.tocsr(), OPTIONS.neighbors, own, own, size)
        graph.data = _kernel(graph.data)
        laplacian += _laplacian(graph.maximum(graph.T))
        baseline = _kernel((roots[m:] @ roots[:m].T).toarray())
        baselines.append(baseline / np.linalg.norm(baseline, axis=1, keepdims=True))
    there, back = (
        _best(baselines[a], baselines[b].T, OPTIONS.seed_neighbors, nodes[a][m:], nodes[b][m:], size)
        for a, b in ((0, 1), (1, 0))
    )
    laplacian += _laplacian((there + back).maximum((there + back).T))
    start = np.random.default_rng(0).random(size, np.float32)
    _, vectors = eigsh(laplacian.astype(np.float32), DIMENSIONS + 1, which="SA", tol=1e-3, v0=start)
    return {lang: vectors[own[m:], 1:] for lang, own in zip(case.collections, nodes, strict=True)}


def _kernel(cosines: Floats) -> Floats:
    return np.exp(-(np.arccos(np.minimum(cosines, 1)) ** 2) / OPTIONS.diffusion_time)


def _best(left, right, k, left_nodes, right_nodes, size) -> csr_array:
    columns, values = [], []
    for start in range(0, left.shape[0], 1024):
        scores = left[start : start + 1024] @ right
        if left_nodes is right_nodes:
            scores = scores.toarray()
            np.fill_diagonal(scores[:, start:], 0)
        columns.append(np.argpartition(scores, -k, axis=1)[:, -k:].copy())
        values.append(np.take_along_axis(scores, columns[-1], axis=1))
    ends = np.repeat(left_nodes, k), right_nodes[np.vstack(columns).ravel()]
    return csr_array((np.vstack(values).ravel(), ends), shape=(size, size))


def _laplacian(graph: csr_array) -> csr_array:
    linked = graph.sum(axis=1) > 0
    for power in (-1, -0.5):
        scale = diags_array(np.where(linked, graph.sum(axis=1), 1) ** power)
        graph = scale @ graph @ scale
    return diags_array(linked.astype(float)) - graph


def part(share: float, known: float) -> Case:
    """The same `share` of the pairs and of the unpaired documents."""
    whole = load(CORPUS)
    pairs = round(share * whole.tested)
    others = [round(share * (len(each) - whole.tested)) for each in whole.collections.values()]
    rows = [np.r_[:pairs, whole.tested : whole.tested + count] for count in others]
    return whole.select(rows, round(known * pairs), pairs - round(known * pairs))


def measure(method: Callable[[Case], dict[str, Floats]], share: float, known: float) -> dict[str, float]:
    method(part(0.05, known))  # Loads the compiled code.
    case = part(share, known)
    wall, cpu = time.perf_counter(), time.process_time()
    points = method(case)
    return {
        "documents": sum(map(len, case.collections.values())),
        "known pairs": case.known,
        "seconds": time.perf_counter() - wall,
        "CPU seconds": time.process_time() - cpu,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    } | by_distance(case, points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--share", type=float, default=1, help="the share of the corpus to use")
    parser.add_argument("--known", type=float, default=0.1, help="the share of its pairs that are known")
    options = parser.parse_args()
    results = []
    for method in (ours, plain):
        with ProcessPoolExecutor(1) as process:  # So that each has a peak of its own.
            results.append(process.submit(measure, method, options.share, options.known).result())
    print("| | manifold | plain SciPy |\n|---|---|---|")
    for name in results[0]:
        print(f"| {name} | {round(results[0][name], 3):g} | {round(results[1][name], 3):g} |")
    for name in ("seconds", "CPU seconds"):
        print(f"| ratio of {name} | 1 | {results[1][name] / results[0][name]:.1f} |")


if __name__ == "__main__":
    main()
