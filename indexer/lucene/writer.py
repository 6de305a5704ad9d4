"""Writing a Lucene index on a thread of its own, while Python goes on reading and tokenising."""

import errno
import functools
import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from pseudoalign_types import Key, PseudoalignError

from .jvm import java, lucene
from .loops import add_documents, delete_documents
from .postings import Counted, read_counts

_MOST_WAITING = 48  # Calls that Python may be ahead by, which bounds the text held in memory.
_BUFFER_MB = 256.0
# So that a small run never has much to merge.
_LARGEST_MERGE_MB = 32.0
_SMALL_SEGMENT_MB = 1.0


def lucene_id(key: Key) -> str:
    """What pyserini calls the docid."""
    return f"{key.lang}:{key.id}"


class LuceneWriter:
    """Changes the index in a folder that no one else writes to. Calls run in order; a later one reports a failure.

    New documents gather in a small index in memory. `flush` reads their counts from it and moves it to the folder.
    """

    def __init__(self, path: Path) -> None:
        self._waiting: deque[Future[Any]] = deque()
        self._index: Any = None
        self._batch: Any = None
        self._submit(self._open, path.resolve())

    def add(self, documents: Iterable[tuple[Key, str]]) -> None:
        """Add documents, each with its terms joined by spaces."""
        self._submit(self._add, [part for key, terms in documents for part in (lucene_id(key), key.lang, terms)])

    def delete(self, keys: Iterable[Key]) -> None:
        """Delete documents that were flushed before."""
        self._submit(lambda ids: _run(delete_documents(), self._index, ids), list(map(lucene_id, keys)))

    def flush(self) -> Callable[[], Counted]:
        """End the batch. The result waits for the counts of the documents added since the last flush, in order."""
        future = self._submit(self._flush)
        return lambda: self._wait(future)

    def commit(self, *, purge: bool = False) -> None:
        """Merge what is due, make the index durable and close it. `purge` rewrites all that holds deleted documents."""
        self._wait(self._submit(self._commit, purge))

    def abort(self) -> None:
        """Drop what is not committed. When this returns, nothing writes to the folder any more."""
        for future in reversed(self._waiting):
            future.cancel()
        self._waiting.clear()
        with suppress(OSError, PseudoalignError):  # What led to the abort is the error to report.
            self._wait(self._submit(self._abort))

    def _submit[T](self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        process, thread = _thread()
        if process != os.getpid():
            raise PseudoalignError("Java does not survive a fork: start worker processes with the 'spawn' method.")
        while self._waiting and (self._waiting[0].done() or len(self._waiting) >= _MOST_WAITING):
            self._wait(self._waiting[0])
        self._waiting.append(thread.submit(_explaining, task, *arguments))
        return self._waiting[-1]

    def _wait[T](self, future: Future[T]) -> T:
        while future in self._waiting:  # The first failure is the cause of any later ones.
            self._waiting.popleft().result()
        return future.result()

    # The rest runs on Lucene's thread.

    def _open(self, path: Path) -> None:
        folder = java("java.io.File")(str(path)).toPath()
        directory = lucene("store.NIOFSDirectory")(folder, lucene("store.NoLockFactory").INSTANCE)
        merging = lucene("index.TieredMergePolicy")()
        merging.setMaxMergedSegmentMB(_LARGEST_MERGE_MB)
        merging.setFloorSegmentMB(_SMALL_SEGMENT_MB)
        merging.setForceMergeDeletesPctAllowed(0.0)
        self._index = _index_writer(directory, merging)

    def _add(self, strings: list[str]) -> None:
        if self._batch is None:
            # With one thread and no merges, Lucene numbers documents in the order they come.
            self._batch = _index_writer(lucene("store.ByteBuffersDirectory")(), lucene("index.NoMergePolicy").INSTANCE)
        _run(add_documents(), self._batch, strings)

    def _flush(self) -> Counted:
        directory = self._batch.getDirectory()
        self._batch.close()
        self._batch = None
        reader = lucene("index.DirectoryReader").open(directory)
        counts = read_counts(reader)
        reader.close()
        self._index.addIndexes(directory)
        directory.close()
        return counts

    def _commit(self, purge: bool) -> None:
        self._index.flush()
        if purge:
            self._index.forceMergeDeletes()
        self._index.maybeMerge()
        self._index.close()
        self._index = None

    def _abort(self) -> None:
        for writer in (self._batch, self._index):
            if writer is not None:
                writer.rollback()
        self._batch = self._index = None


@functools.cache
def _thread() -> tuple[int, ThreadPoolExecutor]:
    """One for the whole process, since the loops reuse their Java objects."""
    return os.getpid(), ThreadPoolExecutor(1, "lucene")


def _explaining[T](task: Callable[..., T], *arguments: Any) -> T:
    try:
        return task(*arguments)
    except Exception as error:
        if not hasattr(error, "innermessage"):  # No JavaException, a class that cannot be imported without a JVM.
            raise
        for code in errno.errorcode:  # Java keeps only the text of the system's error.
            if str(error.innermessage).removesuffix(")").endswith(os.strerror(code)):
                raise OSError(code, os.strerror(code)) from error
        # Not the error itself, whose text holds Java's stack.
        raise PseudoalignError(
            f"Lucene could not write its index: {error.innermessage}. `pseudoalign info WS --verify` looks for damage."
        ) from error


def _index_writer(directory: Any, merging: Any) -> Any:
    config = lucene("index.IndexWriterConfig")(lucene("analysis.core.WhitespaceAnalyzer")())
    config.setRAMBufferSizeMB(_BUFFER_MB)
    config.setMergePolicy(merging)
    config.setMergeScheduler(lucene("index.SerialMergeScheduler")())
    return lucene("index.IndexWriter")(directory, config)


def _run(loop: Any, writer: Any, strings: list[str]) -> None:
    loop.invokeWithArguments(writer, java("java.util.Arrays").asList(*strings).iterator())
