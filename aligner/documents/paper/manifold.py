"""Fitting the manifold alignment of Diaz and Metzler (2007), step by step as in their figure 1.

docs/paper.md gives the reason for each choice that the paper leaves open.
"""

from collections.abc import Mapping

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.documents.graph import LanguageModels
from aligner.documents.space import Collection, Pairings, counts_of
from pseudoalign_types import NO_DAY, Progress, PseudoalignError, no_progress

from .anchors import anchor_space
from .eigenvectors import lowest_eigenvectors
from .known_groups import group_documents
from .laplacians import Laplacian, laplace_beltrami, node_scales, noisy_day_graph, same_day_laplacian
from .manifold_space import LanguageNodes, ManifoldSpace, as_graphs, fingerprint_table, to_nodes
from .options import DIMENSIONS, ManifoldOptions
from .seeding import predict_matches


def fit_manifold(
    collections: Mapping[str, Collection], links: Pairings, options: ManifoldOptions, progress: Progress = no_progress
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
    documents, within = {}, []
    for done, lang in enumerate(rows):
        progress("Linking neighbours", done, len(rows))
        documents[lang] = LanguageModels.of(counts[lang])
        graph = documents[lang].graph(options.neighbors, time=options.diffusion_time)
        within.append(to_nodes(nodes[lang], size).T @ graph @ to_nodes(nodes[lang], size))
    progress("Linking neighbours", len(rows), len(rows))

    # Step 4, then 3 and 5.
    baseline = anchor_space(collections, groups, options)
    across, sketches, basis = predict_matches(baseline, counts, nodes, size, options.seed_neighbors, progress)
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
        lang: LanguageNodes(
            documents[lang], nodes[lang], sketches[lang], *fingerprint_table(counts[lang], days[lang], nodes[lang])
        )
        for lang in rows
    }
    scales = np.stack([node_scales(graph, options.density) for graph in graphs])
    return ManifoldSpace(
        sides, baseline, options, coordinates, eigenvalues, scales, basis, node_days * (date_weight > 0)
    )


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
