import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aligner.lasting_ids import NO_ID, lasting_ids

ITEMS = st.lists(st.tuples(st.integers(0, 6), st.integers(NO_ID, 6)), min_size=1, max_size=30)


def test_the_larger_part_keeps_the_id_and_a_merged_id_leads_on():
    groups, old = np.array([[0, 1, 1, 2, 2, 2, 3], [5, 5, 5, 7, 8, 8, NO_ID]])
    ids, merged = lasting_ids(groups, old, 20)
    assert ids.tolist() == [20, 5, 8, 21]
    assert merged.tolist() == [[7, 8]]


@given(ITEMS)
def test_ids_are_distinct_and_every_old_one_leads_to_some_of_its_items(items):
    groups, old = np.array(items).T
    ids, merged = lasting_ids(groups, old, 100)
    assert len(set(ids.tolist())) == len(ids)
    for id in set(old.tolist()) - {NO_ID}:
        assert dict(merged.tolist()).get(id, id) in ids[groups[old == id]]


@given(ITEMS)
def test_the_same_grouping_keeps_every_id(items):
    old = np.array(items)[:, 0]
    groups = np.unique(-old, return_inverse=True)[1]
    ids, merged = lasting_ids(groups, old, 100)
    assert (ids[groups].tolist(), len(merged)) == (old.tolist(), 0)
