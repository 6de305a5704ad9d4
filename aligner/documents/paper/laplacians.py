"""The Laplacians of Diaz and Metzler: of a graph, and of the documents' dates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from aligner.arrays import Floats, Ints, row_numbers, with_values
from pseudoalign_types import NO_DAY


@dataclass(frozen=True)
class Laplacian:
    """The matrix `edges - cliques @ cliques.T`. A clique is one column, where its edges would be a square."""

    edges: csr_array
    cliques: csr_array

    @classmethod
    def of(cls, edges: csr_array) -> Self:
        return cls(edges.tocsr(), csr_array((edges.shape[0], 0)))

    def __len__(self) -> int:
        return int(self.edges.shape[0])

    def __matmul__(self, vectors: Floats) -> Floats:
        product: Floats = self.edges @ vectors - self.cliques @ (self.cliques.T @ vectors)
        return product

    def mix(self, other: "Laplacian", weight: float) -> "Laplacian":
        """Step 6 of figure 1: `weight` is λ, the share of `other`."""
        cliques = hstack([self.cliques * (1 - weight) ** 0.5, other.cliques * weight**0.5], format="csr")
        return Laplacian(self.edges * (1 - weight) + other.edges * weight, cliques)


def inverse(values: Floats) -> Floats:
    """1 / x, and 0 for 0."""
    inverted: Floats = np.divide(1, values, out=np.zeros(values.shape), where=values > 0)
    return inverted


def node_scales(affinities: csr_array, density: float) -> Floats:
    """The diagonals of equation 2's 1 / D and 1 / √D̂, as two rows. `density` is the power of the first: 1 there."""
    by_degree = inverse(affinities.sum(axis=1)) ** density
    return np.stack([by_degree, np.sqrt(inverse(by_degree * (affinities @ by_degree)))])


def laplace_beltrami(affinities: csr_array, density: float) -> csr_array:
    """Equation 2. A node with no edge has a row of zeros, as in equations 5 and 6."""
    scale = node_scales(affinities, density).prod(axis=0)
    return (diags_array(np.sign(scale)) - diags_array(scale) @ affinities @ diags_array(scale)).tocsr()


def normalize_new_edges(edges: csr_array, scales: Floats, density: float) -> csr_array:
    """Equation 2's weights for the edges from new nodes into a graph with these `node_scales`."""
    by_degree = inverse(edges.sum(axis=1)) ** density
    scale = by_degree * np.sqrt(inverse(by_degree * (edges @ scales[0])))
    return with_values(edges, edges.data * scale[row_numbers(edges)] * scales[:, edges.indices].prod(axis=0))


def same_day_laplacian(days: Ints) -> Laplacian:
    """Equation 2 for the graph that joins all nodes of one day.

    In a clique of s nodes every normalised edge weighs 1 / (s - 1), whatever the density normalisation.
    """
    _, cliques, sizes = np.unique(days, return_inverse=True, return_counts=True)
    weights = inverse(np.where(days == NO_DAY, 0.0, sizes[cliques] - 1))
    nodes = np.flatnonzero(weights)
    members = csr_array((np.sqrt(weights[nodes]), (nodes, cliques[nodes])), shape=(len(days), len(sizes)))
    return Laplacian(diags_array((weights > 0) + weights, format="csr"), members)


def noisy_day_graph(days: Ints, deviation: float, edges: int) -> csr_array:
    """Section 3.4's corrupted dates: each dated node draws `edges` days around its own, and a node of each day."""
    random = np.random.default_rng(0)
    dated = np.flatnonzero(days != NO_DAY)
    dated = dated[np.argsort(days[dated], kind="stable")]
    calendar, firsts, sizes = np.unique(days[dated], return_index=True, return_counts=True)
    sources = np.repeat(dated, edges)
    # A draw goes to the nearest day that has documents.
    drawn = np.searchsorted((calendar[1:] + calendar[:-1]) / 2, random.normal(days[sources], deviation))
    targets = dated[firsts[drawn] + random.integers(sizes[drawn])]
    apart = sources != targets
    graph = csr_array((np.ones(apart.sum()), (sources[apart], targets[apart])), shape=(len(days), len(days)))
    return (graph + graph.T).sign()
