"""From cosines to scores. Both stores and the mining of pairs share this one ranking."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, slices
from aligner.parallel import in_parallel

from .shared_terms import SIGNATURE, Signatures, sketch_errors, sketches

DATE_WEIGHT = 0.06
"""What one unit of a date lag's log likelihood ratio adds to a score."""

EVIDENCE = np.dtype([("digest", "<u8"), ("length", "<f4"), ("hubness", "<f4"), ("size", "<f4"), *SIGNATURE.descr])
"""What reranking needs of a document: a hash of its terms, its vector's length before scaling, its hubness, the
logarithm of its number of terms, and its signature."""

type Evidence = NDArray[Any]


class Embedded(NamedTuple):
    vectors: Floats
    """Float32 unit rows, or zeros for a text with no known term."""
    evidence: Evidence


def compose(blocks: list[Floats], signatures: Signatures, sizes: Ints) -> Embedded:
    """Join the blocks of a vector, each at its own weight, and the sketch of the signature."""
    vectors = np.hstack([*blocks, sketches(signatures)], dtype=np.float32)
    evidence = np.zeros(len(vectors), EVIDENCE)
    evidence["ids"], evidence["weights"] = signatures["ids"], signatures["weights"]
    evidence["size"] = np.log1p(sizes)
    evidence["length"] = lengths = np.sqrt(np.vecdot(vectors, vectors))
    vectors /= np.where(lengths > 0, lengths, 1)[:, None]
    return Embedded(vectors, evidence)


def in_blocks(embed: Callable[[Ints], Embedded], count: int, size: int) -> Embedded:
    """Embed `count` rows a block at a time, on every core."""
    if count <= size:
        return embed(np.arange(count))
    whole = Embedded(np.empty((count, embed(np.arange(1)).vectors.shape[1]), np.float32), np.empty(count, EVIDENCE))

    def fill(rows: Ints) -> None:
        whole.vectors[rows], whole.evidence[rows] = embed(rows)

    in_parallel(fill, np.array_split(np.arange(count), -(-count // size)))
    return whole


def content_scores(queries: Evidence, candidates: Evidence, cosines: Floats) -> Floats:
    """How alike the texts are. `candidates` and `cosines` have a row for each query."""
    usable = np.isfinite(cosines) & (candidates["length"] > 0) & (queries["length"][:, None] > 0)
    products = np.where(usable, cosines, 0) * queries["length"][:, None] * candidates["length"]
    errors = in_parallel(lambda rows: sketch_errors(queries[rows], candidates[rows]), slices(len(queries), 128))
    return np.where(usable, products + np.vstack(errors or [products]), -np.inf).astype(np.float32)
