"""Fitting the manifold alignment of Diaz and Metzler (2007), step by step as in their figure 1.

docs/paper.md gives the reason for each choice that the paper leaves open.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints
from pseudoalign_types import NO_DAY, Progress, PseudoalignError, TermCounts, no_progress

from .anchors import AnchorSpace, anchor_space
from .eigenvectors import lowest_eigenvectors
from .graph import Landmarks, nearest_both_ways
from .known_pairs import counts_of, group_documents
from .laplacians import Laplacian, laplace_beltrami, node_scales, noisy_day_graph, same_day_laplacian
from .manifold_space import ManifoldSpace, Side, as_graphs, fingerprint_table, to_nodes, unpaired
from .paper_options import DIMENSIONS, ManifoldOptions
from .space import Collection, Links

_SKETCH_DIMENSIONS = 256
_SKETCH_SAMPLE = 2000


def fit_manifold(
    collections: Mapping[str, Collection], links: Links, options: ManifoldOptions, progress: Progress = no_progress
) -> ManifoldSpace:
    groups = group_documents(collections, links, "manifold")
    rows = {lang: np.sort(groups.first_rows(lang, options.max_documents)) for lang in groups.of}
    counts = {lang: counts_of(collections[lang].counts, rows[lang]) for lang in rows}
    days = {lang: collections[lang].days[rows[lang]] for lang in rows}
    # Equations 5 and 6: the documents of a known pair are one node.
    in_graph = np.unique(np.concatenate([groups.of[lang][rows[lang]] for lang in rows]))
    nodes = {lang: np.searchsorted(in_graph, groups.of[lang][rows[lang]]) for lang in rows}
    size = len(in_graph)

    # Steps 1 and 2.
    landmarks, within = {}, []
    for done, lang in enumerate(rows):
        progress("Linking neighbours", done, len(rows))
        landmarks[lang] = Landmarks.of(counts[lang])
        graph = landmarks[lang].graph(options.neighbors, time=options.diffusion_time)
        within.append(to_nodes(nodes[lang], size).T @ graph @ to_nodes(nodes[lang], size))
    progress("Linking neighbours", len(rows), len(rows))

    # Step 4, then 3 and 5.
    baseline = anchor_space(collections, groups, options)
    basis = _sketch_basis(baseline, counts)
    across, sketches = _predictions(baseline, basis, counts, nodes, size, options.seed_neighbors, progress)
    graphs = as_graphs(within, across, options.seed_into)
    laplacian = Laplacian.of(sum(laplace_beltrami(graph, options.density) for graph in graphs))

    # Step 6. A node that no word ties to another has only its date, which would make an eigenvector of its own.
    node_days = np.where(laplacian.edges.diagonal() > 0, _earliest_days(days, nodes, size), NO_DAY)
    temporal = _temporal_laplacian(node_days, options)
    date_weight = options.date_weight if temporal.edges.count_nonzero() else 0
    if date_weight:
        laplacian = laplacian.mix(temporal, date_weight)

    # Step 7.
    eigenvalues, coordinates = _embedding(laplacian, options.dimensions, progress)
    sides = {
        lang: Side(
            landmarks[lang], nodes[lang], sketches[lang], *fingerprint_table(counts[lang], days[lang], nodes[lang])
        )
        for lang in rows
    }
    scales = np.stack([node_scales(graph, options.density) for graph in graphs])
    return ManifoldSpace(
        sides, baseline, options, coordinates, eigenvalues, scales, basis, node_days * (date_weight > 0)
    )


def _predictions(
    baseline: AnchorSpace,
    basis: Floats,
    counts: Mapping[str, TermCounts],
    nodes: Mapping[str, Ints],
    size: int,
    k: int,
    progress: Progress,
) -> tuple[csr_array, dict[str, Floats]]:
    """The baseline's best matches between unpaired documents as edges, and their baseline vectors in `basis`."""
    edges = csr_array((size, size))
    sketches: dict[str, Floats] = {lang: np.zeros((len(nodes[lang]), basis.shape[1]), np.float32) for lang in nodes}
    language_pairs = list(combinations(nodes, 2)) if k else []
    for done, (a, b) in enumerate(language_pairs, 1):
        progress("Predicting matches", done - 1, len(language_pairs))
        vectors, ends = [], []
        for lang, other in ((a, b), (b, a)):
            rows = unpaired(nodes[lang], nodes[other])
            vectors.append(baseline.vectors(lang, counts_of(counts[lang], rows)))
            sketches[lang][rows] = vectors[-1] @ basis
            ends.append(to_nodes(nodes[lang][rows], size))
        edges += ends[0].T @ nearest_both_ways(vectors[0], vectors[1], k) @ ends[1]
        progress("Predicting matches", done, len(language_pairs))
    return edges + edges.T, sketches


def _sketch_basis(baseline: AnchorSpace, counts: Mapping[str, TermCounts]) -> Floats:
    """The main directions of the baseline's vectors, so that the saved model does not grow with documents × pairs."""
    if baseline.dimensions <= _SKETCH_DIMENSIONS:
        return np.eye(baseline.dimensions, dtype=np.float32)
    random = np.random.default_rng(0)
    share = _SKETCH_SAMPLE // len(counts) + 1
    samples = {lang: counts_of(each, random.permutation(each.matrix.shape[0])[:share]) for lang, each in counts.items()}
    sample = np.concatenate([baseline.vectors(lang, each) for lang, each in samples.items()], dtype=float)
    basis = random.standard_normal((baseline.dimensions, _SKETCH_DIMENSIONS))
    for _ in range(2):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    return basis.astype(np.float32)


def _earliest_days(days: Mapping[str, Ints], nodes: Mapping[str, Ints], size: int) -> Ints:
    never = np.iinfo(np.int64).max
    earliest = np.full(size, never)
    for lang in days:
        dated = days[lang] != NO_DAY
        np.minimum.at(earliest, nodes[lang][dated], days[lang][dated])
    return np.where(earliest == never, NO_DAY, earliest)


def _temporal_laplacian(days: Ints, options: ManifoldOptions) -> Laplacian:
    if options.date_noise is None:
        return same_day_laplacian(days)
    return Laplacian.of(
        laplace_beltrami(noisy_day_graph(days, options.date_noise, options.date_edges), options.density)
    )


def _embedding(laplacian: Laplacian, dimensions: int | None, progress: Progress) -> tuple[Floats, Floats]:
    """Eigenvalues, and the paper's E. A node with no edge is left out, and gets zeros."""
    linked = np.flatnonzero(laplacian.edges.diagonal() > 0)
    if len(linked) < 2:
        raise PseudoalignError("No two documents share a word, so the manifold method has no graph to work on.")
    # All n eigenvectors would put every two nodes at the same distance.
    dimensions = dimensions or min(DIMENSIONS, max(len(linked) // 4, min(len(linked) - 1, 2)))
    if dimensions >= len(linked):
        raise PseudoalignError(
            f"The graph has {len(linked)} nodes, so --dimensions can be at most {len(linked) - 1}, not {dimensions}."
        )
    inner = Laplacian(laplacian.edges[linked][:, linked], laplacian.cliques[linked])
    eigenvalues, vectors = lowest_eigenvectors(inner, dimensions + 1, progress)
    # A sum of normalised Laplacians has no constant eigenvector and no zero eigenvalue: the trivial one is the first.
    coordinates = np.zeros((len(laplacian), dimensions), np.float32)
    coordinates[linked] = vectors[:, 1:]
    return eigenvalues[1:], coordinates
