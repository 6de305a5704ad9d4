import dataclasses
import threading
import time

import numpy as np
import orjson
import pytest

from es_plugin_client import bulk, differences
from es_plugin_client.connection import Connection, path
from es_plugin_client.existing import records
from es_plugin_client.fields import Counterpart, PublishedDocument, StoredVector
from es_plugin_client.publishing import publish
from es_plugin_client.reading import count, search
from es_plugin_client.searching import VectorIndex
from pseudoalign_types import Document, PseudoalignError
from tests.es_plugin_client.proxy import refusal
from tests.es_plugin_client.samples import DIMENSIONS, aliases, catalogue_of, entries, put, sources, unit_vectors


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH_BYTES", 5000)


@pytest.fixture
def faulty(proxy):
    with Connection(proxy.url, patience=1, environ={"ELASTICSEARCH_TIMEOUT": "20"}) as connection:
        yield connection


def edited(entry, **changes):
    return entry._replace(document=dataclasses.replace(entry.document, **changes))


def test_documents_arrive_under_the_published_names(node, name):
    wanted = entries()
    result = put(node, name, wanted)
    assert (result.documents, result.added, result.switched) == (60, 60, True)
    assert aliases(node, name) == {result.name: [name]}
    stored = sources(node, name)["si:0"]
    assert [stored[field] for field in ("id", "lang", "date", "title", "text", "fields")] == [
        *("0", "si", "2024-02-21", "මාතෘකාව\n1", "text 1"),
        {"desk": "sport"},
    ]
    np.testing.assert_allclose(stored["vector"], wanted[1].embedding.vector, atol=5.1e-5)


def test_awkward_documents_are_published_and_read_back(node, name):
    zeros = StoredVector(np.zeros(DIMENSIONS, np.float32), b"")
    documents = [
        Document("en", "é" * 600, "a long id", fields={"size": 3, "a.b": {"": None}, "long": "ක" * 20_000}),
        Document("en", 'a/b "c"\n', "", fields={"size": "large", "vector": [1, 2], "_id": "x", "digest": True}),
    ]
    put(node, name, [PublishedDocument(document, zeros) for document in documents])
    assert not any("vector" in source for source in sources(node, name).values())
    expected = {one.id: {"id": one.id, "lang": "en", "text": one.text, **one.fields} for one in documents}
    assert {record.source["id"]: record.source for record in records(node, name)} == expected


def test_an_update_sends_only_what_differs_and_equals_a_fresh_publish(node, name, proxy, faulty):
    wanted = entries()
    first = put(node, name, wanted[:-1])
    wanted[0] = edited(wanted[0], text="rewritten")
    wanted[1] = wanted[1]._replace(counterparts=[Counterpart("en", "0", None, 0.9)])
    del wanted[2]
    assert put(faulty, name, wanted) == (first.name, 59, 1, 2, 1, False, ())
    assert sum(request.body.count(b'"_id"') for request in proxy.requests if request.to("_bulk")) == 4
    put(node, f"{name}-fresh", wanted)
    assert sources(node, name) == sources(node, f"{name}-fresh")
    assert put(node, name, wanted)[2:5] == (0, 0, 0)


def test_only_the_batches_that_differ_are_looked_into(node, name, monkeypatch):
    monkeypatch.setattr(differences, "_BUCKETS", 7)
    wanted, looked_into = entries(200), []
    put(node, name, wanted)
    before = sources(node, name)
    for id, source in (("stray", {"text": "not ours"}), ("copy", before["en:1"]), ("en:2", {"text": "overwritten"})):
        node.request("PUT", path(name, "_doc", id), source, refresh="true")
    catalogue = catalogue_of(wanted)
    spying = catalogue._replace(keys=lambda places: looked_into.extend(places) or catalogue.keys(places))
    assert publish(node, name, spying, model="a", dimensions=DIMENSIONS)[1:5] == (200, 0, 1, 2)
    assert sources(node, name) == before
    assert set(catalogue.batches[looked_into]) == {before[id]["batch"] for id in ("en:1", "en:2")}


def test_a_reader_sees_one_whole_state_or_the_other(node, name):
    put(node, name, entries(60))
    seen, done = [], threading.Event()
    knn = {"field": "vector", "query_vector": unit_vectors(1)[0], "k": 500, "num_candidates": 500}

    def read():
        while not done.wait(0.01):
            try:
                seen.append(search(node, name, {"knn": knn, "size": 1})["hits"]["total"]["value"])
            except PseudoalignError as error:
                seen.append(error)

    (reader := threading.Thread(target=read)).start()
    try:
        refit = put(node, name, entries(200, seed=1), model="b")
        put(node, name, entries(300, seed=1), model="b")
    finally:
        done.set()
        reader.join()
    assert {60, 200} <= set(seen) <= {60, 200, 300}
    assert aliases(node, name) == {refit.name: [name]}
    assert VectorIndex(node, name).model == "b"


def test_what_others_made_is_left_alone(node, name):
    node.request("PUT", path(f"{name}-theirs"), {"aliases": {f"{name}-alias": {}}})
    for taken in (f"{name}-theirs", f"{name}-alias"):
        with pytest.raises(PseudoalignError, match="`publish` did not set up"):
            put(node, taken, entries())
    old = put(node, name, entries()).name
    copied = node.request("GET", path(old, "_mapping"))[old]
    node.request("PUT", path(f"{old}-backup"), copied)
    node.request("PUT", path(old, "_alias", f"{name}-pinned"))
    result = put(node, name, entries(), model="b")
    assert result.spared == (old,)
    assert aliases(node, name).keys() == {f"{name}-theirs", old, f"{old}-backup", result.name}


@pytest.mark.parametrize("alias", ["News", "a,b", "news*", "_all", "", "..", "a/b", "a b"])
def test_a_name_that_is_no_single_index_is_refused(node, alias):
    with pytest.raises(PseudoalignError, match="cannot name an index"):
        put(node, alias, [])


def test_every_request_survives_a_429_and_a_lost_answer(node, name, proxy):
    put(node, name, entries(40))
    tries = {}

    def fault(request, forward):
        turn = tries[request.target, request.body] = tries.get((request.target, request.body), 0) + 1
        if turn == 1:
            return refusal(429, "es_rejected_execution_exception")
        answer = forward(request)
        return None if turn == 2 else answer

    proxy.fault = fault
    with Connection(proxy.url) as connection:
        result = put(connection, name, entries(), model="b")
    assert (count(node, name), aliases(node, name)) == (60, {result.name: [name]})


def test_items_that_are_pushed_back_are_sent_again(node, name, proxy, faulty):
    pushed_back = set()

    def fault(request, forward):
        lines = request.body.splitlines(keepends=True)
        if not request.to("_bulk") or pushed_back & set(lines):
            return forward(request)
        pushed_back.add(lines[0])
        rest = orjson.loads(forward(dataclasses.replace(request, body=b"".join(lines[2:])))[1]).get("items", [])
        item = orjson.loads(refusal(429, "es_rejected_execution_exception")[1])
        return 200, orjson.dumps({"items": [{"index": item}, *rest]})

    proxy.fault = fault
    assert put(faulty, name, entries()).added == count(node, name) == 60
    assert len(pushed_back) > 1


def test_a_request_that_times_out_is_repeated(node, name, proxy):
    def fault(request, forward):
        if request.to("_bulk"):
            proxy.heal()
            time.sleep(2.5)
        return forward(request)

    proxy.fault = fault
    with Connection(proxy.url, patience=30, environ={"ELASTICSEARCH_TIMEOUT": "2"}) as connection:
        put(connection, name, entries())
    bodies = [request.body for request in proxy.requests if request.to("_bulk")]
    assert len(bodies) > len(set(bodies))
    assert count(node, name) == 60


def test_batches_shrink_to_what_a_reverse_proxy_allows(node, name, proxy, faulty):
    proxy.fault = lambda request, forward: (413, b"<html>") if len(request.body) > 2000 else forward(request)
    assert put(faulty, name, entries()).documents == 60
    with pytest.raises(PseudoalignError, match=r"rejected the en document '0'.*more than a request may hold"):
        put(faulty, name, [edited(entries()[0], text="x" * 2000)])


@pytest.mark.parametrize("model", ["a", "b"])
def test_after_a_rejected_document_the_old_state_serves_and_a_rerun_finishes(node, name, model):
    put(node, name, entries(40))
    before, wanted = sources(node, name), entries(seed=1)
    rejected = edited(wanted[0], id="x" * 40_000)
    with pytest.raises(PseudoalignError, match=r"rejected the en document 'xxx.*32766"):
        put(node, name, [*entries(100, seed=1), rejected], model)
    assert sources(node, name) == before
    result = put(node, name, wanted, model)
    put(node, f"{name}-fresh", wanted, model)
    assert sources(node, name) == sources(node, f"{name}-fresh")
    assert aliases(node, f"{name}.pseudoalign") == {result.name: [name]}


def test_a_cluster_that_stays_busy_is_an_error_and_the_rerun_resumes(node, name, proxy, faulty):
    put(node, name, entries(40))
    proxy.fault = lambda request, forward: refusal(429, "busy") if b"text 59" in request.body else forward(request)
    with pytest.raises(PseudoalignError, match="answered 429: busy"):
        put(faulty, name, entries(), model="b")
    assert (count(node, name), VectorIndex(node, name).model) == (40, "a")
    result = put(node, name, entries(), model="b")
    assert 0 < result.added < 30
    assert count(node, name) == 60


def test_writes_that_vanish_keep_the_alias_where_it_was(node, name, proxy, faulty):
    put(node, name, entries(40))
    proxy.fault = lambda request, forward: forward(
        dataclasses.replace(request, body=request.body.replace(b'"si:7"', b'"si:8"'))
    )
    with pytest.raises(PseudoalignError, match="holds 59 documents for 60"):
        put(faulty, name, entries(), model="b")
    assert count(node, name) == 40


@pytest.mark.parametrize(
    ("serving", "earlier", "later", "moment"),
    [(None, "a", "b", b"is_write_index"), ("a", "b", "c", b"text 50"), ("a", "a", "a", b"text 50")],
)
def test_of_two_publishers_the_later_wins(node, name, proxy, faulty, monkeypatch, serving, earlier, later, moment):
    monkeypatch.setattr(bulk, "_THREADS", 1)
    if serving:
        put(node, name, entries(10), serving)
    winners = []

    def fault(request, forward):
        if moment in request.body and not winners:
            winners.append(put(node, name, entries(30, seed=2), later))
        return forward(request)

    proxy.fault = fault
    with pytest.raises(PseudoalignError, match=r"Another `publish` to .* took over"):
        put(faulty, name, entries(seed=1), earlier)
    assert aliases(node, name) == {winners[0].name: [name]}
    assert put(node, name, entries(30, seed=2), later)[1:5] == (30, 0, 0, 0)
