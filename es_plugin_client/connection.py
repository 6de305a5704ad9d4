"""Requests to one cluster: its address, the secrets for it, and retries."""

import ipaddress
import math
import os
import random
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from time import monotonic
from typing import Any, Self
from urllib.parse import quote, urlencode

import orjson
from elastic_transport import HttpHeaders, NodeConfig, TlsError, TransportError, Urllib3HttpNode
from elastic_transport.client_utils import basic_auth_to_header, parse_cloud_id, url_to_node_config

from pseudoalign_types import PseudoalignError

type Json = dict[str, Any]

PASSING_STATUSES = frozenset({429, 502, 503, 504})
"""What a busy or restarting cluster answers, for a whole request or for one item of it."""

_HINTS = {
    401: "Set ELASTICSEARCH_API_KEY, or ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD.",
    403: "Searching needs the privileges `read` and `view_index_metadata`; writing needs `read`, `write` and `manage`.",
}


class ElasticsearchError(PseudoalignError):
    """A request that failed. `status` is 0 if there was no answer, and `kind` is the server's type of error."""

    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


def describe(error: Any) -> str:
    """The server's account of an error, down to its first cause."""
    if not isinstance(error, dict):
        return str(error)[:300]
    told = f"{error.get('type')}: {str(error.get('reason') or '')[:500]}".rstrip(": ")
    cause = error.get("caused_by") or next((shard["reason"] for shard in error.get("failed_shards", ())), None)
    return f"{told} ({describe(cause)})" if cause else told


def path(*parts: str) -> str:
    return "".join(f"/{quote(part, safe='*,')}" for part in parts)


def cloud_url(cloud_id: str, *, kibana: bool = False) -> str:
    try:
        cloud = parse_cloud_id(cloud_id)
    except ValueError:
        cloud = None
    if not (address := cloud and (cloud.kibana_address if kibana else cloud.es_address)):
        raise PseudoalignError("ELASTICSEARCH_CLOUD_ID is not a Cloud id. Copy it from the deployment's page.")
    return "https://{}:{}".format(*address)


def node_config(url: str, environ: Mapping[str, str]) -> NodeConfig:
    """Where `url` points, with the secrets and certificates of `environ`. No message repeats a secret."""
    try:
        config = url_to_node_config(url.strip(), use_default_ports_for_scheme=True)
        # A raw / or # in a password turns the user name into the host, and the rest into a path.
        if config.scheme not in ("http", "https") or ("@" in url and "authorization" not in config.headers):
            raise ValueError
    except ValueError:
        raise PseudoalignError("The address must be a URL such as https://HOST:9200.") from None
    if authorization := config.headers.get("authorization") or _authorization(environ):
        if config.scheme == "http" and not _is_loopback(config.host) and environ.get("ELASTICSEARCH_ALLOW_HTTP") != "1":
            raise PseudoalignError(
                f"Credentials would go to {config.host} unencrypted. Use https, "
                "or set ELASTICSEARCH_ALLOW_HTTP=1 if the network is private."
            )
        config = config.replace(headers={"authorization": authorization})
    if config.scheme == "https" and (certificates := environ.get("ELASTICSEARCH_CA_CERTS")):
        if not Path(certificates).is_file():
            raise PseudoalignError(f"ELASTICSEARCH_CA_CERTS names {certificates}, which is not a file.")
        config = config.replace(ca_certs=certificates)
    return config.replace(request_timeout=_timeout(environ), path_prefix=config.path_prefix.rstrip("/"))


def _authorization(environ: Mapping[str, str]) -> str | None:
    if key := environ.get("ELASTICSEARCH_API_KEY", "").strip():
        if not (key.isascii() and key.isprintable()) or ":" in key:
            raise PseudoalignError("ELASTICSEARCH_API_KEY must be the key's `encoded` form: one line of base64.")
        return f"ApiKey {key}"
    if password := environ.get("ELASTICSEARCH_PASSWORD"):
        return basic_auth_to_header((environ.get("ELASTICSEARCH_USERNAME") or "elastic", password))
    return None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _timeout(environ: Mapping[str, str]) -> float:
    try:
        seconds = float(environ.get("ELASTICSEARCH_TIMEOUT") or 60)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise PseudoalignError("ELASTICSEARCH_TIMEOUT must be a positive number of seconds.")
    return seconds


class Connection:
    """One cluster, safe to share between threads. Every request made through it must be safe to repeat.

    `url` may list several nodes, joined by commas. A passing fault is retried for `patience` seconds, by default
    twice the time-out of one request.
    """

    def __init__(
        self, url: str | None = None, *, patience: float | None = None, environ: Mapping[str, str] = os.environ
    ) -> None:
        url = url or environ.get("ELASTICSEARCH_URL")
        if not url and (cloud_id := environ.get("ELASTICSEARCH_CLOUD_ID")):
            url = cloud_url(cloud_id)
        if not url:
            raise PseudoalignError("Name the cluster with --es URL, ELASTICSEARCH_URL or ELASTICSEARCH_CLOUD_ID.")
        self._nodes = [Urllib3HttpNode(node_config(one, environ)) for one in url.split(",")]
        self.url: str = self._nodes[0].base_url
        self._patience = 2 * _timeout(environ) if patience is None else patience
        self._turn = 0
        self._answered = False
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        for node in self._nodes:
            node.pool.close()

    def attempts(self) -> Iterator[int]:
        """Counts tries, with a growing pause before each but the first, until patience runs out."""
        yield 0
        deadline, tries = monotonic() + self._patience, 1
        while (left := deadline - monotonic()) > 0:
            if self._closed.wait(min(left, random.uniform(0.5, 1) * min(0.05 * 2**tries, 5))):
                return
            yield tries
            tries += 1

    def request(
        self,
        method: str,
        target: str,
        body: Json | bytes | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        **parameters: Any,
    ) -> Any:
        """The parsed answer. A body of bytes is NDJSON, unless `headers` say otherwise."""
        if self._closed.is_set():
            raise ElasticsearchError(f"The connection to {self.url} is closed.")
        # Plain JSON, with no `compatible-with`, is what servers 8 and 9 both accept.
        form = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        sent = HttpHeaders({"accept": "application/json", "content-type": form, **(headers or {})})
        content = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY) if isinstance(body, dict) else body
        target += f"?{urlencode(parameters)}" if parameters else ""
        for attempt in self.attempts():
            node = self._nodes[(turn := self._turn) % len(self._nodes)]
            try:
                meta, answer = node.perform_request(method, target, content, sent)
            except TlsError as error:
                failure = ElasticsearchError(
                    f"TLS failed with {node.base_url}: {error.message}. "
                    "If the cluster has its own certificate authority, name its PEM file in ELASTICSEARCH_CA_CERTS."
                )
                hopeless = not self._answered
            except TransportError as error:
                failure = ElasticsearchError(f"No answer from {node.base_url}: {error.message}")
                # An address that has never answered is more likely wrong than restarting.
                hopeless = not self._answered and attempt >= len(self._nodes)
            else:
                self._answered = True
                parsed = _parse(answer)
                if meta.status < 300 and isinstance(parsed, dict):
                    return parsed
                failure = _refusal(node.base_url, meta.status, parsed)
                hopeless = meta.status not in PASSING_STATUSES
            if hopeless:
                break
            self._turn = turn + 1
        raise failure


def _parse(answer: bytes) -> Any:
    try:
        return orjson.loads(answer)
    except orjson.JSONDecodeError:
        return None


def _refusal(url: str, status: int, answer: Any) -> ElasticsearchError:
    if not isinstance(answer, dict):
        return ElasticsearchError(f"{url} answered {status} with no JSON. {_HINTS.get(status, '')}".strip(), status)
    error = answer.get("message") or answer.get("error", answer)  # Kibana's errors have a message.
    kind = error.get("type", "") if isinstance(error, dict) else ""
    hint = _HINTS.get(status, "") if kind != "cluster_block_exception" else ""
    return ElasticsearchError(f"{url} answered {status}: {describe(error)}. {hint}".strip(), status, kind)
