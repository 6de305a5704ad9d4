"""The store against a plain dict, over any history of changes."""

import datetime
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from aligner.documents.profiles import Embedded
from pseudoalign import Workspace
from pseudoalign.store import ingest, segments
from pseudoalign.store.folder import Store
from pseudoalign.store.packs import Contents, write_pack
from pseudoalign_types import Document

PROFILE = np.dtype([("serial", np.int64), ("weights", np.float16, (3,))])

documents = st.builds(
    Document,
    lang=st.sampled_from(["en", "ja"]),
    id=st.sampled_from(["1", "2", "3", "a:b", "é", "😀", "x y"]),
    text=st.sampled_from(["", "one two two", "日本語の文", "two three", "!"]),
    title=st.sampled_from([None, "Title"]),
    date=st.sampled_from([None, datetime.date(2020, 2, 29)]),
    fields=st.sampled_from([{}, {"tags": ["a", "b"]}]),
)
steps = st.tuples(st.booleans(), st.lists(documents, min_size=1, max_size=9, unique_by=lambda d: d.key))


def align_by_serial(store, tag=0):
    """A stand-in model under which each vector says whose it is."""

    def embedded(shelf):
        profiles = np.zeros(len(shelf), PROFILE)
        profiles["serial"] = shelf.serials
        return Embedded(np.stack([shelf.serials, -shelf.serials], axis=1).astype(np.float32), profiles)

    with store.transaction() as t:
        shelves = t.snapshot.shelves
        return t.set_model({"tag": tag}, {"weights": np.array([tag])}, {x: embedded(shelves[x]) for x in shelves})


@settings(max_examples=15)
@given(history=st.lists(steps, max_size=6))
def test_any_history_gives_what_a_dict_gives(tmp_path_factory, consistent, history):
    workspace, expected = Workspace(tmp_path_factory.mktemp("ws")), {}
    workspace.index([])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "MOST_DOCUMENTS", 6)
        patch.setattr(ingest, "_CHUNK_DOCUMENTS", 2)
        patch.setattr(ingest, "_WORTH_A_SEGMENT", 2)
        for adding, some in history:
            if adding:
                known = [d for d in some if d.key in expected]
                same = sum(expected[d.key] == d for d in known)
                assert workspace.index(some)[:3] == (len(some) - len(known), len(known) - same, same)
                expected |= {d.key: d for d in some}
            else:
                keys = [d.key for d in some if expected.pop(d.key, None)]
                assert workspace.remove(keys) == len(keys)
            assert consistent(workspace.path) == expected


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, articles):
    """Three segments, with documents deleted before and after the vectors were made."""
    workspace = Workspace(tmp_path_factory.mktemp("ws"))
    for numbers in (range(30), range(30, 40), range(40, 43)):
        workspace.index(articles("en", numbers))
    workspace.remove(["d0", "d7"])
    align_by_serial(Store(workspace.path))
    workspace.remove(["d8", "d29", "d35"])
    shelf = Store(workspace.path).snapshot().shelves["en"]
    assert list(map(len, shelf.segments)) == [26, 9, 3]
    return shelf


@given(rows=st.slices(38) | st.lists(st.integers(0, 37)) | arrays.arrays(bool, 38))
def test_rows_are_picked_as_numpy_picks_them(shelf, bags, rows):
    serials = np.delete(np.arange(43), [0, 7, 8, 29, 35])[rows]
    assert shelf.vectors[rows].tolist() == [[serial, -serial] for serial in serials]
    assert shelf.embedded(rows).profiles["serial"].tolist() == serials.tolist()
    assert shelf.ids(rows) == [f"d{serial}" for serial in serials]
    counts = shelf.counts(rows)
    assert bags(counts) == [{"story": 2, f"w{serial}": 1, f"shared{serial % 3}": 1} for serial in serials]
    assert len(counts.terms) == len(set(counts.matrix.indices))


def test_a_slice_within_a_segment_is_no_copy(shelf):
    assert np.shares_memory(shelf.vectors[7:20], shelf.segments[0].arrays["vectors"])
    assert shelf.vectors[2].tolist() == [3, -3]


def test_what_is_gone_is_not_found(shelf):
    assert shelf.find(["d1", "d7", "d42", "nothing", "\ud800"]).tolist() == [0, -1, 37, -1, -1]
    assert shelf.find_serials(np.array([1, 7, 42, 99])).tolist() == [0, -1, 37, -1]
    with pytest.raises(IndexError, match="Rows -1 to -1"):
        shelf.ids(shelf.find(["d7"]))


def test_ids_that_share_a_hash_stay_apart(workspace, store, articles, monkeypatch):
    real = segments.xxh3_64_intdigest
    monkeypatch.setattr(segments, "xxh3_64_intdigest", lambda data, *seed: 1 if data[:1] == b"d" else real(data, *seed))
    workspace.index(articles("en", range(4)))
    assert store.snapshot().shelves["en"].find(["d3", "d9", "d0"]).tolist() == [3, -1, 0]


def test_vectors_follow_their_documents_through_a_rewrite(workspace, store, articles):
    workspace.index(articles("en", range(10)))
    align_by_serial(store)
    workspace.remove([f"d{n}" for n in range(1, 9)])
    shelf = store.snapshot().shelves["en"]
    assert shelf.segments[0].stored == 2
    assert shelf.vectors[:].tolist() == [[0, 0], [9, -9]]


def test_many_small_runs_leave_few_segments_and_the_same_counts(tmp_path, workspace, store, articles):
    for article in articles("en", range(32)):
        workspace.index([article])
        assert len(store.snapshot().shelves["en"].segments) <= math.log2(32)
    Workspace(tmp_path / "once").index(articles("en", range(32)))
    piecemeal, once = (s.snapshot().shelves["en"].counts() for s in (store, Store(tmp_path / "once")))
    assert piecemeal.terms == once.terms
    assert (piecemeal.matrix != once.matrix).nnz == 0
    assert len(list(store.snapshot().lucene.glob("*.si"))) < 16


def test_a_small_run_rewrites_nothing_large(workspace, store, articles):
    workspace.index(articles("en", range(100)))
    before = store.snapshot().shelves["en"].segments[0].files.documents
    workspace.index(articles("en", [5, 100], "tale"))
    shelf = store.snapshot().shelves["en"]
    assert shelf.segments[0].files.documents == before
    assert shelf.serials[-2:].tolist() == [100, 101]


def test_fields_match_by_value_or_list_member(workspace, store):
    extras = [{"tag": ["a", "b"], "year": 2020}, {"tag": "a", "open": True}, {"tag": "ab"}, {"ta": "ga"}]
    extras[2]["a"], extras[3]["a"] = {"b": [1, None]}, [{"b": 1}]
    workspace.index({"id": n, "lang": "en", "text": "x"} | extra for n, extra in enumerate(extras))
    matching = store.snapshot().shelves["en"].matching
    assert matching([("tag", "a")]).tolist() == [True, True, False, False]
    assert matching([("tag", "a"), ("year", "2020")]).tolist() == [True, False, False, False]
    assert matching([("open", "true")]).tolist() == [False, True, False, False]
    assert matching([("a.b", "1")]).tolist() == [False, False, True, True]
    assert not matching([("a.b", "null")]).any()
    assert matching([]).all()


def test_a_published_model_is_kept_until_its_target_moves_on(workspace, store, articles):
    workspace.index(articles("en", range(3)))
    first = align_by_serial(store, 1)
    with store.transaction() as t:
        t.keep_model("news", first)
    second, third = align_by_serial(store, 2), align_by_serial(store, 3)
    assert store.snapshot().model.fingerprint == third
    assert store.snapshot().models[first].arrays["weights"].tolist() == [1]
    assert second not in store.snapshot().models
    with store.transaction() as t:
        t.keep_model("news", third)
    assert len(list(workspace.path.glob("data/model-*"))) == 1


@pytest.mark.parametrize("rows", [2, 4])
def test_the_wrong_number_of_vectors_is_refused(workspace, store, articles, rows):
    workspace.index(articles("en", range(3)))
    with pytest.raises(ValueError, match=f"{rows} vectors for the 3 documents"), store.transaction() as t:
        t.set_model({}, {}, {"en": Embedded(np.ones((rows, 2)), np.ones(rows))})
    assert store.snapshot().model is None


@given(array=arrays.arrays(arrays.nested_dtypes(max_leaves=3), arrays.array_shapes(min_dims=0, min_side=0)))
def test_a_pack_gives_back_any_array(tmp_path_factory, array):
    path = tmp_path_factory.mktemp("pack") / "pack"
    write_pack(path, {"odd": np.ones(3, np.uint8), "array": array.T})
    back = Contents(path).arrays["array"]
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
