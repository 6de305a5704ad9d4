"""What word alignment learns, as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints

from .kernels import REACH

CLASSES = 102
"""The edge of a sentence, any rare word, and one class for each of the hundred commonest words."""
JUMPS = (2, 2, CLASSES, 2 * REACH + 1)


@dataclass(frozen=True, slots=True)
class WordModel:
    """Each tuple holds side A, then side B."""

    words: tuple[Sequence[str], Sequence[str]]
    """Sorted, and without accents."""
    frequencies: tuple[Ints, Ints]
    counts: csr_array
    """How often a word of A is expected to be linked to a word of B."""
    jumps: Floats
    """Expected jumps: direction × (by the token before, by the token after) × class × distance."""

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"jumps": self.jumps, "starts": self.counts.indptr, "columns": self.counts.indices}
        for side, words, frequencies in zip("ab", self.words, self.frequencies, strict=True):
            arrays[f"words_{side}"] = np.frombuffer("".join(word + "\n" for word in words).encode(), np.uint8)
            arrays[f"frequencies_{side}"] = frequencies
        return arrays | {"counts": self.counts.data}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        a, b = (arrays[f"words_{side}"].tobytes().decode().split("\n")[:-1] for side in "ab")
        counts = csr_array((arrays["counts"], arrays["columns"], arrays["starts"]), shape=(len(a), len(b)))
        # The compiled loops trust these shapes.
        counts.check_format()
        jumps = arrays["jumps"].astype(np.float32).reshape(JUMPS)
        frequencies = arrays["frequencies_a"].reshape(len(a)), arrays["frequencies_b"].reshape(len(b))
        return cls((a, b), frequencies, counts.astype(np.float32), jumps)

    def turned(self) -> "WordModel":
        """The same model with A and B changing places."""
        return WordModel(self.words[::-1], self.frequencies[::-1], self.counts.T.tocsr(), self.jumps[::-1].copy())
