"""Term counts, read back from a Lucene index."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from .jvm import lucene
from .loops import CONTENTS, dump_postings


class Counted(NamedTuple):
    matrix: csr_array
    """Documents × terms."""
    terms: list[str]


def read_counts(reader: Any) -> Counted:
    """A row for each document of an `IndexReader`, deleted ones too, and a column for each term in byte order."""
    from jnius import cast  # To the exact type, or pyjnius may pick another overload.

    terms = lucene("index.MultiTerms").getTerms(cast("org.apache.lucene.index.IndexReader", reader), CONTENTS)
    if terms is None:
        return Counted(csr_array((reader.maxDoc(), 0), dtype=np.int32), [])
    outputs = [lucene("store.ByteBuffersDataOutput")() for _ in range(3)]
    dump_postings().invokeWithArguments(terms.iterator(), *outputs)
    pairs, sizes, text = (output.toArrayCopy().tostring() for output in outputs)
    documents, frequencies = np.frombuffer(pairs, "<i4").reshape(-1, 2).T
    starts = np.zeros((len(sizes) // 8 + 1, 2), np.int32)
    np.cumsum(np.frombuffer(sizes, "<i4").reshape(-1, 2), axis=0, out=starts[1:])
    vocabulary = [text[start:end].decode() for start, end in pairwise(starts[:, 1].tolist())]
    matrix = csc_array((frequencies, documents, starts[:, 0]), shape=(reader.maxDoc(), len(vocabulary)))
    return Counted(matrix.tocsr(), vocabulary)
