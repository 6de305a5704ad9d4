"""Translated sentences come from a few sources and subjects, so a sentence like those already paired is a good bet."""

import numpy as np

from aligner.arrays import Floats, Ints, row_numbers

from .side import Side

_SMOOTHING = 2


class Kinship:
    def __init__(self, side: Side) -> None:
        holds = side.stems.counts()
        self._rows, self._terms, self._sizes = row_numbers(holds), holds.indices, np.diff(holds.indptr)
        self._others = np.bincount(self._terms)[self._terms] - 1

    def to(self, paired: Ints) -> Floats:
        """For each sentence, a log ratio: how much commoner its terms are in the other `paired` ones than in all."""
        is_paired = np.bincount(paired, minlength=len(self._sizes))[self._rows]
        among = np.bincount(self._terms, is_paired)[self._terms] - is_paired
        ratios = np.log((among + _SMOOTHING) / (self._others * len(paired) / len(self._sizes) + _SMOOTHING))
        kinship: Floats = np.bincount(self._rows, ratios, len(self._sizes)) / np.sqrt(self._sizes + 1)
        return kinship
