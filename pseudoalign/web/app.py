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

from .calls import documents, overview, pairs, reading, review, stories
from .embeddings import embeddings, models
from .guard import Conflict, Guard, error_response, json_response
from .parameters import Parameters
from .view import Json, View, Views

_STATIC = Path(__file__).with_name("static")
# Not from the system's table, which on Windows often calls scripts plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_FILTERS = "to since until filter"
_LIST = f"{_FILTERS} topic reader k offset"
_PAIR = "lang_a id_a lang_b id_b reader"

_notes: ContextVar[list[str]] = ContextVar("notes")


def _divert(record: logging.LogRecord) -> bool:
    """What the command line would say on stderr goes to whoever asked. So no query reaches the server's log."""
    if (notes := _notes.get(None)) is not None:
        notes.append(record.getMessage())
    return notes is None


def application(views: Views, *, token: str | None, names: Collection[str]) -> ASGIApp:
    for name in ("search.queries", "search.by_words", "search.wording", "search.sources"):
        logging.getLogger(f"pseudoalign.{name}").addFilter(_divert)
        logging.getLogger(f"pseudoalign.{name}").setLevel(logging.INFO)

    def route(path: str, call: Callable[[View, Parameters], Json], takes: str = "", methods: str = "GET POST") -> Route:
        def answer(asked: Parameters) -> Response:
            asked.allow(takes.split())
            view, notes = views.current(), list[str]()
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
        route("/api/overview", overview.overview),
        route("/api/versions", overview.versions),
        route("/api/days", overview.days, "topic"),
        route("/api/topics", overview.topic_sizes, _FILTERS),
        route("/api/map", overview.dots, "about"),
        route("/api/language", documents.language, "q"),
        route("/api/search", documents.search, f"q like lang within all_words indexed_after {_LIST}"),
        route("/api/documents", documents.newest, _LIST),
        route("/api/stories", stories.largest, f"missing {_LIST}"),
        route("/api/story", stories.story, "story reader k offset"),
        route("/api/pairs", pairs.pairs, f"show lang obey {_LIST}"),
        route("/api/document", reading.document, "lang id serial reader"),
        route("/api/text", reading.text, "lang id reader"),
        route("/api/compare", reading.compare, _PAIR),
        route("/api/sentences", reading.sentences, _PAIR),
        route("/api/mark", review.mark, f"{_PAIR} right seen replace", "POST"),
        route("/api/move", review.move, "lang id story", "POST"),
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
    if isinstance(error, Conflict):
        return error_response(409, str(error), **error.details)
    if isinstance(error, PseudoalignError):
        return error_response(500 if isinstance(error, DamageError) else 400, str(error))
    if isinstance(error, OSError):
        return error_response(500, f"The server cannot use its workspace: {error.strerror}.")
    return error_response(500, "The server failed. Its log has the details.")
