import base64
import logging
import socket

import pytest

from es_plugin_client.connection import Connection, cloud_url, node_config, path
from pseudoalign_types import PseudoalignError
from tests.es_plugin_client.proxy import refusal

SECRET = "s3cr3t"


def basic(user):
    return "Basic " + base64.b64encode(f"{user}:{SECRET}".encode()).decode()


@pytest.mark.parametrize(
    ("login", "environ", "header"),
    [
        ("", {"ELASTICSEARCH_API_KEY": f"{SECRET}\n", "ELASTICSEARCH_PASSWORD": "other"}, f"ApiKey {SECRET}"),
        ("", {"ELASTICSEARCH_USERNAME": "desk", "ELASTICSEARCH_PASSWORD": SECRET}, basic("desk")),
        ("", {"ELASTICSEARCH_PASSWORD": SECRET}, basic("elastic")),
        (f"desk:{SECRET}@", {}, basic("desk")),
    ],
)
def test_credentials_reach_the_node_and_no_log_or_message(proxy, name, caplog, login, environ, header):
    caplog.set_level(logging.DEBUG)
    with Connection(environ=environ | {"ELASTICSEARCH_URL": proxy.url.replace("//", f"//{login}")}) as connection:
        assert connection.request("GET", path(f"{name}*", "_mapping")) == {}
        proxy.fault = lambda *_: refusal(401, "security_exception")
        with pytest.raises(PseudoalignError, match=r"401.*ELASTICSEARCH_API_KEY") as raised:
            connection.request("GET", path(name))
    assert [request.headers["authorization"] for request in proxy.requests] == [header] * 2
    assert connection.url == proxy.url
    assert not any(secret in f"{raised.value} {caplog.text}" for secret in (SECRET, header.split()[1]))


@pytest.mark.parametrize(
    ("address", "environ", "message"),
    [
        (f"desk:{SECRET}@127.0.0.1:9200", {}, "must be a URL"),
        (f"https://desk:12/{SECRET}@127.0.0.1", {}, "must be a URL"),
        (f"ftp://desk:{SECRET}@127.0.0.1:21", {}, "must be a URL"),
        ("https://search.invalid", {"ELASTICSEARCH_API_KEY": f"{SECRET}\r\nx: y"}, "one line of base64"),
        ("http://search.invalid", {"ELASTICSEARCH_PASSWORD": SECRET}, "would go to search.invalid unencrypted"),
        ("https://search.invalid", {"ELASTICSEARCH_CA_CERTS": "absent.pem"}, "absent.pem, which is not a file"),
        ("https://search.invalid", {"ELASTICSEARCH_TIMEOUT": "1m"}, "number of seconds"),
    ],
)
def test_bad_settings_are_named_without_their_secrets(address, environ, message):
    with pytest.raises(PseudoalignError, match=message) as raised:
        node_config(address, environ)
    assert SECRET not in str(raised.value)


def test_settings_that_are_allowed():
    private = {"ELASTICSEARCH_PASSWORD": SECRET, "ELASTICSEARCH_ALLOW_HTTP": "1"}
    config = node_config("http://search.invalid/es/", private)
    assert (config.port, config.path_prefix, config.headers["authorization"]) == (80, "/es", basic("elastic"))
    cloud_id = "news:" + base64.b64encode(b"cloud.invalid:9243$abc$def").decode()
    assert cloud_url(cloud_id) == "https://abc.cloud.invalid:9243"
    assert cloud_url(cloud_id, kibana=True) == "https://def.cloud.invalid:9243"
    with pytest.raises(PseudoalignError, match="not a Cloud id"):
        Connection(environ={"ELASTICSEARCH_CLOUD_ID": "news"})
    with pytest.raises(PseudoalignError, match="Name the cluster"):
        Connection(environ={})


def test_a_dead_node_is_passed_over_and_alone_is_reported_at_once(proxy, name):
    with socket.socket() as bound:  # Ours, and not listening.
        bound.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{bound.getsockname()[1]}"
        with Connection(f"{dead},{proxy.url}") as connection:
            assert connection.request("GET", path(f"{name}*", "_mapping")) == {}
        with Connection(dead, patience=3600) as connection, pytest.raises(PseudoalignError, match="No answer from"):
            connection.request("GET", path(name))
