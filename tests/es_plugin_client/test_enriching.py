import numpy as np
import pytest

from es_plugin_client.connection import Connection, path
from es_plugin_client.enriching import enrich
from es_plugin_client.existing import records
from es_plugin_client.fields import line
from es_plugin_client.reading import Slice, pages, refresh, search, slice_pages
from es_plugin_client.searching import VectorIndex
from pseudoalign_types import Filter, PseudoalignError
from tests.es_plugin_client.samples import embedder, entries, put, sources, story, vector_of


@pytest.fixture
def index(node, name):
    mappings = {"_routing": {"required": True}, "_meta": {"owner": "newsroom"}}
    node.request("PUT", path(name), {"settings": {"number_of_shards": 3}, "mappings": mappings})
    lines = (line({"index": {"_id": str(n), "routing": f"r{n}"}}) + line(story(n)) for n in range(30))
    assert not node.request("POST", path(name, "_bulk"), b"".join(lines), refresh="true")["errors"]
    return name


def edit(node, index, number, **changes):
    node.request("POST", path(index, "_update", str(number)), {"doc": changes}, routing=f"r{number}")


def versions(node, index):
    refresh(node, index)
    return {hit["_id"]: hit["_version"] for hits in pages(node, index, {"version": True}) for hit in hits}


def nearest(node, index, vector):
    """What an application asks, knowing only the field alias."""
    knn = {"field": "pseudoalign.vector", "query_vector": vector, "k": 1, "num_candidates": 50}
    hit = search(node, index, {"knn": knn | {"filter": {"term": {"pseudoalign.lang": "en"}}}})["hits"]["hits"][0]
    return hit["_id"] if hit["_score"] > 0.999 else None


def test_only_our_field_is_added(node, index):
    result = enrich(node, index, embedder())
    assert (result.documents, result.written, result.serving) == (30, 30, True)
    assert {record.id: record.source for record in records(node, index)} == {str(n): story(n) for n in range(30)}
    assert node.request("GET", path(index, "_mapping"))[index]["mappings"]["_meta"] == {"owner": "newsroom"}
    assert nearest(node, index, vector_of("story 7")) == "7"


def test_a_later_run_touches_only_new_and_changed_documents(node, index):
    enrich(node, index, embedder())
    edit(node, index, 1, body="rewritten")
    edit(node, index, 2, extra={"views": 99})
    edit(node, index, 3, body="")
    edit(node, index, 4, pseudoalign={"model_a": {"vector": None}})
    node.request("PUT", path(index, "_doc", "30"), story(30), routing="r30")
    node.request("PUT", path(index, "_doc", "31"), {"language": "en"}, routing="r31")
    before = versions(node, index)
    result = enrich(node, index, embedder())
    assert {id for id, version in versions(node, index).items() if version != before[id]} == {"1", "3", "4", "30", "31"}
    assert (result.written, result.without_vector, result.first_unreadable) == (5, 1, "31 has no body.")
    assert [nearest(node, index, vector_of(text)) for text in ("rewritten", "story 3", "story 4")] == ["1", None, "4"]
    assert enrich(node, index, embedder()).written == 0


def test_an_edit_or_deletion_made_meanwhile_stands(node, index, proxy):
    def fault(request, forward):
        if request.to("_bulk"):
            proxy.heal()
            edit(node, index, 5, body="edited meanwhile")
            node.request("DELETE", path(index, "_doc", "6"), routing="r6")
        return forward(request)

    proxy.fault = fault
    with Connection(proxy.url) as connection:
        assert enrich(connection, index, embedder()).written == 29
    assert "6" not in sources(node, index)
    assert sources(node, index)["5"]["body"] == "edited meanwhile"
    assert nearest(node, index, vector_of("edited meanwhile")) == "5"


def test_a_document_that_is_always_being_edited_holds_back_the_switch(node, index, proxy):
    enrich(node, index, embedder())

    def fault(request, forward):
        if request.to("_bulk"):
            edit(node, index, 5, extra={"views": len(proxy.requests) + 100})
        return forward(request)

    proxy.fault = fault
    with Connection(proxy.url) as connection:
        result = enrich(connection, index, embedder("b"))
    assert (result.written, result.busy, result.serving, result.missing) == (29, 1, False, 1)
    assert enrich(node, index, embedder("b")).serving


def test_slices_share_the_work_and_the_last_one_switches_models(node, index):
    for model, before in (("a", None), ("b", "a"), ("c", "b"), ("a", "c")):
        written = []
        for number in range(4):
            if before:
                assert nearest(node, index, vector_of("story 7", before)) == "7"
                assert VectorIndex(node, index).model == before
            result = enrich(node, index, embedder(model), part=Slice(number, 4))
            written.append(result.written)
            assert result.serving == (sum(written) == 30)
        assert sum(written) == 30 > max(written)
        assert nearest(node, index, vector_of("story 7", model)) == "7"
        held = {name for source in sources(node, index).values() for name, one in source["pseudoalign"].items() if one}
        assert held == {f"model_{one}" for one in (model, before) if one}


def test_a_slow_worker_does_not_switch_back_to_its_older_model(node, index, proxy):
    def fault(request, forward):
        if request.to("_bulk"):
            proxy.heal()
            enrich(node, index, embedder("b"))
        return forward(request)

    proxy.fault = fault
    with Connection(proxy.url) as connection, pytest.raises(PseudoalignError, match="A later `enrich` has switched"):
        enrich(connection, index, embedder("a"))
    assert nearest(node, index, vector_of("story 7", "b")) == "7"


@pytest.mark.parametrize(
    "mappings",
    [
        {"_source": {"excludes": ["desk"]}},
        {"_source": {"includes": ["body", "language"]}},
        {"_source": {"enabled": False}},
        {"properties": {"pseudoalign": {"type": "keyword"}}},
    ],
)
def test_an_index_that_would_lose_a_field_is_refused_untouched(node, name, mappings):
    node.request("PUT", path(name), {"mappings": mappings})
    node.request("PUT", path(name, "_doc", "1"), story(1))
    before = node.request("GET", path(name, "_mapping"))
    with pytest.raises(PseudoalignError, match=r"Nothing was written\. Use `publish`"):
        enrich(node, name, embedder())
    assert (node.request("GET", path(name, "_mapping")), versions(node, name)) == (before, {"1": 1})


def test_a_misspelt_field_or_a_published_index_is_refused(node, index):
    with pytest.raises(PseudoalignError, match=r"nothing was written.*has no bdoy"):
        enrich(node, index, embedder(text="bdoy"))
    assert set(versions(node, index).values()) == {1}
    put(node, f"{index}-ours", entries(2))
    with pytest.raises(PseudoalignError, match="was made by `publish`"):
        enrich(node, f"{index}-ours", embedder())


def test_an_enriched_index_is_filtered_on_its_owners_fields(node, index):
    enrich(node, index, embedder())

    def ids(field, value):
        (hits,) = VectorIndex(node, index).nearest(
            [(vector_of("story 7"), Filter(("en",), fields=((field, value),)))], 50
        )
        assert np.all(np.diff([hit.cosine for hit in hits]) <= 0)
        return {int(hit.id) for hit in hits}

    assert ids("desk", "Desk 1") == set(range(1, 30, 2))
    assert ids("extra.views", "4") == {4}
    with pytest.raises(PseudoalignError, match="has no field section"):
        ids("section", "x")


def test_a_page_of_a_slice_that_is_lost_is_an_error(node, index, proxy):
    def fault(request, forward):
        answer = forward(request)
        if request.to("/_search/scroll"):
            proxy.heal()
            return None
        return answer

    def ids(connection, number):
        return [hit["_id"] for hits in slice_pages(connection, index, {}, Slice(number, 2), size=4) for hit in hits]

    assert sorted(map(int, ids(node, 0) + ids(node, 1))) == list(range(30))
    proxy.fault = fault
    with Connection(proxy.url) as connection, pytest.raises(PseudoalignError, match=r"4 documents .* were lost"):
        ids(connection, 0)
