"""What a model makes of a text: a vector for kNN, and a profile for reranking."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, slices
from aligner.parallel import in_parallel

from .terms.signatures import SIGNATURE, Signatures, sketch_errors, sketches

PLAIN_PROFILE = np.dtype([("digest", "<u8"), ("length", "<f4"), ("hubness", "<f4"), ("size", "<f4")])
"""A hash of the text's terms, its vector's length before scaling, its hubness, and the log of its number of terms."""
SIGNED_PROFILE = np.dtype([*PLAIN_PROFILE.descr, *SIGNATURE.descr])

type Profiles = NDArray[Any]
"""Records of one of those two types."""


class Embedded(NamedTuple):
    vectors: Floats
    """Texts × d: float32 unit rows, or zeros for a text with no known term."""
    profiles: Profiles


def compose(blocks: list[Floats], signatures: Signatures | None, sizes: Ints) -> Embedded:
    """Join the blocks of a vector, each at its own weight, and the sketch of any signature."""
    profiles = np.zeros(len(sizes), PLAIN_PROFILE if signatures is None else SIGNED_PROFILE)
    if signatures is not None:
        blocks = [*blocks, sketches(signatures)]
        profiles["ids"], profiles["weights"] = signatures["ids"], signatures["weights"]
    vectors = np.hstack(blocks, dtype=np.float32)
    profiles["size"] = np.log1p(sizes)
    profiles["length"] = lengths = np.sqrt(np.vecdot(vectors, vectors))
    vectors /= np.where(lengths > 0, lengths, 1)[:, None]
    return Embedded(vectors, profiles)


def in_blocks(embed: Callable[[Ints], Embedded], count: int, size: int) -> Embedded:
    """Embed `count` rows a block at a time, on every core."""
    if count <= size:
        return embed(np.arange(count))
    whole = Embedded(*(np.empty((count, *part.shape[1:]), part.dtype) for part in embed(np.arange(1))))

    def fill(rows: Ints) -> None:
        whole.vectors[rows], whole.profiles[rows] = embed(rows)

    in_parallel(fill, np.array_split(np.arange(count), -(-count // size)))
    return whole


def similarities(queries: Profiles, candidates: Profiles, cosines: Floats) -> Floats:
    """How alike the texts are. `candidates`, `cosines` and the result are queries × depth."""
    usable = np.isfinite(cosines) & (candidates["length"] > 0) & (queries["length"][:, None] > 0)
    products = np.where(usable, cosines, 0) * queries["length"][:, None] * candidates["length"]
    if queries.dtype == SIGNED_PROFILE and len(queries):
        errors = in_parallel(lambda rows: sketch_errors(queries[rows], candidates[rows]), slices(len(queries), 128))
        products += np.vstack(errors)
    return np.where(usable, products, -np.inf).astype(np.float32)
