"""Term counts of texts that are not in Lucene, such as queries, and the prominence of any text's terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pseudoalign_types import PAIR_MARK, Document, TermCounts

from .tokens import index_terms

OPENING = 256
"""How many of a text's terms have a place. Later ones count as if they stood at the last."""
# Tuned on wiki-concepts and lanka-hiru.
_HALVED_AT = 10
_TITLE = 2.0
_UNTITLED_FLOOR = 0.25
"""A text with no title is often an excerpt, whose start says less."""


def count_terms(texts: Iterable[str | Document]) -> TermCounts:
    """A string is a text with no title."""
    columns: defaultdict[str, int] = defaultdict()
    columns.default_factory = columns.__len__
    indices: list[int] = []
    counts: list[int] = []
    starts, titles, openings = [0], [], []
    for text in texts:
        title, body = map(index_terms, ("", text) if isinstance(text, str) else (text.title or "", text.text))
        bag = Counter(chain(title, body))
        indices += map(columns.__getitem__, bag)
        counts += bag.values()
        starts.append(len(indices))
        titles.append(title)
        openings.append(body[:OPENING])
    parts = (np.array(part, np.int32) for part in (counts, indices, starts))
    return with_prominence(
        csr_array(tuple(parts), shape=(len(starts) - 1, len(columns))), list(columns), titles, openings
    )


def with_prominence(
    matrix: csr_array, terms: Sequence[str], titles: Iterable[Sequence[str]], openings: Iterable[Sequence[str]]
) -> TermCounts:
    """For each row of counts, `titles` has the terms of its title, and `openings` the first `OPENING` of its text."""
    matrix.sort_indices()
    columns = {term: column for column, term in enumerate(terms)}
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    cells = rows << 32 | matrix.indices

    def located(texts: Iterable[Sequence[str]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each term's count is stored, and the row that it is in."""
        found, sizes = list[int](), []
        for text in texts:
            found += map(columns.__getitem__, text)
            sizes.append(len(text))
        owners = np.repeat(np.arange(len(sizes)), sizes)
        return np.searchsorted(cells, owners << 32 | np.array(found, np.int64)), owners

    (in_title, titled), (in_opening, owners) = located(titles), located(openings)
    # A pair of characters stands where its first character does.
    steps = np.cumsum(np.array([PAIR_MARK not in term for term in terms], bool)[matrix.indices[in_opening]])
    places = np.full(matrix.nnz, OPENING)
    np.minimum.at(places, in_opening, steps - steps[np.searchsorted(owners, owners)])
    nearness, title_counts = 1 / (1 + places / _HALVED_AT), np.bincount(in_title, minlength=matrix.nnz)
    untitled = (np.bincount(titled, minlength=matrix.shape[0]) == 0)[rows]
    nearness[untitled] = _UNTITLED_FLOOR + (1 - _UNTITLED_FLOOR) * nearness[untitled]
    weights = (matrix.data - title_counts) * nearness + _TITLE * (title_counts > 0)
    # Rounded as they are stored, so that a text is embedded alike wherever it comes from.
    weights = np.minimum(weights, 60_000).astype(np.float16).astype(np.float32)
    return TermCounts(matrix, terms, csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape))
