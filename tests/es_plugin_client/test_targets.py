"""`enrich` on indices as teams have them."""

import orjson
import pytest

from es_plugin_client import targets
from es_plugin_client.connection import Connection, path
from es_plugin_client.enriching import enrich
from es_plugin_client.fields import line
from es_plugin_client.searching import VectorIndex
from pseudoalign_types import Filter, PseudoalignError
from tests.es_plugin_client.samples import embedder, entries, put, sources, story, vector_of


def fill(node, index, numbers, **definition):
    node.request("PUT", path(index), definition)
    lines = b"".join(line({"index": {"_id": str(n)}}) + line(story(n)) for n in numbers)
    assert not node.request("POST", path(index, "_bulk"), lines, refresh="true")["errors"]


def found(node, index, model="a", **fields):
    vectors = VectorIndex(node, index)
    assert vectors.model == model
    (hits,) = vectors.nearest([(vector_of("story 1", model), Filter(("en",), fields=tuple(fields.items())))], 100)
    return sorted(int(hit.id) for hit in hits)


def test_more_indices_than_a_request_line_can_name(node, name, proxy):
    names = [f"{name}-{'x' * 200}-{day}" for day in range(18)]
    assert len(",".join(names)) > 4096 > targets._LONGEST_PATH
    for day, index in enumerate(names):
        fill(node, index, [day])

    def roll_over(request, forward):
        if request.to("_bulk"):
            proxy.heal()
            fill(node, f"{name}-new", [99])
        return forward(request)

    proxy.fault = roll_over
    with Connection(proxy.url) as connection:
        assert enrich(connection, f"{name}-*", embedder()).serving
    assert VectorIndex(node, f"{name}-*").unenriched == [f"{name}-new"]
    enrich(node, f"{name}-*", embedder("b"))
    assert found(node, f"{name}-*", "b") == [*range(18), 99]


def test_an_index_without_subobjects(node, name):
    fill(node, name, range(4), mappings={"subobjects": False})
    for model in "abc":
        assert enrich(node, name, embedder(model)).written == 4
        assert found(node, name, model, **{"extra.views": "2"}) == [2]
    assert enrich(node, name, embedder("c")).written == 0


@pytest.mark.parametrize("mappings", [{}, {"dynamic": False}])
def test_documents_copied_from_an_enriched_index(node, name, mappings):
    fill(node, f"{name}-old", range(3))
    enrich(node, f"{name}-old", embedder())
    node.request("PUT", path(f"{name}-copy"), {"mappings": mappings})
    for id, source in sources(node, f"{name}-old").items():
        node.request("PUT", path(f"{name}-copy", "_doc", f"1{id}"), source)
    assert enrich(node, f"{name}-*", embedder()).serving
    assert found(node, f"{name}-*") == [0, 1, 2, 10, 11, 12]
    assert [sum(map(bool, one["pseudoalign"].values())) for one in sources(node, f"{name}-copy").values()] == [1] * 3
    assert enrich(node, f"{name}-*", embedder()).written == 0


def test_a_blocked_index_is_passed_over_and_never_serves_another_model(node, name):
    old, both = f"{name}-old", f"{name}-*"
    fill(node, old, [0])
    fill(node, f"{name}-new", [1])
    enrich(node, both, embedder())
    node.request("PUT", path(old, "_settings"), {"index.blocks.write": True})
    assert (enrich(node, both, embedder()).blocked, found(node, both)) == ((old,), [0, 1])
    assert enrich(node, both, embedder("b")).serving
    assert found(node, both, "b") == [1]
    with pytest.raises(PseudoalignError, match="blocked for writing"):
        enrich(node, old, embedder("b"))
    node.request("PUT", path(old, "_settings"), {"index.blocks.read_only": True})
    try:
        assert enrich(node, both, embedder("b")).serving
        with pytest.raises(PseudoalignError, match="would go on serving another model"):
            enrich(node, both, embedder("c"))
    finally:
        node.request("PUT", path(old, "_settings"), {"index.blocks.read_only": None, "index.blocks.write": None})
    enrich(node, both, embedder("b"))
    assert found(node, both, "b") == [0, 1]


def test_a_published_index_in_the_pattern_is_left_out(node, name):
    fill(node, f"{name}-own", [1])
    put(node, name, entries(4))
    assert enrich(node, f"{name}*", embedder()).documents == 1


def test_vectors_take_little_room_in_the_source_or_none(node, name):
    fill(node, f"{name}-plain", [1])
    fill(node, f"{name}-lean", [2], mappings={"_source": {"excludes": [targets.VECTORS]}})
    enrich(node, f"{name}-*", embedder())
    plain, lean = (one["pseudoalign"]["model_a"] for _, one in sorted(sources(node, f"{name}-*").items()))
    assert len(orjson.dumps(plain["vector"])) < 5 * len(plain["vector"])
    assert ("vector" in lean, found(node, f"{name}-*")) == (False, [1, 2])
    node.request("POST", path(f"{name}-lean", "_update", "2"), {"doc": {"desk": "moved"}})
    assert (enrich(node, f"{name}-*", embedder()).written, found(node, f"{name}-*")) == (1, [1, 2])


def test_filters_on_multi_fields_and_nested_fields(node, name):
    fill(node, name, range(4), mappings={"properties": {"extra": {"type": "nested"}}})
    enrich(node, name, embedder())
    assert found(node, name, **{"desk.keyword": "Desk 1"}) == [1, 3]
    assert found(node, name, **{"extra.views": "2"}) == [2]
    with pytest.raises(PseudoalignError, match="is an object"):
        found(node, name, extra="2")
    with pytest.raises(PseudoalignError, match="ignore_above"):
        found(node, name, **{"desk.keyword": "x" * 300})
