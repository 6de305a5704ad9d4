import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aligner.arrays import unit_rows
from aligner.stories.archive import Archive
from aligner.stories.candidates import candidates
from pseudoalign_types import NO_DAY


class Watched:
    def __init__(self, vectors):
        self.vectors, self.read = vectors, 0

    def __len__(self):
        return len(self.vectors)

    def __getitem__(self, rows):
        self.read += len(self.vectors[rows])
        return self.vectors[rows]


def archive_of(days, seed=0):
    vectors = unit_rows(np.random.default_rng(seed).normal(size=(len(days), 8))).astype(np.float32)
    tables = list(map(Watched, np.array_split(vectors, 2)))
    return Archive(tables, [], days, np.zeros(len(days), bool), 0), vectors


@given(st.lists(st.integers(NO_DAY, 20), min_size=2, max_size=8), st.sampled_from([3, None]), st.integers(0, 99))
def test_no_document_within_reach_is_passed_over(days, reach, seed):
    archive, vectors = archive_of(np.array(days), seed)
    everyone = np.arange(len(days))
    pairs, products = candidates(archive, everyone[::2], everyone, reach)
    within = {
        (a, b)
        for a in everyone[::2]
        for b in everyone
        if a != b and (reach is None or NO_DAY in (days[a], days[b]) or abs(days[a] - days[b]) <= reach)
    }
    assert within <= set(map(tuple, pairs.tolist()))
    np.testing.assert_allclose(products, np.vecdot(*vectors[pairs.T]), atol=1e-5)


def test_a_day_reads_as_many_vectors_in_a_long_archive_as_in_a_short_one():
    read = []
    for length in (10, 1000):
        archive, _ = archive_of(days := np.tile(np.arange(1, length + 1), 20))
        candidates(archive, np.flatnonzero(days == length), np.arange(len(days)), 3)
        read.append(sum(table.read for table in archive.vector_tables))
    assert read[0] == read[1] > 0
