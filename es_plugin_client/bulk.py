"""Bulk writes from several threads, with each item retried on its own."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from .connection import PASSING_STATUSES, Connection, ElasticsearchError, describe

_BATCH_BYTES = 2_000_000
_THREADS = 4


class Action(NamedTuple):
    name: str
    """What a message calls the document."""
    lines: bytes
    address: Any = None
    """For the caller, to find the document again if the action fails."""


class Failure(NamedTuple):
    action: Action
    status: int
    kind: str
    reason: str

    def error(self) -> ElasticsearchError:
        return ElasticsearchError(f"Elasticsearch rejected {self.action.name}: {self.reason}.", self.status, self.kind)


def write(connection: Connection, target: str, actions: Iterable[Action], **parameters: str) -> Iterator[Failure]:
    """Send the actions as the result is read, yielding those that fail for good."""
    pool = ThreadPoolExecutor(_THREADS)
    pending: deque[Future[list[Failure]]] = deque()
    try:
        for batch in _batches(actions):
            pending.append(pool.submit(_send, connection, target, batch, parameters))
            while pending and (len(pending) > 2 * _THREADS or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _batches(actions: Iterable[Action]) -> Iterator[list[Action]]:
    batch: list[Action] = []
    size = 0
    for action in actions:
        batch.append(action)
        size += len(action.lines)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _send(connection: Connection, target: str, batch: list[Action], parameters: dict[str, Any]) -> list[Failure]:
    failures: list[Failure] = []
    for _ in connection.attempts():
        failed = _post(connection, target, batch, parameters)
        failures += [failure for failure in failed if failure.status not in PASSING_STATUSES]
        passing = [failure for failure in failed if failure.status in PASSING_STATUSES]
        if not (batch := [failure.action for failure in passing]):
            break
    return failures + passing


def _post(connection: Connection, target: str, batch: list[Action], parameters: dict[str, Any]) -> list[Failure]:
    body = b"".join(action.lines for action in batch)
    try:
        answer = connection.request("POST", target, body, filter_path="items.*.status,items.*.error", **parameters)
    except ElasticsearchError as error:
        if error.status != 413:
            raise
        if len(batch) == 1:
            return [Failure(batch[0], 413, "", f"its {len(body):,} bytes are more than a request may hold")]
        # Reverse proxies often allow only a megabyte.
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [failure for half in halves for failure in _post(connection, target, half, parameters)]
    results = (result for item in answer["items"] for result in item.values())
    return [
        Failure(action, result["status"], result["error"]["type"], describe(result["error"]))
        for action, result in zip(batch, results, strict=True)
        if "error" in result
    ]
