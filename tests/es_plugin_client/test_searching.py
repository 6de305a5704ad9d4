import datetime

import numpy as np
import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from es_plugin_client.connection import Connection, path
from es_plugin_client.searching import VectorIndex
from pseudoalign_types import Filter, Key, PseudoalignError
from tests.es_plugin_client.samples import START, entries, put, unit_vectors

days = st.none() | st.dates(START, START + datetime.timedelta(50))
filters = st.builds(
    Filter,
    langs=st.sampled_from([("en",), ("si",), ("en", "si")]),
    since=days,
    until=days,
    fields=st.sampled_from([(), (("desk", "home"),), (("desk", "Home"),), (("absent", "home"),)]),
    exclude=st.none() | st.builds(Key, st.sampled_from(["en", "si"]), st.sampled_from("0123")),
)


def allows(where, document):
    return (
        document.lang in where.langs
        and document.key != where.exclude
        and all(document.fields.get(name) == value for name, value in where.fields)
        and not (where.dated and document.date is None)
        and not (where.since and document.date < where.since)
        and not (where.until and document.date > where.until)
    )


def test_knn_equals_exact_search_under_any_filter(node, name):
    wanted = entries(300)
    put(node, name, wanted, shards=2)
    index = VectorIndex(node, name)
    assert index.holdings() == {"en": (150, 30), "si": (150, 0)}

    @given(filters, st.integers(0, 7))
    @settings(suppress_health_check=[HealthCheck.too_slow])
    def check(where, row):
        query = wanted[row].embedding.vector
        allowed = [entry for entry in wanted if allows(where, entry.document)]
        exact = sorted(allowed, key=lambda entry: -entry.embedding.vector @ query)[:5]
        (hits,) = index.nearest([(query, where)], 5)
        np.testing.assert_allclose([hit.cosine for hit in hits], [e.embedding.vector @ query for e in exact], atol=3e-4)
        assert {(*hit[:4], hit.profile) for hit in hits} == {
            (one.lang, one.id, one.day, one.title, embedding.profile) for one, embedding, *_ in exact
        }

    check()


def test_each_of_many_queries_gets_its_own_answer_even_if_pushed_back(node, name, proxy):
    wanted = entries(70)
    put(node, name, wanted)

    def fault(request, forward):
        status, body = forward(request)
        if request.to("_msearch"):
            proxy.heal()
            answer = orjson.loads(body)
            answer["responses"][1] = {"error": {"type": "es_rejected_execution_exception"}, "status": 429}
            answer["responses"][2] |= {"hits": {"hits": []}, "timed_out": True}
            body = orjson.dumps(answer)
        return status, body

    proxy.fault = fault
    vectors = unit_vectors(70)
    vectors[5] = 0
    with Connection(proxy.url) as connection:
        found = VectorIndex(connection, name).nearest([(vector, Filter(("en", "si"))) for vector in vectors], 1)
        keys = [[Key(hit.lang, hit.id) for hit in hits] for hits in found]
    assert keys == [[entry.document.key] if row != 5 else [] for row, entry in enumerate(wanted)]


def test_the_request_shown_gives_the_same_hits(node, name):
    put(node, name, entries())
    index, vector = VectorIndex(node, name), unit_vectors(1)[0]
    where = Filter(("si",), since=datetime.date(2024, 3, 1), fields=(("desk", "arts"),))
    first, body = index.console_request(vector, where, 3).split("\n", 1)
    shown = node.request(*first.split(), orjson.loads(body))["hits"]["hits"]
    (hits,) = index.nearest([(vector, where)], 3)
    assert [hit["_source"]["id"] for hit in shown] == [hit.id for hit in hits]
    assert len(hits) == 3


def test_an_index_that_cannot_be_searched_says_why(node, name):
    with pytest.raises(PseudoalignError, match=f"has no index or alias {name}"):
        VectorIndex(node, name)
    node.request("PUT", path(name))
    with pytest.raises(PseudoalignError, match="Run `publish` or `enrich` first"):
        VectorIndex(node, name)
    put(node, f"{name}-a", entries(2), "a")
    put(node, f"{name}-b", entries(2), "b")
    with pytest.raises(PseudoalignError, match="not embedded together"):
        VectorIndex(node, f"{name}-*")
    with pytest.raises(PseudoalignError, match="at most 10,000 neighbours"):
        list(VectorIndex(node, f"{name}-a").nearest([(unit_vectors(1)[0], Filter(("en",)))], 10_001))
