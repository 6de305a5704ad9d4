"""Our inverted file against faiss and USearch, at equal recall and with the time to build each index.

    uv run --with faiss-cpu --with usearch python -m benchmarks.neighbours WS [DOCUMENTS] [PEER...]

As in `align`, an index of one language's vectors is built, and asked once by every document of the other. WS is a
workspace that `benchmarks.scale` made, of which the first DOCUMENTS of each language are taken. A peer gets its
quickest setting that comes within 0.005 of our recall, of both the nearest document and the whole list. Its search is
timed on a sample of the queries, and scaled. Times are CPU seconds, with every side on all cores.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

os.environ["OMP_WAIT_POLICY"] = "passive"  # Or faiss's idle threads would count against it.

import faiss
import numpy as np
import usearch.index

from aligner.arrays import Floats, Ints, sample_rows, unit_rows
from aligner.neighbours.dense import nearest
from aligner.neighbours.ivf import IvfIndex
from aligner.parallel import one_blas_thread
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store

K, SAMPLE, SLACK = 48, 2000, 0.005
MOST_PROBED = (16, 64)

type Search = Callable[[Floats], Ints]
type Ladders = list[Iterator[tuple[str, Search]]]
"""Series of settings, each slower and more exact than the one before."""


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def faiss_cells(codes: str, base: Floats) -> Ladders:
    """Twice our cells, which suits it better, trained on as few points and rounds."""
    cells = int(2 * len(base) ** 0.5)
    index = faiss.index_factory(base.shape[1], f"IVF{cells},{codes}", faiss.METRIC_INNER_PRODUCT)
    inner = faiss.extract_index_ivf(index)
    inner.cp.niter, inner.cp.min_points_per_centroid = 5, 1
    index.train(base[sample_rows(len(base), 32 * cells)])
    index.add(base)

    def search(probed: int, rescored: float, queries: Floats) -> Ints:
        inner.nprobe = probed
        if rescored:
            index.k_factor = rescored
        return index.search(queries, K)[1]

    def ladder(rescored: float) -> Iterator[tuple[str, Search]]:
        for probed in (12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 192):
            yield f"nprobe {probed}" + f", k_factor {rescored}" * bool(rescored), partial(search, probed, rescored)

    return [ladder(rescored) for rescored in ((2, 3, 5) if "RFlat" in codes else (0,))]


def graph(search: Callable[[int, Floats], Ints]) -> Ladders:
    return [((f"ef {ef}", partial(search, ef)) for ef in (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512))]


def faiss_graph(base: Floats) -> Ladders:
    index = faiss.IndexHNSWFlat(base.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    index.add(base)
    return graph(lambda ef, queries: index.search(queries, K, params=faiss.SearchParametersHNSW(efSearch=ef))[1])


def usearch_graph(base: Floats) -> Ladders:
    index = usearch.index.Index(ndim=base.shape[1], metric="cos", dtype="i8", expansion_add=40)
    index.add(np.arange(len(base)), base)

    def search(ef: int, queries: Floats) -> Ints:
        index.expansion_search = ef
        return index.search(queries, K).keys.astype(np.int64)

    return graph(search)


PEERS = {
    "faiss-flat": partial(faiss_cells, "Flat"),
    "faiss-pq4": lambda base: faiss_cells(f"PQ{base.shape[1] // 4}x4fs,RFlat", base),
    "faiss-pq2": lambda base: faiss_cells(f"PQ{base.shape[1] // 2}x4fs,RFlat", base),
    "faiss-hnsw": faiss_graph,
    "usearch": usearch_graph,
}


def main() -> None:
    snapshot, most = Store(Path(sys.argv[1])).snapshot(), int(sys.argv[2]) if sys.argv[2:] else 150_000
    first = Embedder(snapshot.model).model.embedding.topic_dimensions
    queries, base = (unit_rows(snapshot.shelves[lang].vectors[:most][:, first:]) for lang in ("en", "it"))
    sample = sample_rows(len(queries), SAMPLE)
    exact = nearest(queries[sample], base, K).rows

    def recall(found: Ints) -> Floats:
        among = (exact[:, :, None] == found[:, None]).any(axis=2)
        return np.array([among[:, 0].mean(), among.mean()])

    def row(name: str, setting: str, recalls: Floats, build: float, search: float) -> None:
        cells = name, setting, *(f"{each:.3f}" for each in recalls), *(f"{s:.0f}" for s in (build, search))
        print("|", " | ".join(cells), f"| {build + search:.0f} |", flush=True)

    print(f"| index | setting | recall@1 | recall@{K} | build | search | both |\n" + "|---" * 7 + "|")
    IvfIndex(base[:1000]).nearest(queries[:10], K)  # Loads the compiled code, which `align` has at hand.
    index, build = timed(lambda: IvfIndex(base))
    goals = []
    for probed in MOST_PROBED:
        found, search = timed(partial(index.nearest, queries, K, probed))
        goals.append(recall(found.rows[sample]))
        row("ours", f"at most {probed} cells", goals[-1], build, search)
    for name in sys.argv[3:] or PEERS:
        with one_blas_thread():  # Its idle threads would count too.
            ladders, build = timed(partial(PEERS[name], base))
            tried = []
            for ladder in ladders:
                for setting, search in ladder:
                    found, seconds = timed(partial(search, queries[sample]))
                    tried.append((seconds * len(queries) / len(sample), setting, recall(found)))
                    if (tried[-1][2] >= goals[-1] - SLACK).all():
                        break
        for goal in goals:
            enough = [each for each in tried if (each[2] >= goal - SLACK).all()]
            seconds, setting, recalls = min(enough, key=lambda each: each[0]) if enough else tried[-1]
            row(name, setting if enough else f"{setting}, and still short", recalls, build, seconds)


if __name__ == "__main__":
    main()
