"""Who may talk to the server, and what a browser may do with its answers."""

import hmac
import ipaddress
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import orjson
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pseudoalign_types import PseudoalignError

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}


def json_response(value: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), status, media_type="application/json")


class Conflict(PseudoalignError):
    """What was asked clashes with what someone else has said. `details` let the asker decide."""

    def __init__(self, message: str, details: dict[str, Any]) -> None:
        super().__init__(message)
        self.details = details


def error_response(status: int, message: str, **details: Any) -> Response:
    """In the shape that OpenAI's clients show."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return json_response({"error": {"message": message, "type": kind, "param": None, "code": None} | details}, status)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    """Refuses foreign Host and Origin headers, and asks for the token everywhere but at the page's own `files`."""

    def __init__(self, app: ASGIApp, *, token: str | None, names: Collection[str], files: Collection[str]) -> None:
        self._app, self._token, self._files = app, token, files
        self._names = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return error_response(403, f"This server does not answer to {host!r}. `--allow-host` adds a name.")
        if scope["path"] in self._files:
            return None  # They hold no data, and a link from anywhere may lead to them.
        # A browser sends no Origin with a plain GET, but does say whether another site asked for it.
        origin, site = headers.get("origin"), headers.get("sec-fetch-site", "none")
        if origin not in (None, f"http://{host}", f"https://{host}") or site not in ("none", "same-origin"):
            return error_response(403, "Requests from the pages of other sites are refused.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self._token.encode())
        ):
            response = error_response(401, "Send this server's token as `Authorization: Bearer TOKEN`.")
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        return None

    def _is_ours(self, host: str) -> bool:
        """A name could be pointed at this machine by whoever owns it (DNS rebinding); an address could not."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return "@" not in host and (is_loopback(name) or name in self._names or bool(self._token and _address(name)))
