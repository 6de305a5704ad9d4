"""Elasticsearch: publishing speed, recall and latency of kNN, and what plain kNN loses against reranking.

    python -m benchmarks.elastic [publishing] [glossing] [searching]
    python -m benchmarks.elastic sharing WS INDEX

Uses the cluster at ELASTICSEARCH_URL, or starts a node as the tests do. Aligned workspaces are cached. `sharing` is for
a workspace of `benchmarks.scale` that is already published there.
"""

import datetime
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from elasticsearch import Elasticsearch, helpers

from benchmarks.corpora import CACHE, documents, gold_pairs
from benchmarks.processes import seconds
from benchmarks.queries import askers, requests
from es_plugin_client.connection import Connection, path
from es_plugin_client.fields import document_id, published_properties, published_source
from es_plugin_client.publishing import publish
from es_plugin_client.searching import VectorIndex
from pseudoalign import Workspace
from pseudoalign.elastic.documents import PublishedDocuments
from pseudoalign.search.filters import passing_rows
from pseudoalign.search.ranking import depth_for
from pseudoalign.store.folder import Store
from pseudoalign.store.shelves import Shelf
from pseudoalign_types import Filter, Key, no_progress
from tests.es_plugin_client.nodes import single_node

KNOWN, GOLD, QUERIES = 100, 1000, 200
SEARCHED = [
    ("lanka-hiru", "en", "si", [0]),
    ("wiki-concepts", "en", "de", [0]),
    ("debian-dsa", "en", "fr", [1, 7, 31, 365, 3652]),
    ("debian-descriptions", "en", "it", [0]),
]


def aligned(corpus: str, a: str, b: str) -> Workspace:
    workspace = Workspace(CACHE / "elastic" / f"{corpus}-{a}-{b}")
    if not workspace.path.exists() or not workspace.info().model:
        rows = documents(corpus, a) + documents(corpus, b)
        workspace.index({name: value for name, value in row.items() if name != "topics"} for row in rows)
        workspace.align(gold_pairs(corpus, a, b)[:KNOWN])
    return workspace


@contextmanager
def scratch_name(connection: Connection) -> Iterator[str]:
    name = f"benchmark-{uuid.uuid4().hex[:12]}"
    try:
        yield name
    finally:
        for index in connection.request("GET", path(f"{name}*", "_alias")):
            connection.request("DELETE", path(index))


def publishing(url: str, connection: Connection) -> None:
    """Both start from the same documents and vectors in memory, and end with a searchable index of one mapping."""
    source = PublishedDocuments(Store(aligned("lanka-hiru", "en", "si").path).snapshot(), (), no_progress)
    catalogue, client = source.catalogue(), Elasticsearch(url, request_timeout=300)
    entries = list(catalogue.entries(np.arange(len(catalogue.digests))))
    catalogue = catalogue._replace(entries=lambda places: [entries[place] for place in places])

    def ours(name: str) -> None:
        publish(connection, name, catalogue, model="benchmark", dimensions=source.dimensions)

    def peer(name: str) -> None:
        client.indices.create(index=name, mappings={"properties": published_properties(source.dimensions)})
        actions = (
            {
                "_index": name,
                "_id": document_id(entry.document.key),
                "_source": given | {"vector": entry.embedding.vector} if "vector" in given else given,
            }
            for entry, given in zip(entries, map(published_source, entries), strict=True)
        )
        helpers.bulk(client, actions)
        client.indices.refresh(index=name)

    times: dict[Callable[[str], None], list[float]] = {ours: [], peer: []}
    for _ in range(4):
        for load, taken in times.items():
            with scratch_name(connection) as name:
                taken.append(seconds(load, name))
    own, other = (median(taken[1:]) for taken in times.values())  # The first round warms the node up.
    print("| documents | dimensions | publish | helpers.bulk | ratio |\n|---|---|---|---|---|")
    print(f"| {len(entries):,} | {source.dimensions} | {own:.2f} s | {other:.2f} s | {other / own:.1f}x |\n")


def glossing(url: str, connection: Connection) -> None:
    workspace = aligned("lanka-hiru", "en", "si")
    print("| gloss | publish | MB by field |\n|---|---|---|")
    for gloss in ([], ["en"]):
        with scratch_name(connection) as name:
            taken = seconds(partial(workspace.publish, es=url, index=name, gloss=gloss))
            usage = connection.request("POST", path(name, "_disk_usage"), run_expensive_tasks="true")
            (fields,) = (index["fields"] for key, index in usage.items() if key != "_shards")
            sizes = {field: round(size["total_in_bytes"] / 1e6, 1) for field, size in fields.items()}
            print(f"| {gloss} | {taken:.1f} s | { {field: size for field, size in sizes.items() if size >= 1} } |")


class Published(NamedTuple):
    label: str
    workspace: Workspace
    index: VectorIndex
    asking: Shelf
    asked: Shelf


def window(lang: str, day: int, days: int) -> Filter:
    """`days` around `day`, or no window for 0."""
    bounds = (day - days // 2, day + (days - 1) // 2) if days else ()
    return Filter((lang,), *map(datetime.date.fromordinal, bounds))


def recall_row(corpus: Published, days: int) -> str:
    """A hit counts if it is as near as the tenth of exact search, since copies of a document tie."""
    rows = np.random.default_rng(0).choice(len(corpus.asking), QUERIES, replace=False)
    vectors, targets = corpus.asking.vectors[rows], corpus.asked.vectors[:]
    has_vector, shares, sizes, times = targets.any(axis=1), [], [], []
    for vector, cosines, day in zip(vectors, vectors @ targets.T, corpus.asking.days[rows].tolist(), strict=True):
        where = window(corpus.asked.lang, day, days)
        inside = passing_rows(corpus.asked, where) & has_vector
        if inside.any() and vector.any():
            times.append([seconds(next, corpus.index.nearest([(vector, where)], k)) for k in (10, depth_for(10))])
            exact = np.sort(cosines[inside])[-10:]
            found = corpus.asked.find(hit.id for hit in next(corpus.index.nearest([(vector, where)], 10)))
            shares.append(np.sum(inside[found] & (cosines[found] >= exact[0] - 1e-6)) / len(exact))
            sizes.append(inside.sum())
    spread = " | ".join(f"{p50:.0f}, {p99:.0f}" for p50, p99 in 1000 * np.percentile(times, [50, 99], axis=0).T)
    return f"| {corpus.label} | {days or 'none'} | {median(sizes):,.0f} | {fmean(shares):.3f} | {spread} |"


def reranking_row(corpus: Published, gold: list[tuple[Key, Key]]) -> str:
    """The gold partner's MRR@10: from a document's stored vector alone, and after our reranking."""
    rows = corpus.asking.find(own.id for own, _ in gold)
    vectors, days = corpus.asking.vectors[rows], corpus.asking.days[rows].tolist()

    def mrr(rankings: Iterable[list]) -> str:
        pairs = zip(([hit.id for hit in hits] for hits in rankings), gold, strict=True)
        return f"{fmean(1 / (ids.index(key.id) + 1) if key.id in ids else 0 for ids, (_, key) in pairs):.3f}"

    def plain(span: int) -> str:
        filters = (window(corpus.asked.lang, day, span) for day in days)
        return mrr(corpus.index.nearest(zip(vectors, filters, strict=True), 10))

    reranked = defaultdict(list)
    for neighbor in corpus.workspace.neighbors(corpus.asking.lang):
        reranked[neighbor.id_a].append(Key(neighbor.lang_b, neighbor.id_b))
    ours = mrr(reranked[own.id] for own, _ in gold)
    return f"| {corpus.label} | {plain(0)} | {plain(7) if all(days) else ''} | {ours} |"


def searching(url: str, connection: Connection) -> None:
    recall = ["| corpus | days | candidates | recall@10 | k=10: p50, p99 ms | k=100: p50, p99 ms |", "|---" * 6 + "|"]
    reranking = ["| corpus | plain kNN | plain kNN within 3 days | reranked |", "|---" * 4 + "|"]
    for corpus, a, b, windows in SEARCHED:
        workspace = aligned(corpus, a, b)
        shelves = Store(workspace.path).snapshot().shelves
        with scratch_name(connection) as name:
            workspace.publish(es=url, index=name)
            index = VectorIndex(connection, name)
            published = Published(f"{corpus} {a}-{b}", workspace, index, shelves[a], shelves[b])
            reranking.append(reranking_row(published, gold_pairs(corpus, a, b)[KNOWN : KNOWN + GOLD]))
            recall += [recall_row(published, days) for days in windows]
    print(*recall, "", *reranking, sep="\n")


def sharing(workspace: Workspace, index: str) -> None:
    """How much of embedded search's top 10 a search through the index gives."""
    print("| search by | shared | same first | p50 ms |\n|---|---|---|---|")
    asked = list(map(requests, askers(workspace)))
    for kind in ("document", "document, in one year", "document, within 3 days", "words"):
        shares, firsts, times = [], [], []
        for each in asked:
            own = [hit.id for hit in workspace.search(lang="en", **each[kind])]
            start = time.perf_counter()
            remote = [hit.id for hit in workspace.search(lang="en", index=index, **each[kind])]
            times.append(time.perf_counter() - start)
            shares += [id in remote for id in own]
            firsts.append(own[:1] == remote[:1])
        print(f"| {kind} | {fmean(shares):.3f} | {fmean(firsts):.2f} | {1000 * median(times):.0f} |", flush=True)


def main() -> None:
    if sys.argv[1:2] == ["sharing"]:
        return sharing(Workspace(sys.argv[2]), sys.argv[3])
    parts = {part.__name__: part for part in (publishing, glossing, searching)}
    with single_node("-Xms2g -Xmx2g") as url, Connection(url) as connection:
        for name in sys.argv[1:] or parts:
            parts[name](url, connection)


if __name__ == "__main__":
    main()
