"""What a model makes of a text: a vector for kNN, and a profile for reranking."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, slices
from aligner.memory import make_room
from aligner.parallel import in_parallel
from pseudoalign_types import TermCounts

from .terms.numbers import NUMBERS, numbers_in
from .terms.signatures import SIGNATURE, Signatures, sketch_errors, sketches
from .terms.vocabulary import digests

type Profiles = NDArray[Any]
"""Records of a `profile_type`."""


def profile_type(languages: int, *, signed: bool) -> np.dtype[np.void]:
    """A text's digest, its vector's length before scaling, the log of its number of terms, its numbers, its hubness
    for queries in each language, and its signature if the model makes any."""
    fields = [("digest", "<u8"), ("length", "<f4"), ("size", "<f4"), ("numbers", "<u2", (NUMBERS,))]
    return np.dtype([*fields, ("hubness", "<f2", (languages,)), *(SIGNATURE.descr if signed else ())])


def describe(counts: TermCounts, signatures: Signatures | None, languages: int = 0) -> Profiles:
    """All but the length and the hubness."""
    profiles = np.zeros(counts.matrix.shape[0], profile_type(languages, signed=signatures is not None))
    profiles["digest"], profiles["numbers"] = digests(counts), numbers_in(counts)
    profiles["size"] = np.log1p(counts.matrix.sum(axis=1))
    if signatures is not None:
        profiles["ids"], profiles["weights"] = signatures["ids"], signatures["weights"]
    return profiles


def is_signed(profiles: Profiles) -> bool:
    return "ids" in (profiles.dtype.names or ())


class Embedded(NamedTuple):
    vectors: Floats
    """Texts × d: float32 unit rows, or zeros for a text with no known term."""
    profiles: Profiles


def compose(blocks: list[Floats], profiles: Profiles) -> Embedded:
    """Join the blocks of a vector, each at its own weight, and the sketch of any signature. Fills in the lengths."""
    vectors = np.hstack([*blocks, sketches(profiles)] if is_signed(profiles) else blocks, dtype=np.float32)
    profiles["length"] = lengths = np.sqrt(np.vecdot(vectors, vectors))
    vectors /= np.where(lengths > 0, lengths, 1)[:, None]
    return Embedded(vectors, profiles)


def in_blocks(embed: Callable[[Ints], Embedded], count: int, size: int, profiles: Profiles | None = None) -> Embedded:
    """Embed `count` rows a block at a time, on every core. Any `profiles` given are written over."""
    if count <= size:
        return embed(np.arange(count))
    first = embed(np.arange(1))
    whole = Embedded(
        np.empty((count, first.vectors.shape[1]), np.float32),
        np.empty(count, first.profiles.dtype) if profiles is None else profiles,
    )

    def fill(rows: Ints) -> None:
        whole.vectors[rows], whole.profiles[rows] = embed(rows)

    make_room(whole.vectors.nbytes)
    in_parallel(fill, np.array_split(np.arange(count), -(-count // size)))
    make_room(whole.vectors.nbytes)
    return whole


def similarities(queries: Profiles, candidates: Profiles, cosines: Floats) -> Floats:
    """How alike the texts are. `candidates`, `cosines` and the result are queries × depth."""
    usable = np.isfinite(cosines) & (candidates["length"] > 0) & (queries["length"][:, None] > 0)
    products = np.where(usable, cosines, 0) * queries["length"][:, None] * candidates["length"]
    if is_signed(queries) and len(queries):
        errors = in_parallel(lambda rows: sketch_errors(queries[rows], candidates[rows]), slices(len(queries), 128))
        products += np.vstack(errors)
    return np.where(usable, products, -np.inf).astype(np.float32)
