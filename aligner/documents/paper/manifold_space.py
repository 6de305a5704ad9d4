"""The fitted manifold, and its extension to texts that are not nodes of the graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from aligner.arrays import Floats, Ints, slices, unit_rows
from aligner.documents.graph import LanguageModels, word_counts
from aligner.documents.space import Collection, counts_of
from aligner.documents.terms.vocabulary import bag_hashes
from aligner.hashes import Hashes, look_up
from aligner.neighbours.sparse import largest
from pseudoalign_types import NO_DAY, TermCounts

from .anchors import AnchorSpace
from .laplacians import inverse, normalize_new_edges
from .options import ManifoldOptions

_DAY_HASH = np.uint64(0x9E3779B97F4A7C15)
# The extension divides by the gap between a node's diagonal and each eigenvalue, which small graphs can close.
_LEAST_GAP = 0.1
_NEW_TEXTS_AT_ONCE = 4096


class LanguageNodes(NamedTuple):
    """One language's documents in the graph."""

    documents: LanguageModels
    nodes: Ints
    sketches: Floats
    """Each document's baseline vector, in the space's `basis`."""
    fingerprints: Hashes
    fingerprint_nodes: Ints


@dataclass(frozen=True)
class ManifoldSpace:
    sides: Mapping[str, LanguageNodes]
    baseline: AnchorSpace
    options: ManifoldOptions
    node_coordinates: Floats
    """The paper's E: nodes × dimensions."""
    eigenvalues: Floats
    scales: Floats
    """The `node_scales` of each of the graphs that `as_graphs` lists."""
    basis: Floats
    node_days: Ints
    """All `NO_DAY` if dates played no part."""

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.sides)

    def embed(self, lang: str, collection: Collection) -> Floats:
        return unit_rows(self.coordinates(lang, collection))

    def coordinates(self, lang: str, collection: Collection) -> Floats:
        """Points for equation 3's Euclidean distance. A text of the graph gets its own row of E."""
        side = self.sides[lang]
        dated, undated = _fingerprints(collection.counts, collection.days)
        places = look_up(side.fingerprints, dated)
        places = np.where(places >= 0, places, look_up(side.fingerprints, undated))
        points = np.zeros((len(collection), len(self.eigenvalues)), np.float32)
        known, new = (np.flatnonzero(mask & (undated != 0)) for mask in (places >= 0, places < 0))
        points[known] = self.node_coordinates[side.fingerprint_nodes[places[known]]]
        for block in slices(len(new), _NEW_TEXTS_AT_ONCE):
            rows = new[block]
            points[rows] = self._extend(lang, counts_of(collection.counts, rows), collection.days[rows])
        return points

    def _extend(self, lang: str, counts: TermCounts, days: Ints) -> Floats:
        """Nyström's extension: give each text the edges of a node, and solve its row of Δe = μe."""
        side, options, size = self.sides[lang], self.options, len(self.node_coordinates)
        own = side.documents.affinities(side.documents.models(counts), options.neighbors, time=options.diffusion_time)
        within = [
            own @ to_nodes(side.nodes, size) if each == lang else csr_array((len(days), size)) for each in self.sides
        ]
        graphs = as_graphs(within, self._predictions(lang, counts), options.seed_into)
        parts = [normalize_new_edges(*each, options.density) for each in zip(graphs, self.scales, strict=True)]
        points, diagonal = sum(parts) @ self.node_coordinates, sum(np.diff(part.indptr) > 0 for part in parts)
        if self.node_days.any():
            means, has_peers = self._day_means(days)
            points = (1 - options.date_weight) * points + options.date_weight * means
            diagonal = (1 - options.date_weight) * diagonal + options.date_weight * has_peers
        gaps = np.subtract.outer(diagonal, self.eigenvalues)
        extended: Floats = points * gaps / np.maximum(np.square(gaps), _LEAST_GAP**2)
        extended[np.diff(own.indptr) == 0] = 0
        return extended

    def _predictions(self, lang: str, counts: TermCounts) -> csr_array:
        sketches, size = self.baseline.vectors(lang, counts) @ self.basis, len(self.node_coordinates)
        edges = csr_array((len(sketches), size))
        for other in (side for each, side in self.sides.items() if each != lang):
            rows = unpaired(other.nodes, self.sides[lang].nodes)
            blocks = (sketches[part] @ other.sketches.T for part in slices(len(sketches), 256))
            best = vstack([largest(block[:, rows], self.options.seed_neighbors) for block in blocks], format="csr")
            edges += best @ to_nodes(other.nodes[rows], size)
        return edges

    def _day_means(self, days: Ints) -> tuple[Floats, Floats]:
        """The mean point of the nodes of each text's day, and whether there are any."""
        calendar, places = np.unique(days, return_inverse=True)
        nodes = np.flatnonzero(np.isin(self.node_days, calendar[calendar != NO_DAY]))
        members = to_nodes(np.searchsorted(calendar, self.node_days[nodes]), len(calendar)).T
        sizes = members.sum(axis=1)
        return (diags_array(inverse(sizes)) @ members @ self.node_coordinates[nodes])[places], np.sign(sizes)[places]


def to_nodes(nodes: Ints, size: int) -> csr_array:
    """The documents × nodes matrix that moves each document to its node."""
    return csr_array((np.ones(len(nodes), np.float32), nodes, np.arange(len(nodes) + 1)), shape=(len(nodes), size))


def unpaired(nodes: Ints, other_nodes: Ints) -> Ints:
    """The rows of the documents that have no known partner in the other language."""
    return np.flatnonzero(~np.isin(nodes, other_nodes))


def as_graphs(within: Sequence[csr_array], across: csr_array, seed_into: str) -> list[csr_array]:
    """The graphs whose Laplacians add up to Δᶻ, from the edges within each language and those across."""
    graphs = [*within, across] if seed_into == "laplacian" else [edges + across for edges in within]
    return [graph.tocsr().astype(float) for graph in graphs]


def fingerprint_table(counts: TermCounts, days: Ints, nodes: Ints) -> tuple[Hashes, Ints]:
    """Sorted fingerprints and their nodes. Of copies of one text, that in a known pair stands for all."""
    order = np.argsort(nodes, kind="stable")
    dated, undated = _fingerprints(counts, days)
    fingerprints, firsts = np.unique(np.concatenate([dated[order], undated[order]]), return_index=True)
    return fingerprints, nodes[order][firsts % len(nodes)]


def _fingerprints(counts: TermCounts, days: Ints) -> tuple[Hashes, Hashes]:
    """A hash of each bag of words, with its day and without. The second is 0 if there are no words."""
    undated = bag_hashes(*word_counts(counts))
    return undated + days.astype(np.uint64) * _DAY_HASH, undated
