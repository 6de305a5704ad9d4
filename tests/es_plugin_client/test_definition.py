"""`publish` among the user's index templates, with their own mappings, and on Serverless."""

import pytest

from es_plugin_client import publishing
from es_plugin_client.connection import Connection, path
from es_plugin_client.definition import Custom
from es_plugin_client.reading import count
from pseudoalign_types import PseudoalignError
from tests.es_plugin_client.proxy import refusal
from tests.es_plugin_client.samples import aliases, entries, put


@pytest.fixture
def template(node, name):
    yield lambda pattern, **body: node.request(
        "PUT", path("_index_template", name), {"index_patterns": [name + pattern], "priority": 900, **body}
    )
    node.request("DELETE", path("_index_template", name))


def held(node, index):
    (found,) = node.request("GET", path(index), flat_settings="true").values()
    return found


@pytest.mark.parametrize("pattern", ["-*", "*"])
def test_a_template_neither_gains_our_documents_nor_rules_our_index(node, name, template, pattern):
    harmful = {"index.max_result_window": "10", "index.default_pipeline": "none-such", "index.blocks.write": "true"}
    template(pattern, template={"aliases": {f"{name}-all": {}}, "settings": harmful})
    for model in "ab":
        result = put(node, name, entries(), model)
    assert (aliases(node, name), count(node, name)) == ({result.name: [name]}, 60)
    assert not harmful.keys() & held(node, name)["settings"].keys()


def test_a_publisher_that_stopped_just_after_creating_the_index_leaves_no_alias_on_it(node, name, template, proxy):
    template("*", template={"aliases": {f"{name}-all": {}}})
    proxy.fault = lambda request, forward: refusal(500, "down") if request.to("_aliases") else forward(request)
    with Connection(proxy.url) as connection, pytest.raises(PseudoalignError, match="down"):
        put(connection, name, entries())
    result = put(node, name, entries())
    assert aliases(node, name) == {result.name: [name]}


@pytest.mark.parametrize(
    "body",
    [
        {"data_stream": {}},
        {"template": {"mappings": {"_source": {"enabled": False}}}},
        {"template": {"mappings": {"_routing": {"required": True}}}},
    ],
)
def test_a_template_that_cannot_be_undone_is_named_as_the_cause(node, name, template, body):
    template("*", **body)
    with pytest.raises(PseudoalignError, match=r"An index template that .* matches"):
        put(node, name, entries())
    assert aliases(node, name) == {}


def test_fields_added_to_the_published_mapping_outlast_refits(node, name):
    put(node, name, entries())
    added = {
        "headline": {"type": "alias", "path": "title"},
        "text": {"type": "text", "fields": {"raw": {"type": "keyword"}}},
    }
    node.request("PUT", path(name, "_mapping"), {"properties": added})
    for model in "bc":
        assert put(node, name, entries(), model).switched
        assert added.items() <= held(node, name)["mappings"]["properties"].items()
    assert count(node, name, {"term": {"text.raw": "text 7"}}) == 1


def test_a_field_added_while_a_refit_lay_unfinished_is_kept_too(node, name, proxy):
    put(node, name, entries())
    proxy.fault = lambda request, forward: refusal(500, "down") if request.to("_bulk") else forward(request)
    with Connection(proxy.url) as connection, pytest.raises(PseudoalignError, match="down"):
        put(connection, name, entries(), "b")
    node.request("PUT", path(name, "_mapping"), {"properties": {"headline": {"type": "alias", "path": "title"}}})
    assert put(node, name, entries(), "b").switched
    assert "headline" in held(node, name)["mappings"]["properties"]


def test_a_definition_is_kept_until_another_is_given(node, name):
    settings = {
        "number_of_replicas": 0,
        "analysis": {"analyzer": {"ours": {"type": "standard", "stopwords": ["text"]}}},
    }
    properties = {"text": {"analyzer": "ours"}, "note": {"type": "keyword"}}
    put(node, name, entries(), custom=Custom.parse({"settings": settings, "mappings": {"properties": properties}}))
    assert not put(node, name, entries()).switched
    put(node, name, entries(), "b")
    assert count(node, name, {"match": {"text": "text 7"}}) == 1
    assert held(node, name)["settings"]["index.number_of_replicas"] == "0"
    assert put(node, name, entries(), "b", custom=Custom.parse({})).switched
    assert count(node, name, {"match": {"text": "text 7"}}) == 60
    assert "note" not in held(node, name)["mappings"]["properties"]


@pytest.mark.parametrize(
    "given",
    [
        {"aliases": {}},
        {"settings": []},
        {"settings": {"index": {"refresh_interval": "1s"}}},
        {"mappings": {"_source": {"enabled": False}}},
        {"mappings": {"properties": {"vector": {"dims": 3}}}},
        {"mappings": {"properties": {"note": "keyword"}}},
    ],
)
def test_a_definition_that_would_break_the_index_is_refused(given):
    with pytest.raises(PseudoalignError, match="index definition"):
        Custom.parse(given)


def test_serverless_takes_a_publish_and_a_refit(node, name, proxy, monkeypatch):
    monkeypatch.setattr(publishing, "_BLIND_DRAIN_SECONDS", 0)

    def serverless(request, forward):
        if "/_stats" in request.target:
            return refusal(410, "api_not_available_exception")
        if b"number_of_shards" in request.body or b"_replicas" in request.body:
            return refusal(400, "illegal_argument_exception")
        status, answer = forward(request)
        return status, answer.replace(b"index.number_of_shards", b"hidden")

    proxy.fault = serverless
    with Connection(proxy.url) as connection:
        put(connection, name, entries(40))
        result = put(connection, name, entries(), "b")
    assert (aliases(node, name), count(node, name)) == ({result.name: [name]}, 60)
