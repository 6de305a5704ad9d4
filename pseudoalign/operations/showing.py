"""The page, the marks made on it, and the demo."""

import logging
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from indexer.reading.languages import fold_language
from pseudoalign_types import Key, PseudoalignError

from .aligning import Aligning
from .documents import Documents
from .pairing import Pairing

if TYPE_CHECKING:
    from pseudoalign.demo.tour import Example
    from pseudoalign.web.server import Server

_log = logging.getLogger(__name__)


class Showing(Documents, Aligning, Pairing):
    def demo(self) -> "list[Example]":
        """Index and align the sample that ships with the package, and run a few searches on it."""
        from pseudoalign.demo.tour import tour

        return tour(self)

    def mark(
        self, a: Key | tuple[str, str], b: Key | tuple[str, str], *, right: bool | None, wait: float | None = None
    ) -> None:
        """Save that two documents do or do not tell the same story, for `pairs` and the next `align`.

        None takes a mark back. `wait` is how many seconds to wait for another writer: by default, until it is done.
        """
        first, second = keys = [Key(fold_language(lang), id) for lang, id in (a, b)]
        if first.lang == second.lang:
            raise PseudoalignError(f"A pair joins two languages, and both of these documents are in {first.lang}.")
        with self._store.transaction(wait=wait) as transaction:
            for key in keys:
                if transaction.snapshot.shelf(key.lang).find([key.id])[0] < 0:
                    raise PseudoalignError(f"No document in {key.lang} has the id {key.id!r}.")
            transaction.mark(first, second, right)

    def serve(
        self, *, host: str = "127.0.0.1", port: int = 8765, token: str | None = None, allow_hosts: Collection[str] = ()
    ) -> None:
        """Serve the page and its JSON API until Ctrl-C.

        Any `host` but loopback needs a `token`, by default the variable PSEUDOALIGN_TOKEN. So do `allow_hosts`, the
        further names that the server is reached by.
        """
        with self.server(host=host, port=port, token=token, allow_hosts=allow_hosts) as server:
            _log.info("Serving %s at %s (Ctrl-C stops it)", self.path, server.url)
            with suppress(KeyboardInterrupt):
                server.run()

    def server(
        self, *, host: str = "127.0.0.1", port: int = 0, token: str | None = None, allow_hosts: Collection[str] = ()
    ) -> "Server":
        """What `serve` runs, for a thread of your own: it has `url`, `run` and `stop`. Port 0 is any free one."""
        from pseudoalign.web.api import Api
        from pseudoalign.web.server import Server

        names = [allow_hosts] if isinstance(allow_hosts, str) else allow_hosts
        return Server(Api(self, self._store), host=host, port=port, token=token, allow_hosts=names)
