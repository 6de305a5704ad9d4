"""Searches that give the whole answer or none, and a pass over every document of an index."""

import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from .connection import Connection, ElasticsearchError, Json, describe, path

_KEEP_ALIVE = "10m"


class Slice(NamedTuple):
    """Part `number` of `parts`, counted from 0."""

    number: int
    parts: int


def shortfall(answer: Json) -> ElasticsearchError | None:
    """What is missing from the answer to one search. With a shard down, the status can still be 200."""
    if "error" in answer:
        error = answer["error"]
        return ElasticsearchError(f"The search failed: {describe(error)}.", answer["status"], error["type"])
    shards = answer["_shards"]
    if answer["timed_out"] or shards["successful"] < shards["total"]:
        cause = (
            "it timed out" if answer["timed_out"] else f"{shards['successful']} of {shards['total']} shards answered"
        )
        return ElasticsearchError(f"The search failed: {cause}.", 503)
    return None


def search(connection: Connection, index: str | None, body: Json, **parameters: Any) -> Json:
    target = path(index, "_search") if index else "/_search"
    return _whole(connection.request("POST", target, body, allow_partial_search_results="false", **parameters))


def _whole(answer: Json) -> Json:
    if error := shortfall(answer):
        raise error
    return answer


def count(connection: Connection, index: str, query: Json | None = None) -> int:
    body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
    return int(search(connection, index, body)["hits"]["total"]["value"])


def refresh(connection: Connection, index: str) -> None:
    """Make every write visible, on every copy that is serving."""
    for _ in connection.attempts():
        shards = connection.request("POST", path(index, "_refresh"))["_shards"]
        if not shards["failed"]:
            return
    raise ElasticsearchError(f"{shards['failed']} of the {shards['total']} shards of {index} could not be refreshed.")


def pages(connection: Connection, index: str, body: Json, *, size: int = 500) -> Generator[list[Json]]:
    """Every hit, as the index stood at one moment. Unlike a scroll, a page of a point in time can be asked twice."""
    point = {"id": connection.request("POST", path(index, "_pit"), keep_alive=_KEEP_ALIVE)["id"]}
    body = {**body, "size": size, "sort": ["_shard_doc"], "track_total_hits": False}
    with _closing(connection, "/_pit", point):
        while True:
            answer = search(connection, None, {**body, "pit": {**point, "keep_alive": _KEEP_ALIVE}})
            point["id"], hits = answer["pit_id"], answer["hits"]["hits"]
            if hits:
                body["search_after"] = hits[-1]["sort"]
                yield hits
            if len(hits) < size:
                break


def slice_pages(
    connection: Connection, index: str, body: Json, part: Slice, *, size: int = 500
) -> Generator[list[Json]]:
    """The hits of one slice, divided by `_id`.

    A point in time slices by position, on which workers that each opened their own would disagree. So this scrolls.
    """
    body = {**body, "size": size, "sort": ["_doc"], "slice": {"id": part.number, "max": part.parts}}
    answer = search(connection, index, body, scroll=_KEEP_ALIVE)
    left = answer["hits"]["total"]["value"]
    scroll: Json = {}
    with _closing(connection, "/_search/scroll", scroll):
        while True:
            scroll["scroll_id"], hits = answer.get("_scroll_id"), answer["hits"]["hits"]
            if left and not hits:
                raise ElasticsearchError(f"{left:,} documents of {index} were lost on their way here. Run this again.")
            yield hits
            if not (left := left - len(hits)):
                break
            answer = _whole(connection.request("POST", "/_search/scroll", {**scroll, "scroll": _KEEP_ALIVE}))


@contextmanager
def _closing(connection: Connection, target: str, context: Json) -> Iterator[None]:
    try:
        yield
    finally:
        # After a failed request it is left to expire: closing it would wait for the same cluster all over again.
        if not isinstance(sys.exception(), ElasticsearchError):
            with suppress(ElasticsearchError):
                connection.request("DELETE", target, context)
