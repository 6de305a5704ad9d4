"""The sparse implementation against a dense transcription of the paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag, csr_array, random_array

from aligner.documents.paper import eigenvectors
from aligner.documents.paper.anchors import fit_anchors
from aligner.documents.paper.laplacians import (
    Laplacian,
    laplace_beltrami,
    node_scales,
    noisy_day_graph,
    normalize_new_edges,
    same_day_laplacian,
)
from aligner.documents.paper.lsi import fit_lsi
from aligner.documents.paper.manifold import fit_manifold
from aligner.documents.paper.options import AnchorOptions, LsiOptions, ManifoldOptions
from aligner.neighbours import sparse
from tests.aligner.documents.paper import paper_reference as paper
from tests.aligner.documents.paper.paper_corpus import collection, collections, parallel_texts, same_rows

M = 20
TEXTS = parallel_texts(90)
XS, YS = TEXTS["x"], TEXTS["y"][:75]
LINKS = {("x", "y"): same_rows(0, M)}
DAYS = np.random.default_rng(1).integers(0, 25, 90)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"date_weight": 0},
        {"date_weight": 0.8},
        {"seed_into": "affinities"},
        {"seed_neighbors": 0},
        {"seed_neighbors": 1000},
        {"anchor_affinities": "kept", "seed_neighbors": 1000},
        {"density": 0, "neighbors": 7, "diffusion_time": 2},
    ],
    ids=str,
)
def test_manifold_is_figure_1(changes):
    options = ManifoldOptions(dimensions=12, **changes)
    given = {"x": collection(XS, DAYS), "y": collection(YS, DAYS[:75])}
    space = fit_manifold(given, LINKS, options)
    delta = paper.joint_laplacian(
        XS,
        YS,
        M,
        [*DAYS, *DAYS[M:75]],
        t=options.diffusion_time,
        k=options.neighbors,
        seeds=options.seed_neighbors,
        seed_into=options.seed_into,
        affinities=options.anchor_affinities,
        density=options.density,
        lam=options.date_weight,
    )
    values, e = paper.embedding(delta, 12)
    x, y = (space.coordinates(lang, given[lang]) for lang in "xy")
    assert (x[:M] == y[:M]).all()
    h = np.vstack([x, y[M:]])
    assert space.eigenvalues == pytest.approx(values, abs=1e-5)
    # Equations 7 and 8: each function costs its eigenvalue.
    assert np.diag(h.T @ delta @ h) / np.diag(h.T @ h) == pytest.approx(values, abs=1e-5)
    np.testing.assert_allclose(paper.squared_distances(h, h), paper.squared_distances(e, e), atol=1e-4)


def test_equation_7_is_equation_4_with_the_known_pairs_counted_once():
    given = collections({"x": XS, "y": YS})
    space = fit_manifold(given, LINKS, ManifoldOptions(seed_neighbors=0, dimensions=5))
    deltas = [paper.laplacian(paper.neighbour_graph(paper.affinity_matrix(texts, 0.5), 25)) for texts in (XS, YS)]
    fs, gs = (space.coordinates(lang, given[lang]).T for lang in "xy")
    costs = [paper.cost(f, g, *deltas) * (1 + f[:M] @ f[:M]) for f, g in zip(fs, gs, strict=True)]
    assert costs == pytest.approx(space.eigenvalues, abs=1e-5)


def test_defaults_are_the_papers():
    options = ManifoldOptions()
    assert (options.diffusion_time, options.neighbors, options.density, options.date_edges) == (0.5, 25, 1, 50)
    space = fit_manifold(collections(parallel_texts(640)), LINKS, options)
    assert space.embed("x", collection(XS)).shape == (90, 300)


@pytest.mark.parametrize("few_steps", [10**9, -1])
@pytest.mark.parametrize("affinities", ["all", "kept"])
def test_anchors_is_the_baseline(affinities, few_steps, monkeypatch):
    monkeypatch.setattr(sparse, "_FEW_STEPS", few_steps)
    space = fit_anchors(collections({"x": XS, "y": YS}), LINKS, AnchorOptions(anchor_affinities=affinities))
    ws = [paper.affinity_matrix(texts, 0.5) for texts in (XS, YS)]
    if affinities == "kept":
        ws = [paper.neighbour_graph(w, 25) for w in ws]
    scores = space.embed("x", collection(XS[M:])) @ space.embed("y", collection(YS[M:])).T
    np.testing.assert_allclose(scores, paper.predictions(*ws, M), atol=1e-5)


@pytest.mark.parametrize("dense_pairs", [0, 1000])
def test_lsi_is_the_svd_of_the_joined_pairs(dense_pairs, monkeypatch):
    monkeypatch.setattr("aligner.documents.paper.lsi._DENSE_PAIRS", dense_pairs)
    joined = [f"{x} {y}" for x, y in zip(XS[:M], YS[:M], strict=True)]
    words = sorted(set(" ".join(joined).split()))

    def weights(texts):
        counts = np.array([[text.split().count(word) for word in words] for text in texts])
        return np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0)

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    idf = np.log((M + 1) / (weights(joined) > 0).sum(axis=0))
    directions = np.linalg.svd(unit(weights(joined) * idf))[2][:8].T
    x, y = (unit(weights(texts) * idf @ directions) for texts in (XS, YS))
    space = fit_lsi(collections({"x": XS, "y": YS}), LINKS, LsiOptions(dimensions=8))
    np.testing.assert_allclose(
        space.embed("x", collection(XS)) @ space.embed("y", collection(YS)).T, x @ y.T, atol=1e-4
    )


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30))
def test_implicit_cliques_are_the_same_day_graph(days):
    days = np.array(days)
    same_day = (days[:, None] == days) & (days > 0) & ~np.eye(len(days), dtype=bool)
    np.testing.assert_allclose(
        same_day_laplacian(days) @ np.eye(len(days)), paper.laplacian(same_day * 1.0), atol=1e-12
    )


def test_one_day_takes_linear_memory():
    laplacian = same_day_laplacian(np.full(200_000, 7))
    assert laplacian.edges.nnz + laplacian.cliques.nnz == 400_000


@pytest.mark.parametrize("deviation", [0, 2, 5])
def test_corrupted_dates_have_the_standard_deviation_asked_for(deviation):
    days = np.repeat(np.arange(200), 30)
    edges = noisy_day_graph(days, deviation, 3)
    sources, targets = edges.nonzero()
    assert np.std(days[sources] - days[targets]) == pytest.approx(deviation, rel=0.05)
    assert days[sources].min() == 1
    assert set(edges.data) == {1}
    assert (edges != edges.T).nnz == 0
    assert 5 < edges.nnz / len(days) <= 6


@pytest.mark.parametrize("density", [0, 0.5, 1])
def test_a_new_node_with_an_old_nodes_edges_gets_its_row_of_the_laplacian(density):
    w = paper.neighbour_graph(paper.affinity_matrix(XS, 0.5), 5)
    rows = normalize_new_edges(csr_array(w), node_scales(csr_array(w), density), density)
    np.testing.assert_allclose(np.eye(len(w)) - rows.toarray(), paper.laplacian(w, density), atol=1e-6)


@pytest.mark.parametrize(
    ("parts", "days", "date_weight"), [(1, 40, 0), (1, 40, 0.3), (5, 40, 0), (1, 9, 1), (1, 150, 1)]
)
def test_the_iterative_solver_finds_what_the_dense_one_does(parts, days, date_weight, monkeypatch):
    """Disconnected graphs and pure cliques repeat an eigenvalue, here even more often than the block is wide."""
    monkeypatch.setattr(eigenvectors, "_DENSE_NODES", 0)
    w = block_diag([random_array((600 // parts,) * 2, density=parts / 100, rng=part) for part in range(parts)]).tocsr()
    temporal = same_day_laplacian(np.arange(600) % days + 1)
    laplacian = Laplacian.of(laplace_beltrami(w + w.T, 1)).mix(temporal, date_weight)
    values, vectors = eigenvectors.lowest_eigenvectors(laplacian, 30)
    assert values == pytest.approx(np.linalg.eigvalsh(laplacian @ np.eye(600))[:30], abs=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(30), atol=1e-3)
    assert np.linalg.norm(laplacian @ vectors - vectors * values, axis=0).max() < 2e-3
