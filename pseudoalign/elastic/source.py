"""Candidates from Elasticsearch, for the same ranking that embedded search uses."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from aligner.arrays import Floats, Ints
from es_plugin_client.connection import ElasticsearchError
from es_plugin_client.searching import Holding, VectorIndex
from es_plugin_client.server import connect
from pseudoalign.embedding import Embedder
from pseudoalign.search.queries import Search
from pseudoalign.search.sources import Candidates
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Document, Filter, Key, PseudoalignError

_log = logging.getLogger(__name__)

_PATIENCE = 3
"""Seconds of retrying. Someone is waiting for a search, unlike for a publish."""


class RemoteSource:
    """Embeds with the model that the index names, which may be older than the workspace's."""

    def __init__(self, snapshot: Snapshot, index: VectorIndex) -> None:
        saved = snapshot.models.get(index.model)
        if saved is None:
            raise PseudoalignError(
                f"{index.name} was embedded by model {index.model}, which this workspace does not have. Search with "
                "the workspace that made it, or with a copy of its model from `pseudoalign export WS DIR --model`. "
                "Or replace the index's vectors by running `publish` or `enrich` from this workspace."
            )
        self._snapshot, self._index = snapshot, index
        self.embedder = Embedder(saved)

    @cached_property
    def _holdings(self) -> dict[str, Holding]:
        return self._index.holdings()

    @property
    def languages(self) -> list[str]:
        return sorted(self._holdings)

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        if filter.langs[0] not in self._holdings:
            held = ", ".join(self.languages) or "none"
            raise PseudoalignError(f"{self._index.name} has no vectors in {filter.langs[0]!r}. Its languages: {held}.")
        shape, kind = (len(vectors), depth), self.embedder.model.embedding.profile_type
        cosines, profiles = np.full(shape, -np.inf, np.float32), np.zeros(shape, kind)
        days, handles = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
        neutral = np.zeros((), kind)  # An index from before an upgrade has profiles of another layout.
        neutral["length"] = 1
        labels: dict[tuple[str, str | None], int] = {}
        for row, hits in enumerate(self._index.nearest(((vector, filter) for vector in vectors), depth)):
            filled = row, slice(len(hits))
            cosines[filled], days[filled] = [hit.cosine for hit in hits], [hit.day for hit in hits]
            packed = (hit.profile if len(hit.profile) == kind.itemsize else neutral.tobytes() for hit in hits)
            profiles[filled] = np.frombuffer(b"".join(packed), kind)
            handles[filled] = [labels.setdefault((hit.id, hit.title), len(labels)) for hit in hits]

        def describe(kept: Ints) -> tuple[list[str], list[str | None]]:
            listed = list(labels)
            return [listed[handle][0] for handle in kept], [listed[handle][1] for handle in kept]

        return Candidates(cosines, profiles, days, handles, describe)

    def undated(self, langs: Sequence[str]) -> int:
        return sum(holding.undated for lang, holding in self._holdings.items() if lang in langs)

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]:
        """As the index has it or, if it has not got there yet, as the workspace has."""
        from .rows import read_text

        return [self._index.find(Key(lang, id), read_text) or self._unpublished(lang, id) for id in ids]

    def show_query(self, search: Search) -> str:
        asked = ((vector, batch.filter) for batch in search.batches(self) for vector in batch.queries.embedded.vectors)
        return "\n\n".join(
            self._index.console_request(vector, only, search.k) for vector, only in asked if vector.any()
        )

    def _unpublished(self, lang: str, id: str) -> Document | None:
        shelf = self._snapshot.shelves.get(lang)
        return shelf.documents(rows)[0] if shelf and (rows := shelf.find([id]))[0] >= 0 else None


def with_remote[T](snapshot: Snapshot, es: str | None, index: str, run: Callable[[RemoteSource], T]) -> T:
    """Call `run`, and start it over if a republish takes the index away in the middle."""
    with connect(es, patience=_PATIENCE) as connection:
        current = VectorIndex(connection, index)
        if current.unenriched:
            _log.warning("Not searched until `enrich` has been there: %s.", ", ".join(current.unenriched))
        while True:
            try:
                return run(RemoteSource(snapshot, current))
            except ElasticsearchError as error:
                if not error.status:
                    raise
                before, current = current, VectorIndex(connection, index)
                if current.location == before.location:
                    raise
