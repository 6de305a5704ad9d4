"""Words that the model has hardly met and that later documents are full of: the mark of a major event."""

import numpy as np

from aligner.arrays import column_counts, sample_rows
from aligner.documents.terms.known_words import KnownWords
from aligner.topics.clusters import one_form_each, readable
from pseudoalign_types import spelled

from .store.shelves import Shelf

# Tuned on lanka-outlets, so that an ordinary day has none.
_LEAST_DOCUMENTS = 10
_LEAST_SHARE = 0.01
_HARDLY_MET = 2
"""In at most so many of the documents that the model was fitted on."""
_RISE = 20
_SAMPLE = 4096


def new_words(shelf: Shelf, late: int, known: KnownWords) -> list[str]:
    """Among the last `late` documents of the shelf, the most frequent first."""
    if late < _LEAST_DOCUMENTS:
        return []
    rows = len(shelf) - late + sample_rows(late, _SAMPLE)
    # A notice that a site repeats is no event.
    rows = rows[np.sort(np.unique(shelf.embedded(rows).profiles["digest"], return_index=True)[1])]
    counts = shelf.counts(rows)
    frequencies = column_counts(counts.matrix)
    frequent = np.flatnonzero(frequencies >= max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(rows)))
    frequent = frequent[np.argsort(-frequencies[frequent], kind="stable")]
    shares = known.shares_of([counts.terms[column] for column in frequent.tolist()])
    new = (np.rint(shares * known.documents) <= _HARDLY_MET) & (frequencies[frequent] / len(rows) >= _RISE * shares)
    terms = (counts.terms[column] for column in frequent[new][:100].tolist())
    return one_form_each(map(spelled, filter(readable, terms)))
