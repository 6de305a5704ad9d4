"""Publishing behind an alias, so that readers see the old documents or the new and never a part.

Each model has an index of its own, named after it. The index never refreshes by itself: writes show when all are in.
A publisher writes through a private alias, and takes away every other publisher's when it starts. Each step that
moves or deletes something is conditional on still having that alias. So the latest publisher wins, an earlier one
stops, and one that was killed leaves no lock to wait for.
"""

import math
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from pseudoalign_types import PseudoalignError

from . import bulk
from .connection import Connection, ElasticsearchError, Json, path
from .definition import Custom, Existing, index_body, merged, our_mappings
from .differences import Catalogue, Differences
from .fields import FORMAT, GLOSS, OWN, digest
from .reading import count, refresh, search

_NAME = re.compile(r'[^-_+.\\/*?"<>|\s,#:][^\\/*?"<>|\s,#:]*')
_ROUNDS = 3
_DRAIN_SECONDS = 30
_BLIND_DRAIN_SECONDS = 5
_PAGE = 5000


class Publication(NamedTuple):
    name: str
    """The index that now stands behind the alias."""
    documents: int
    added: int
    changed: int
    deleted: int
    switched: bool
    """Whether the alias moved."""
    spared: tuple[str, ...]
    """Earlier indices that were not deleted, because someone has given them another alias."""


def check_alias(alias: str) -> None:
    if not _NAME.fullmatch(alias) or alias != alias.lower() or len(alias.encode()) > 200:
        raise PseudoalignError(
            f"{alias!r} cannot name an index. Use up to 200 lower-case letters, digits, - and _, a letter first."
        )


def publish(
    connection: Connection,
    alias: str,
    catalogue: Catalogue,
    *,
    model: str,
    dimensions: int,
    shards: int | None = None,
    custom: Custom | None = None,
    gloss: Sequence[str] = (),
    on_start: Callable[[], object] = lambda: None,
) -> Publication:
    """Make `alias` hold exactly the catalogue's documents, embedded by the model whose fingerprint is `model`.

    Without `shards` or `custom`, a new index is like the one it replaces. `on_start` is called before the first write.
    """
    check_alias(alias)
    publisher = _Publisher(connection, alias, gloss)
    serving = publisher.serving()
    old, nothing = publisher.indices().get(serving or ""), Custom({}, {})
    shards, custom = shards or (old.shards if old else 1), custom or (old.custom if old else nothing)
    on_start()
    is_new = publisher.create(model, dimensions, shards, custom, old.additions() if old else nothing)
    try:
        publisher.take_over()
        serving = publisher.serving()
        if not is_new and serving != publisher.index:
            refresh(connection, publisher.index)  # Shows how far an interrupted run got.
        sent = publisher.fill(catalogue)
        publisher.switch(serving)
    except ElasticsearchError as error:
        if error.status == 404 and not publisher.holds():
            raise PseudoalignError(f"Another `publish` to {alias} took over, so this one stopped.") from error
        raise
    spared = publisher.clean_up()
    documents, switched = len(catalogue.digests), serving != publisher.index
    return Publication(publisher.index, documents, sent["added"], sent["changed"], sent["deleted"], switched, spared)


def glossed(connection: Connection, alias: str) -> list[str] | None:
    """The languages that the last run wrote glosses in, if it is known."""
    publisher = _Publisher(connection, alias)
    index = publisher.indices().get(publisher.serving() or "")
    return index.gloss if index else None


class _Publisher:
    def __init__(self, connection: Connection, alias: str, gloss: Sequence[str] = ()) -> None:
        self.connection, self.alias, self._gloss = connection, alias, list(gloss)
        self.index = ""
        # It starts with the alias, which privileges are granted on, but with no dash, which templates match.
        self._prefix = f"{alias}.pseudoalign."
        self._writers = f"{self._prefix}writer."
        self._page = _PAGE
        self._writer = self._writers + secrets.token_hex(6)

    def indices(self) -> dict[str, Existing]:
        """The indices that were made for this alias."""
        found = self.connection.request("GET", path(f"{self.alias}*pseudoalign*"), flat_settings="true")
        return {
            name: Existing(index["aliases"], index["settings"], index["mappings"])
            for name, index in found.items()
            if self._is_ours(name, index["mappings"])
        }

    def serving(self) -> str | None:
        found = self.connection.request("GET", path(self.alias, "_mapping"), ignore_unavailable="true")
        for name, index in found.items():
            if not self._is_ours(name, index["mappings"]) or len(found) > 1:
                what = "is an index" if name == self.alias else f"leads to {', '.join(sorted(found)[:3])}, in a way"
                raise PseudoalignError(
                    f"{self.alias} {what} that `publish` did not set up, so it is left alone. "
                    "Choose another name, or add vectors to it with `enrich`."
                )
        return next(iter(found), None)

    def _is_ours(self, name: str, mappings: Json) -> bool:
        # A clone or a restored snapshot has our `_meta` too, but under another name.
        meta = mappings.get("_meta", {}).get(OWN)
        return isinstance(meta, dict) and (meta.get("alias"), meta.get("index")) == (self.alias, name)

    def create(self, model: str, dimensions: int, shards: int, custom: Custom, added: Custom) -> bool:
        """False if the index was there already."""
        identity = {"of": [FORMAT, model, shards, our_mappings(dimensions, self._gloss), *custom]}
        self.index = f"{self._prefix}{digest(orjson.dumps(identity, option=orjson.OPT_SORT_KEYS)):012x}"
        self._page = min(_PAGE, int(custom.settings.get("index.max_result_window", _PAGE)))
        meta = {"format": FORMAT, "model": model, "alias": self.alias, "index": self.index, GLOSS: self._gloss}
        is_new = self.index not in self.indices() and self._put(index_body(meta, dimensions, shards, custom, added))
        index = self.indices()[self.index]
        if not index.aliases.get(self.alias, {}).get("is_write_index"):
            if is_new or not count(self.connection, self.index):
                self._prepare(index)
            if added.mappings and not is_new:
                self.connection.request("PUT", path(self.index, "_mapping"), merged(index.mappings, added.mappings))
        return is_new

    def _put(self, body: Json) -> bool:
        try:
            self.connection.request("PUT", path(self.index), body)
        except ElasticsearchError as error:
            if error.status == 400 and "excludes" in str(error) and body["mappings"].pop("_source", None):
                return self._put(body)  # Serverless keeps every field in `_source`.
            if "data stream" in str(error):
                raise self._caught_by_template("makes data streams") from error
            if error.kind != "resource_already_exists_exception" or self.index not in self.indices():
                raise
            return False
        return True

    def _prepare(self, index: Existing) -> None:
        """While the index is empty, undo what an index template gave it: a client cannot opt out of templates."""
        if harm := index.harmful_mapping():
            self.connection.request("DELETE", path(self.index))
            raise self._caught_by_template(harm)
        if inherited := [alias for alias in index.aliases if not alias.startswith(self._writers)]:
            self._change_aliases([{"remove": {"index": self.index, "aliases": inherited}}])
        if harmful := index.harmful_settings():
            self.connection.request("PUT", path(self.index, "_settings"), dict.fromkeys(harmful))
        if not index.custom.settings.keys() & {"index.number_of_replicas", "index.auto_expand_replicas"}:
            try:
                self.connection.request("PUT", path(self.index, "_settings"), {"index.auto_expand_replicas": "0-1"})
            except ElasticsearchError as error:
                if error.status != 400:  # Serverless sees to replicas itself, and refuses.
                    raise

    def _caught_by_template(self, harm: str) -> PseudoalignError:
        return PseudoalignError(
            f"An index template that {harm} matches {self.index}. Publish under a name that it does not match."
        )

    def take_over(self) -> None:
        self._change_aliases([{"add": {"index": self.index, "alias": self._writer}}])
        while rivals := [
            {"remove": {"index": name, "alias": alias}}
            for name, index in self.indices().items()
            for alias in index.aliases
            if alias.startswith(self._writers) and alias != self._writer
        ]:
            self._while_holding(rivals)

    def holds(self) -> bool:
        return any(self._writer in index.aliases for index in self.indices().values())

    def fill(self, catalogue: Catalogue) -> Counter[str]:
        """Send what differs, until the index holds exactly the catalogue's documents. Returns what was sent."""
        differences = Differences(self.connection, self._writer, self._gloss, self._page)
        documents, checksum = len(catalogue.digests), catalogue.digests.sum(dtype=float)
        # The refresh also brings to light whatever an interrupted run wrote, so one round may not be enough.
        for _ in range(_ROUNDS):
            actions = differences.actions(catalogue)
            # Without `require_alias`, a publisher that has lost its alias would create an index of that name.
            for failure in bulk.write(self.connection, path(self._writer, "_bulk"), actions, require_alias="true"):
                raise failure.error()
            refresh(self.connection, self._writer)
            totals = {"size": 0, "track_total_hits": True, "aggs": {"digests": {"sum": {"field": "digest"}}}}
            found = search(self.connection, self._writer, totals)
            held, digests = found["hits"]["total"]["value"], found["aggregations"]["digests"]["value"]
            if held == documents and math.isclose(digests, checksum, rel_tol=1e-14):
                return differences.sent
        raise PseudoalignError(
            f"{self.index} still differs from the workspace after {_ROUNDS} rounds: it holds {held:,} documents "
            f"for {documents:,}. Is something else, such as an ingest pipeline, writing to it?"
        )

    def switch(self, old: str | None) -> None:
        actions: list[Json] = []
        if old != self.index:
            actions += [{"remove": {"index": old, "alias": self.alias, "must_exist": True}}] if old else []
            # An alias can have one write index only, so it can never come to stand for two.
            actions += [{"add": {"index": self.index, "alias": self.alias, "is_write_index": True}}]
        try:
            self._while_holding(actions)
        except ElasticsearchError:
            # A request whose answer was lost has been sent twice, and the second finds the work done.
            if not self.holds() or self.serving() != self.index:
                raise

    def clean_up(self) -> tuple[str, ...]:
        """Delete the other indices made for this alias. Returns those that someone still has a use for."""
        others = {name: index.aliases for name, index in self.indices().items() if name != self.index}
        unused = [name for name, aliases in others.items() if not aliases]
        try:
            if unused:
                self._await_readers(unused)
                self._while_holding([{"remove_index": {"index": name}} for name in unused])
        except ElasticsearchError as error:
            if error.status != 404:  # Otherwise they are gone already, or a later publisher will see to them.
                raise
        with suppress(ElasticsearchError):  # The next publisher would take it away in any case.
            self._change_aliases([{"remove": {"index": self.index, "alias": self._writer}}])
        return tuple(
            name
            for name, aliases in others.items()
            if any(alias != self.alias and not alias.startswith(self._writers) for alias in aliases)
        )

    def _await_readers(self, names: list[str]) -> None:
        """A search that began before the alias moved fails if its index is deleted under it."""
        deadline, before = time.monotonic() + _DRAIN_SECONDS, None
        while time.monotonic() < deadline:
            try:
                stats = self.connection.request("GET", path(",".join(names), "_stats", "search"))
            except ElasticsearchError as error:
                if error.status != 410:
                    raise
                time.sleep(_BLIND_DRAIN_SECONDS)  # Serverless keeps its statistics to itself.
                return
            now = stats["_all"]["total"].get("search", {})
            if now == before and not now.get("open_contexts"):
                return
            before = now
            time.sleep(0.5)

    def _while_holding(self, actions: list[Json]) -> None:
        """Apply all of `actions` if no other publisher has taken over, else none."""
        own = {"index": self.index, "alias": self._writer}
        self._change_aliases([{"remove": own | {"must_exist": True}}, {"add": own}, *actions])

    def _change_aliases(self, actions: list[Json]) -> None:
        if not self.connection.request("POST", "/_aliases", {"actions": actions})["acknowledged"]:
            raise ElasticsearchError(
                f"Not every node confirmed a change to the aliases of {self.alias}. Publish again."
            )
