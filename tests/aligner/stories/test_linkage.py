import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from aligner.stories.linkage import belonging, link


def together(labels):
    return (labels[:, None] == labels).tolist()


@given(st.integers(2, 9), st.integers(0, 1000))
def test_it_is_scipys_average_linkage(count, seed):
    odds = squareform(np.random.default_rng(seed).normal(-0.3, 1, count * (count - 1) // 2))
    found = link(np.arange(count), np.argwhere(odds > 0), lambda pairs: odds[*pairs.T])
    assert together(found) == together(fcluster(linkage(10 - squareform(odds), "average"), 10, "distance"))


def test_groups_that_are_given_never_split_and_judge_a_newcomer_together():
    odds = np.array([[0, -5, 2, 3], [-5, 0, -4, -1], [2, -4, 0, -9], [3, -1, -9, 0]])
    found = link(np.array([0, 0, 1, 2]), np.argwhere(odds > 0), lambda pairs: odds[*pairs.T])
    assert together(found) == together(np.array([0, 0, 1, 0]))
    np.testing.assert_equal(belonging(found, np.array([2, 3]), lambda pairs: odds[*pairs.T]), [np.nan, 1])


def test_a_huge_story_takes_linear_work_even_if_all_choose_one_document():
    count, asked = 3000, []

    def score(pairs):
        asked.append(len(pairs))
        return np.ones(len(pairs))

    found = link(np.arange(count), np.column_stack([np.zeros(count, int), np.arange(count)]), score)
    assert len(set(found.tolist())) == 1
    assert sum(asked) < 120 * count
