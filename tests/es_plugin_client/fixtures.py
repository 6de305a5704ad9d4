"""A real Elasticsearch node, for any test that asks."""

import os
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import batched

import pytest

from es_plugin_client.connection import Connection, path
from tests.es_plugin_client import nodes
from tests.es_plugin_client.proxy import Proxy, proxy_for


def _or_skip[T](running: AbstractContextManager[T]) -> Iterator[T]:
    try:
        with running as value:
            yield value
    except nodes.Unavailable as reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(reason))


@pytest.fixture(scope="session")
def url() -> Iterator[str]:
    yield from _or_skip(nodes.single_node())


@pytest.fixture
def oldest_url() -> Iterator[str]:
    yield from _or_skip(nodes.own_node(version=nodes.OLDEST_VERSION))


@pytest.fixture(scope="module")
def cluster() -> Iterator[nodes.Cluster]:
    yield from _or_skip(nodes.secured_cluster())


@pytest.fixture(scope="session")
def node(url: str) -> Iterator[Connection]:
    with Connection(url) as connection:
        yield connection


@pytest.fixture
def name(node: Connection) -> Iterator[str]:
    """A name that no index has. Whatever starts with it is deleted afterwards, and nothing else."""
    fresh = f"test-{uuid.uuid4().hex}"
    yield fresh
    for made in batched(node.request("GET", path(f"{fresh}*", "_alias")), 10):
        node.request("DELETE", path(",".join(made)))


@pytest.fixture
def proxy(url: str) -> Iterator[Proxy]:
    with proxy_for(url, dict(os.environ)) as running:
        yield running
