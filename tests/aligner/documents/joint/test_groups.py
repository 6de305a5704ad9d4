import numpy as np

from aligner.documents.joint.groups import join_groups


def test_groups_keep_known_pairs_first_and_one_document_in_a_language():
    known = {("en", "ru"): np.array([[0, 5]])}
    mined = {("en", "ru"): np.array([[0, 6], [1, 7], [2, 8]]), ("el", "ru"): np.array([[9, 5]])}
    links = join_groups(known, mined, 2).links()
    assert {langs: rows.tolist() for langs, rows in links.items()} == {
        ("el", "en"): [[9, 0]],
        ("el", "ru"): [[9, 5]],
        ("en", "ru"): [[0, 5], [1, 7]],
    }
