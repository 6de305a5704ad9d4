"""A proxy in front of a real node, which records requests and injects faults."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orjson
from elastic_transport import HttpHeaders, Urllib3HttpNode

from es_plugin_client.connection import node_config


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    def to(self, endpoint: str) -> bool:
        return self.target.partition("?")[0].endswith(endpoint)


type Answer = tuple[int, bytes]
type Forward = Callable[[Request], Answer]
type Fault = Callable[[Request, Forward], Answer | None]
"""Answers a request, with or without the node's help. None drops the connection."""


def refusal(status: int, kind: str) -> Answer:
    return status, orjson.dumps({"error": {"type": kind, "reason": "injected"}, "status": status})


@dataclass
class Proxy:
    url: str = ""
    requests: list[Request] = field(default_factory=list)
    fault: Fault = lambda request, forward: forward(request)

    def heal(self) -> None:
        self.fault = lambda request, forward: forward(request)


@contextlib.contextmanager
def proxy_for(url: str, environ: dict[str, str]) -> Iterator[Proxy]:
    proxy, node = Proxy(), Urllib3HttpNode(node_config(url, environ))

    def forward(request: Request) -> Answer:
        # The proxy logs in by itself, so that a test can send a made-up key.
        headers = HttpHeaders({name: request.headers[name] for name in ("accept", "content-type")})
        meta, body = node.perform_request(request.method, request.target, request.body, headers)
        return meta.status, body

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self) -> None:
            length = int(self.headers.get("content-length", 0))
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = Request(self.command, self.path, headers, self.rfile.read(length))
            proxy.requests.append(request)
            if len(request.body) < length or (answer := proxy.fault(request, forward)) is None:
                self.close_connection = True
                return
            self.send_response(answer[0])
            self.send_header("content-length", str(len(answer[1])))
            self.end_headers()
            self.wfile.write(answer[1])

        do_GET = do_POST = do_PUT = do_DELETE = answer

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):  # Clients here time out, and are killed.
                super().handle()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        proxy.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            server.shutdown()
