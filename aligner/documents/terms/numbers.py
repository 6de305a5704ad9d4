"""The numbers in a text. Two reports from one template, or two days of one serial, differ in little else."""

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats
from aligner.hashes import hash_terms
from aligner.neighbours.top_k import strongest
from pseudoalign_types import TermCounts

NUMBERS = 12

type Numbers = NDArray[np.uint16]
"""Texts × `NUMBERS`: hashes of each text's most prominent numbers, padded with zeros."""


def numbers_in(counts: TermCounts) -> Numbers:
    columns = np.flatnonzero([term[0] <= "9" for term in counts.terms])
    # 1.500 is 1500, and 07 is 7.
    hashes = hash_terms([counts.terms[column].replace(".", "").lstrip("0") for column in columns.tolist()] + [""])
    codes = (hashes % np.uint64(0xFFFF)).astype(np.uint16) + np.uint16(1)
    # In order of hash, so that the choice among equally prominent ones does not depend on the other texts.
    order = np.argsort(codes[:-1], kind="stable")
    places, prominence = strongest(counts.prominence[:, columns[order]], NUMBERS)
    return np.where(prominence > 0, np.append(codes[order], codes[-1])[places], 0).astype(np.uint16)


def number_agreement(a: Numbers, b: Numbers) -> Floats:
    """From -1 to 1. A number that only one text has counts against them as far as the other has one of its own."""
    # With the slots as the first axis, NumPy's loops run over the texts.
    a, b = (np.ascontiguousarray(np.moveaxis(each, -1, 0)) for each in np.broadcast_arrays(a, b))
    common = ((a[:, None] == b).any(axis=1) & (a > 0)).sum(axis=0)
    fewer = np.minimum(np.count_nonzero(a, axis=0), np.count_nonzero(b, axis=0))
    agreement: Floats = (2 * np.minimum(common, fewer) - fewer) / (fewer + 1)
    return agreement
