import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.counting import count_terms
from pseudoalign import Workspace
from pseudoalign.store.folder import Store
from pseudoalign_types import Document


def prominence(counts, row=0):
    own = counts.prominence[[row]]
    return dict(zip(np.array(counts.terms, object)[own.indices], own.data.tolist(), strict=True))


def test_the_title_counts_most_and_then_the_start():
    found = prominence(
        count_terms([Document("en", "", "first " + "x " * 30 + "later " + "x " * 300 + "last", "Title")])
    )
    assert found["title"] > found["first"] > 3 * found["later"] > 3 * found["last"] > 0


def test_a_pair_of_characters_stands_where_its_first_does():
    found = prominence(count_terms(["a b 東京都"]))
    assert found["東+京"] == found["東"] > found["京+都"] == found["京"] > found["都"]


texts = st.lists(st.sampled_from(["one", "two", "東京", "3,5", "x " * 200, "!", " ", "\n"])).map("".join)


@settings(max_examples=8)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_a_stored_document_is_weighted_as_a_query_would_be(tmp_path_factory, parts):
    workspace = Workspace(tmp_path_factory.mktemp("ws"))
    workspace.index({"lang": "ja", "id": n, "title": title, "text": text} for n, (title, text) in enumerate(parts))
    shelf = Store(workspace.path).snapshot().shelves["ja"]
    for row, document in enumerate(shelf.documents()):
        assert prominence(shelf.counts(), row) == prominence(count_terms([document]))
