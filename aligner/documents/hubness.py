"""Hubness: how close a document is to other languages' documents in general, as in CSLS (Conneau et al. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from aligner.arrays import Floats, sample_rows
from aligner.neighbours.dense import nearest

from .profiles import Embedded

_NEIGHBOURS = 2
"""Tuned on lanka-hiru."""
_SAMPLE = 4096


@dataclass(frozen=True)
class Hubness:
    """For the documents of one language."""

    sample: Floats
    """Other languages' vectors × d, at their full lengths."""
    usual: float

    @classmethod
    def fit(cls, own: Embedded, others: Sequence[Embedded], topic_dimensions: int) -> Self:
        """Also fills in the profiles of `own`."""
        # The sample is worth most where it includes each document's partner. In a large collection no sample does.
        count = _SAMPLE if sum(len(each.vectors) for each in others) <= 4 * _SAMPLE else _SAMPLE // 4
        chosen = [(each, sample_rows(len(each.vectors), -(-count // len(others)))) for each in others]
        sample = np.vstack([e.vectors[rows] * e.profiles["length"][rows, None] for e, rows in chosen], dtype=np.float16)
        cls(sample, 0).fill_in(own, topic_dimensions)
        return cls(sample, float(own.profiles["hubness"].mean()))

    def fill_in(self, embedded: Embedded, topic_dimensions: int) -> None:
        # Without the topic block: that a topic is common is no reason to rank its documents lower.
        sample = self.sample[:, topic_dimensions:].astype(np.float32)
        closest = nearest(embedded.vectors[:, topic_dimensions:], sample, _NEIGHBOURS).scores
        embedded.profiles["hubness"] = closest.sum(axis=1) * embedded.profiles["length"] / _NEIGHBOURS
