"""Step 4 of the paper's figure 1: the baseline's best matches, which seed the edges between two languages."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, sample_rows, slices
from aligner.documents.space import counts_of
from aligner.neighbours.compiled import keep_largest
from aligner.neighbours.sparse import from_lists
from pseudoalign_types import Progress, TermCounts

from .anchors import AnchorSpace
from .manifold_space import to_nodes, unpaired

_SKETCH_DIMENSIONS = 256
_SKETCH_SAMPLE = 2000
_BLOCK = 2000


class Predictions(NamedTuple):
    edges: csr_array
    """Nodes × nodes: each unpaired document's k best matches in each other language, undirected."""
    sketches: Mapping[str, Floats]
    """The unpaired documents' baseline vectors in `basis`, so that a model does not grow with documents × pairs."""
    basis: Floats


def predict_matches(
    baseline: AnchorSpace,
    counts: Mapping[str, TermCounts],
    nodes: Mapping[str, Ints],
    size: int,
    k: int,
    progress: Progress,
) -> Predictions:
    basis = _main_directions(baseline, counts)
    sketches: dict[str, Floats] = {lang: np.zeros((len(nodes[lang]), basis.shape[1]), np.float32) for lang in nodes}

    edges = csr_array((size, size))
    language_pairs = list(combinations(nodes, 2)) if k else []
    for done, (a, b) in enumerate(language_pairs):
        progress("Predicting matches", done, len(language_pairs))
        vectors, ends = [], []
        for lang, other in ((a, b), (b, a)):
            rows = unpaired(nodes[lang], nodes[other])
            vectors.append(baseline.vectors(lang, counts_of(counts[lang], rows)))
            sketches[lang][rows] = vectors[-1] @ basis
            ends.append(to_nodes(nodes[lang][rows], size))
        edges = edges.maximum(ends[0].T @ _nearest_both_ways(vectors[0], vectors[1], k) @ ends[1])
        progress("Predicting matches", done + 1, len(language_pairs))
    return Predictions(edges.maximum(edges.T), sketches, basis)


def _nearest_both_ways(left: Floats, right: Floats, k: int) -> csr_array:
    """The dot products that are among the k largest of either row. Each is computed once: they are half of a fit."""
    forward, back = (
        (np.zeros((len(side), k), np.int32), np.zeros((len(side), k), np.float32)) for side in (left, right)
    )
    for rows in slices(len(left), _BLOCK):
        for columns in slices(len(right), _BLOCK):
            scores = left[rows] @ right[columns].T
            keep_largest(scores, columns.start, forward[0][rows], forward[1][rows])
            keep_largest(np.ascontiguousarray(scores.T), rows.start, back[0][columns], back[1][columns])
    return from_lists(*forward, len(right)).maximum(from_lists(*back, len(left)).T)


def _main_directions(baseline: AnchorSpace, counts: Mapping[str, TermCounts]) -> Floats:
    """Orthonormal columns that span most of the baseline's vectors, by subspace iteration on a sample."""
    if baseline.dimensions <= _SKETCH_DIMENSIONS:
        return np.eye(baseline.dimensions, dtype=np.float32)
    share = _SKETCH_SAMPLE // len(counts) + 1
    samples = {lang: counts_of(each, sample_rows(each.matrix.shape[0], share)) for lang, each in counts.items()}
    sample = np.concatenate([baseline.vectors(lang, each) for lang, each in samples.items()], dtype=float)
    basis = np.random.default_rng(0).standard_normal((baseline.dimensions, _SKETCH_DIMENSIONS))
    for _ in range(2):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    return basis.astype(np.float32)
