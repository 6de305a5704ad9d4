"""Term counts of texts that are not in Lucene, such as queries."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from pseudoalign_types import TermCounts

from .tokens import index_terms


def count_terms(texts: Iterable[str]) -> TermCounts:
    columns: defaultdict[str, int] = defaultdict()
    columns.default_factory = columns.__len__
    indices: list[int] = []
    counts: list[int] = []
    starts = [0]
    for text in texts:
        bag = Counter(index_terms(text))
        indices += map(columns.__getitem__, bag)
        counts += bag.values()
        starts.append(len(indices))
    parts = (np.array(part, np.int32) for part in (counts, indices, starts))
    return TermCounts(csr_array(tuple(parts), shape=(len(starts) - 1, len(columns))), list(columns))
