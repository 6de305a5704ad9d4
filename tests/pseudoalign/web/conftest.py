import http.client
import json
import shutil
import threading
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

from pseudoalign import Workspace


class Answer(NamedTuple):
    status: int
    headers: Any
    body: Any

    @property
    def message(self):
        return self.body["error"]["message"]


class Client(NamedTuple):
    url: str
    link: str = ""
    token: str | None = None
    """Sent with each request, if the server made it."""

    def send(self, path, body=None, headers=(), **query):
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | dict(headers)
        connection.request(
            "GET" if body is None else "POST", f"{path}?{urlencode(query, True)}", content, dict(headers)
        )
        response = connection.getresponse()
        raw = response.read()
        connection.close()
        is_json = response.headers["Content-Type"] == "application/json"
        return Answer(response.status, response.headers, json.loads(raw) if is_json else raw)

    def get(self, call, **query):
        answer = self.send(f"/api/{call}", **query)
        assert answer.status == 200, answer.body
        return answer.body


@contextmanager
def running(workspace, **options):
    with workspace.server(**options) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield Client(server.url, server.link, None if "token" in options else server.token)
        finally:
            server.stop()
            thread.join()


@pytest.fixture(scope="session", autouse=True)
def no_token_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PSEUDOALIGN_TOKEN", raising=False)
        yield


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Not to be changed: `own` is a copy that may be."""
    workspace = Workspace(tmp_path_factory.mktemp("page") / "demo")
    workspace.demo()
    return workspace


@pytest.fixture
def own(demo, tmp_path):
    return Workspace(shutil.copytree(demo.path, tmp_path / "own"))


@pytest.fixture(scope="session")
def client(demo):
    with running(demo) as client:
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda workspace, **options: stack.enter_context(running(workspace, **options))
