"""What a published index lacks, or has too much, found without going through its documents.

Each document has a digest, and is in a small *batch*. Elasticsearch sums the digests of each batch, and only the
batches whose sums are not as they should be are compared document by document.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pseudoalign_types import Key

from . import bulk
from .connection import Connection, Json
from .fields import GLOSS, PublishedDocument, document_id, line, published_source
from .reading import pages, search

type Numbers = NDArray[np.int64]

BATCH = 64
DIGEST_BITS = 46
"""The sum of a batch is then exact in a double."""

_BUCKETS = 20_000


class Catalogue(NamedTuple):
    """The documents that an index should hold. The two functions take rising places in the two arrays."""

    batches: Numbers
    """At most `BATCH` documents share one. It should last, and documents that change together should share it."""
    digests: Numbers
    """Below 2 ** `DIGEST_BITS`. One changes whenever its document's entry does."""
    keys: Callable[[Numbers], Iterable[Key]]
    entries: Callable[[Numbers], Iterable[PublishedDocument]]


class Differences:
    def __init__(self, connection: Connection, index: str, gloss: Sequence[str], page: int) -> None:
        self._connection, self._index, self._page = connection, index, page
        # An update by someone else drops a document's gloss, and leaves its digest.
        self._whole: Json = {"exists": {"field": f"{GLOSS}.{gloss[0]}"}} if gloss else {"match_all": {}}
        self.sent: Counter[str] = Counter()

    def actions(self, catalogue: Catalogue) -> Iterator[bulk.Action]:
        """Those that make the index hold the catalogue's documents. Tallies them as it goes."""
        batches, which, sizes = np.unique(catalogue.batches, return_inverse=True, return_counts=True)
        sums = np.bincount(which, catalogue.digests, len(batches))
        wanted = dict(zip(batches.tolist(), zip(sizes.tolist(), sums.tolist(), strict=True), strict=True))
        held = dict(self._sums())
        stored = dict(self._digests([batch for batch, total in held.items() if wanted.get(batch) != total]))
        differs = np.array([held.get(batch) != total for batch, total in wanted.items()], bool)
        places, stale = np.flatnonzero(differs[which]), set(stored)
        if stored:
            names = list(map(document_id, catalogue.keys(places)))
            stamps = _stamps(catalogue, places)
            places = places[[stored.get(name) != stamp for name, stamp in zip(names, stamps, strict=True)]]
            stale.difference_update(names)
        for entry, (batch, digest) in zip(catalogue.entries(places), _stamps(catalogue, places), strict=True):
            key = entry.document.key
            self.sent["changed" if (name := document_id(key)) in stored else "added"] += 1
            source = line({"batch": batch, "digest": digest} | published_source(entry))
            yield bulk.Action(f"the {key.lang} document {key.id[:100]!r}", line({"index": {"_id": name}}) + source)
        for name in sorted(stale):
            self.sent["deleted"] += 1
            yield bulk.Action(f"the deletion of {name!r}", line({"delete": {"_id": name}}))

    def _sums(self) -> Iterator[tuple[int | None, tuple[int, float]]]:
        """Each batch with its number of documents, and the sum of the digests of those that are whole."""
        composite: Json = {
            "size": _BUCKETS,
            "sources": [{"batch": {"terms": {"field": "batch", "missing_bucket": True}}}],
        }
        whole = {"whole": {"filter": self._whole, "aggs": {"digests": {"sum": {"field": "digest"}}}}}
        while True:
            body = {"size": 0, "aggs": {"batches": {"composite": composite, "aggs": whole}}}
            found = search(self._connection, self._index, body, request_cache="false")["aggregations"]["batches"]
            for bucket in found["buckets"]:
                yield bucket["key"]["batch"], (bucket["doc_count"], bucket["whole"]["digests"]["value"])
            if len(found["buckets"]) < _BUCKETS:
                return
            composite["after"] = found["after_key"]

    def _digests(self, batches: list[int | None]) -> Iterator[tuple[str, tuple[int, ...] | None]]:
        """The `_id` of each of their documents, with its batch and digest if it is whole. None is no batch."""
        numbered = [batch for batch in batches if batch is not None]
        parts: list[Json] = [
            {"terms": {"batch": numbered[at : at + _BUCKETS]}} for at in range(0, len(numbered), _BUCKETS)
        ]
        if None in batches:
            parts.append({"bool": {"must_not": {"exists": {"field": "batch"}}}})
        for part in parts:
            query = {"bool": {"filter": part, "should": {"bool": {"filter": self._whole, "_name": "whole"}}}}
            body = {"_source": False, "docvalue_fields": ["batch", "digest"], "query": query}
            for hits in pages(self._connection, self._index, body, size=self._page):
                for hit in hits:
                    stamp = tuple(n for name in ("batch", "digest") for n in hit.get("fields", {}).get(name, ()))
                    yield hit["_id"], stamp if "matched_queries" in hit else None


def _stamps(catalogue: Catalogue, places: Numbers) -> Iterator[tuple[int, int]]:
    return zip(catalogue.batches[places].tolist(), catalogue.digests[places].tolist(), strict=True)
