"""What two documents have in common, by themselves."""

import numpy as np
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, slices
from aligner.documents.profiles import is_signed
from aligner.documents.terms.numbers import number_agreement
from aligner.documents.terms.signatures import SKETCH_DIMENSIONS, SLOTS
from aligner.parallel import in_parallel

from .archive import Archive

# Tuned on lanka-outlets. Under a root, since the first shared name says far more than the fifth.
_SPELLING_WEIGHT = 1.0
_SPELLING_FLOOR = 0.01
_BLOCK = 4096


def likeness(archive: Archive, pairs: Ints) -> tuple[Floats, Floats]:
    """For (m, 2) numbers: how alike the two are in meaning and spelling, and how far their numbers agree."""

    def block(rows: slice) -> Floats:
        numbers, places = np.unique(pairs[rows], return_inverse=True)
        a, b = places.reshape(-1, 2).T
        vectors, profiles = archive.vectors(numbers), archive.profiles(numbers)
        meanings = vectors[:, :-SKETCH_DIMENSIONS] if is_signed(profiles) else vectors
        alike = np.vecdot(meanings[a], meanings[b]) * profiles["length"][a] * profiles["length"][b]
        if is_signed(profiles):
            slots = profiles["weights"].astype(np.float32).ravel(), profiles["ids"].astype(np.int32).ravel()
            spelt = csr_array((*slots, np.arange(len(numbers) + 1, dtype=np.int32) * SLOTS), (len(numbers), 1 << 16))
            shared = spelt[a].multiply(spelt[b]).sum(axis=1)
            alike += _SPELLING_WEIGHT * np.sqrt(np.maximum(shared, 0) + _SPELLING_FLOOR)
        return np.array([alike, number_agreement(profiles["numbers"][a], profiles["numbers"][b])], np.float32)

    alike, agreement = np.hstack([np.zeros((2, 0), np.float32), *in_parallel(block, slices(len(pairs), _BLOCK))])
    return alike, agreement
