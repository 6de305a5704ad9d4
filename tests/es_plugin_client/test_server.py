import orjson
import pytest

from es_plugin_client.connection import path
from es_plugin_client.enriching import enrich
from es_plugin_client.existing import Wanted, records
from es_plugin_client.searching import VectorIndex
from es_plugin_client.server import OLDEST, connect
from pseudoalign_types import Filter, PseudoalignError
from tests.es_plugin_client import nodes
from tests.es_plugin_client.proxy import refusal
from tests.es_plugin_client.samples import embedder, entries, put, story, unit_vectors


@pytest.mark.parametrize(
    ("about", "message"),
    [
        ({"version": {"number": "3.5.0", "distribution": "opensearch"}}, "is OpenSearch, which is not supported"),
        ({"version": {"number": "7.10.2"}, "tagline": "The OpenSearch Project"}, "is OpenSearch"),
        ({"version": {"number": "8.9.2"}}, "is Elasticsearch 8.9.2, and pseudoalign needs Elasticsearch 8.11"),
    ],
)
def test_a_server_that_will_not_do_is_named(proxy, about, message):
    proxy.fault = lambda *_: (200, orjson.dumps(about))
    with pytest.raises(PseudoalignError, match=message), connect(proxy.url):
        pass


def test_a_user_who_may_not_ask_for_the_version_goes_on(proxy, name):
    proxy.fault = lambda request, forward: refusal(403, "security") if request.target == "/" else forward(request)
    with connect(proxy.url) as connection:
        assert put(connection, name, entries(4)).documents == 4


def test_the_oldest_version(oldest_url):
    assert nodes.OLDEST_VERSION.startswith("{}.{}.".format(*OLDEST))
    with connect(oldest_url) as node:
        node.request("PUT", path("theirs", "_doc", "1"), story(1) | {"date": "2024-03-01"})
        for model in "ab":
            put(node, "ours", entries(), model)
            assert enrich(node, "theirs", embedder(model)).serving
        assert put(node, "ours", entries(62)[1:], "b")[2:5] == (2, 0, 1)
        for index, hits in (("ours", 5), ("theirs", 1)):
            assert len(next(VectorIndex(node, index).nearest([(unit_vectors(1)[0], Filter(("en",)))], 5))) == hits
        assert [one.dates for one in records(node, "theirs", Wanted("date".__eq__))] == [
            {"date": "2024-03-01T00:00:00.000Z"}
        ]
