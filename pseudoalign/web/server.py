"""Listening on an address, once it is safe to."""

import os
import secrets
import socket
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Self

import uvicorn

from pseudoalign.store.folder import Store
from pseudoalign_types import PseudoalignError

from .app import application
from .guard import is_loopback
from .view import Views

TOKEN_VARIABLE = "PSEUDOALIGN_TOKEN"
_SHORTEST_TOKEN = 16


class Server:
    """Bound from the start, so `url` is known, and requests wait until `run`."""

    def __init__(
        self, store: Store, *, host: str, port: int, token: str | None, no_token: bool, allow_hosts: Collection[str]
    ) -> None:
        self._name = store.path
        given = token or os.environ.get(TOKEN_VARIABLE) or None
        if no_token and given:
            raise PseudoalignError(f"--no-token contradicts the token that is set. Unset {TOKEN_VARIABLE}, or use it.")
        if no_token and not all(map(is_loopback, [host, *allow_hosts])):
            raise PseudoalignError(
                "Other machines could read and mark your documents, so this needs a token: leave out --no-token."
            )
        self.token = token = None if no_token else given or secrets.token_hex(24)
        if token is not None and not (len(token) >= _SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)):
            raise PseudoalignError(f"The token needs {_SHORTEST_TOKEN} or more ASCII characters, and no spaces.")
        names = [host, *allow_hosts, *([] if is_loopback(host) else [socket.gethostname()])]
        app = application(Views(store), token=token, names=names)
        # The access log is off because URLs hold users' queries.
        config = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False, server_header=False)
        self._server = uvicorn.Server(config)
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            reason = str(error).partition(" (while")[0]
            raise PseudoalignError(f"Cannot listen on {host}, port {port}: {reason}. Try another --port.") from None
        # Connections inherit this. Without it each answer waits 40 ms between its head and its body.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"
        self.link = f"{self.url}?token={token}" if token and not given else self.url
        """The address to open. It holds a token that was made here, but never the user's own secret."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._socket.close()

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        self._server.run([self._socket])

    def serve(self) -> None:
        """`run`, for a person at a terminal."""
        # Not through the logger, whose records may be kept or may never be shown.
        sys.stderr.write(f"Serving {self._name} at {self.link} (Ctrl-C stops it)\n")
        sys.stderr.flush()
        with suppress(KeyboardInterrupt):
            self.run()

    def stop(self) -> None:
        self._server.should_exit = True
