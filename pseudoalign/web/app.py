"""The routes: the page's files, and each call with the parameters that it takes."""

import logging
from collections.abc import Awaitable, Callable, Collection
from contextvars import ContextVar
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from pseudoalign.store.damage import DamageError
from pseudoalign_types import PseudoalignError

from .api import Api
from .embeddings import embeddings, models
from .guard import Guard, error_response, json_response
from .parameters import Parameters
from .view import Json, View

_STATIC = Path(__file__).with_name("static")
# Not from the system's table, which on Windows often calls scripts plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_notes: ContextVar[list[str]] = ContextVar("notes")


def _divert(record: logging.LogRecord) -> bool:
    """What the command line would say on stderr goes to whoever asked. So no query reaches the server's log."""
    if (notes := _notes.get(None)) is not None:
        notes.append(record.getMessage())
    return notes is None


def application(api: Api, *, token: str | None, names: Collection[str]) -> ASGIApp:
    for name in ("search.queries", "search.by_words", "search.wording", "search.sources", "pairs.listing"):
        logging.getLogger(f"pseudoalign.{name}").addFilter(_divert)
        logging.getLogger(f"pseudoalign.{name}").setLevel(logging.INFO)

    def route(path: str, call: Callable[[View, Parameters], Json], takes: str = "", methods: str = "GET POST") -> Route:
        def answer(asked: Parameters) -> Response:
            asked.allow(takes.split())
            view, notes = api.view(), list[str]()
            _notes.set(notes)
            result = call(view, asked)
            response = json_response(result | {"notes": notes} if notes else result)
            response.headers["X-Workspace-Version"] = view.version
            return response

        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(answer, await Parameters.of(request))

        return Route(path, endpoint, methods=methods.split())

    files = {f"/{file.name}": file for file in _STATIC.iterdir() if file.suffix in _TYPES} | {
        "/": _STATIC / "index.html"
    }
    routes = [
        route("/api/overview", api.overview),
        route("/api/map", api.map),
        route("/api/search", api.search, "q like lang to since until within filter all_words indexed_after k"),
        route("/api/documents", api.documents, "to since until filter topic k"),
        route("/api/document", api.document, "lang id serial"),
        route("/api/pairs", api.pairs, "show to since until filter topic k"),
        route("/api/compare", api.compare, "lang_a id_a lang_b id_b"),
        route("/api/sentences", api.sentences, "lang_a id_a lang_b id_b"),
        route("/api/mark", api.mark, "lang_a id_a lang_b id_b right", "POST"),
        route("/v1/embeddings", embeddings, "model input encoding_format dimensions user input_type", "POST"),
        route("/v1/models", models),
        *(Route(path, _file(file)) for path, file in files.items()),
    ]
    handlers = dict.fromkeys((HTTPException, PseudoalignError, OSError, Exception), _failure)
    return Guard(Starlette(routes=routes, exception_handlers=handlers), token=token, names=names, files=files)


def _file(path: Path) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return FileResponse(path, media_type=_TYPES[path.suffix])

    return endpoint


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail)
    if isinstance(error, PseudoalignError):
        return error_response(500 if isinstance(error, DamageError) else 400, str(error))
    if isinstance(error, OSError):
        return error_response(500, f"The server cannot use its workspace: {error.strerror}.")
    return error_response(500, "The server failed. Its log has the details.")
