"""Candidates from Elasticsearch, for the same ranking that embedded search uses."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.neighbours.top_k import Nearest
from aligner.translation.postings import Postings
from es_plugin_client.connection import ElasticsearchError
from es_plugin_client.fields import KnnHit
from es_plugin_client.searching import Holding, VectorIndex
from es_plugin_client.server import connect
from indexer.counting import count_terms
from pseudoalign.embedding import Embedder
from pseudoalign.search.queries import Search
from pseudoalign.search.sources import Candidates, Part, WordCandidates
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Document, Filter, PseudoalignError

_log = logging.getLogger(__name__)

_PATIENCE = 3
"""Seconds of retrying. Someone is waiting for a search, unlike for a publish."""
_MOST_WORDS = 100
"""Of a long text, sent to match. A node allows 1,024 clauses or more, and one is made of each Chinese character."""

type _Labels = dict[tuple[str, str | None, int], int]
"""The handle of each id, title and day."""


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
        self._unglossed: set[str] = set()

    @cached_property
    def _holdings(self) -> dict[str, Holding]:
        return self._index.holdings()

    @property
    def languages(self) -> list[str]:
        return sorted(self._holdings)

    def candidates(self, vectors: Floats, filter: Filter, depth: int) -> Candidates:
        return self._nearest(vectors, filter, depth, {})

    def word_candidates(
        self, lang: str, texts: Iterable[str], vectors: Floats, filter: Filter, depth: int
    ) -> WordCandidates:
        """The index chooses documents by kNN and by their glosses, and their texts are read to rank them."""
        labels: _Labels = {}
        near, _, _, describe = self._nearest(vectors, filter, depth, labels)
        if self._index.has_gloss(lang):
            shortened = (" ".join(text.split()[:_MOST_WORDS])[: 10 * _MOST_WORDS] for text in texts)
            for hits in self._index.matching(lang, shortened, filter, depth):
                _handles(hits, labels)
        elif lang not in self._unglossed:
            self._unglossed.add(lang)
            _log.warning(
                "%s has no gloss.%s, so only vectors choose candidates. Add one with --gloss.", self._index.name, lang
            )
        documents = [each or "" for each in self.find(filter.langs[0], [id for id, _, _ in labels])] or [""]
        postings = Postings.of(count_terms(documents), filter.langs[0])
        part = Part(postings, slice(None), np.array(list(map(bool, documents))), 0)
        return WordCandidates(lambda: near, [part], describe)

    def _nearest(self, vectors: Floats, filter: Filter, depth: int, labels: _Labels) -> Candidates:
        if filter.langs[0] not in self._holdings:
            held = ", ".join(self.languages) or "none"
            raise PseudoalignError(f"{self._index.name} has no vectors in {filter.langs[0]!r}. Its languages: {held}.")
        shape, kind = (len(vectors), depth), self.embedder.model.embedding.profile_type
        near = Nearest(np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32))
        profiles, days = np.zeros(len(vectors) * depth, kind), np.zeros(len(vectors) * depth, np.int32)
        neutral = np.zeros((), kind)  # An index from before an upgrade has profiles of another layout.
        neutral["length"] = 1
        for row, hits in enumerate(self._index.nearest(((vector, filter) for vector in vectors), depth)):
            near.rows[row, : len(hits)] = handles = _handles(hits, labels)
            near.scores[row, : len(hits)], days[handles] = [hit.cosine for hit in hits], [hit.day for hit in hits]
            packed = (hit.profile if len(hit.profile) == kind.itemsize else neutral.tobytes() for hit in hits)
            profiles[handles] = np.frombuffer(b"".join(packed), kind)
        return Candidates(near, profiles, days, partial(_describe, labels))

    def undated(self, langs: Sequence[str]) -> int:
        return sum(holding.undated for lang, holding in self._holdings.items() if lang in langs)

    def find(self, lang: str, ids: Sequence[str]) -> list[Document | None]:
        """As the index has it or, if it has not got there yet, as the workspace has."""
        from .rows import read_text

        found = self._index.find(lang, ids, read_text)
        return [found.get(id) or self._unpublished(lang, id) for id in ids]

    def show_query(self, search: Search) -> str:
        asked = ((vector, batch.filter) for batch in search.batches(self) for vector in batch.embedded.vectors)
        return "\n\n".join(
            self._index.console_request(vector, only, search.k) for vector, only in asked if vector.any()
        )

    def _unpublished(self, lang: str, id: str) -> Document | None:
        shelf = self._snapshot.shelves.get(lang)
        return shelf.documents(rows)[0] if shelf and (rows := shelf.find([id]))[0] >= 0 else None


def _handles(hits: Sequence[KnnHit], labels: _Labels) -> list[int]:
    return [labels.setdefault((hit.id, hit.title, hit.day), len(labels)) for hit in hits]


def _describe(labels: _Labels, handles: Ints) -> tuple[list[str], list[str | None], list[int]]:
    listed = list(labels)
    some = [listed[handle] for handle in handles]
    return [id for id, _, _ in some], [title for _, title, _ in some], [day for _, _, day in some]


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
