"""Two nodes with passwords and TLS, used with index privileges only."""

import threading

import pytest

from es_plugin_client import bulk
from es_plugin_client.connection import Connection, path
from es_plugin_client.enriching import enrich
from es_plugin_client.existing import records
from es_plugin_client.fields import line
from es_plugin_client.publishing import publish
from es_plugin_client.reading import Slice, count
from es_plugin_client.searching import VectorIndex
from pseudoalign_types import Filter, PseudoalignError
from tests.es_plugin_client.samples import (
    DIMENSIONS,
    aliases,
    catalogue_of,
    embedder,
    entries,
    put,
    story,
    unit_vectors,
)

QUERY = [(unit_vectors(1)[0], Filter(("en",)))]


def connect(cluster, user, patience=None, **environ):
    return Connection(cluster.url, patience=patience, environ=cluster.environ(user) | environ)


def test_certificates_and_passwords_are_checked(cluster):
    with pytest.raises(PseudoalignError, match=r"TLS failed.*ELASTICSEARCH_CA_CERTS"):
        VectorIndex(connect(cluster, "publisher", ELASTICSEARCH_CA_CERTS=""), "news")
    with pytest.raises(PseudoalignError, match=r"401.*unable to authenticate"):
        VectorIndex(connect(cluster, "publisher", ELASTICSEARCH_PASSWORD="wrong"), "news")


def test_the_documented_privileges_are_enough(cluster):
    with connect(cluster, "publisher") as publisher, connect(cluster, "searcher") as searcher:
        put(publisher, "news-secured", entries(40), shards=3)
        put(publisher, "news-secured", entries(50))
        result = put(publisher, "news-secured", entries(), "b")
        assert aliases(publisher, "news-secured") == {result.name: ["news-secured"]}
        settings = publisher.request("GET", path(result.name, "_settings"))[result.name]["settings"]
        assert settings["index"]["number_of_shards"] == "3"

        publisher.request("PUT", "/news-existing/_doc/1", story(1))
        assert [enrich(publisher, "news-existing", embedder(), part=Slice(n, 2)).serving for n in (0, 1)][-1]
        for index, documents, hits in (("news-secured", 60, 5), ("news-existing", 1, 1)):
            assert len(next(VectorIndex(searcher, index).nearest(QUERY, 5))) == hits
            assert len(list(records(searcher, index))) == documents
        with pytest.raises(PseudoalignError, match=r"403.*`write` and `manage`"):
            put(searcher, "news-secured", entries(), "c")


def test_a_node_going_down_fails_reads_and_its_restart_only_delays_a_publish(cluster, monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH_BYTES", 5000)
    with connect(cluster, "publisher") as publisher, connect(cluster, "publisher", patience=0.2) as hasty:
        publisher.request("PUT", "/news-sharded", {"settings": {"number_of_shards": 4, "number_of_replicas": 0}})
        publisher.request(
            "POST", "/news-sharded/_bulk", b"".join(line({"index": {}}) + line(story(n)) for n in range(40))
        )
        enrich(publisher, "news-sharded", embedder())
        put(publisher, "news-restarted", entries(40), shards=2)
        cluster.wait()
        sharded, stopped, outcome = VectorIndex(hasty, "news-sharded"), threading.Event(), []

        catalogue = catalogue_of(entries(200))

        def stopping_halfway(places):
            for row, entry in enumerate(catalogue.entries(places)):
                if row == 100 and not stopped.is_set():
                    cluster.second.kill()
                    stopped.set()
                yield entry

        def publish_through_the_second_node():
            with Connection(cluster.second_url, patience=240, environ=cluster.environ("publisher")) as connection:
                stopping = catalogue._replace(entries=stopping_halfway)
                outcome.append(publish(connection, "news-restarted", stopping, model="b", dimensions=DIMENSIONS))

        (thread := threading.Thread(target=publish_through_the_second_node, daemon=True)).start()
        assert stopped.wait(120)
        try:
            for read in (
                lambda: list(sharded.nearest(QUERY, 5)),
                sharded.holdings,
                lambda: list(records(hasty, "news-sharded")),
                lambda: enrich(hasty, "news-sharded", embedder("b"), part=Slice(0, 2)),
            ):
                with pytest.raises(PseudoalignError, match=r"(?i)shard|node"):
                    read()
            assert count(publisher, "news-restarted") == 40
        finally:
            cluster.second.start()
            cluster.wait()
        thread.join()
        assert outcome[0].documents == count(publisher, "news-restarted") == 200
        assert len(next(sharded.nearest(QUERY, 40))) == 40
