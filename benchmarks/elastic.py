"""Elasticsearch: publishing speed, recall and latency of kNN, and what plain kNN loses against reranking.

    python -m benchmarks.elastic [publishing] [recall] [reranking]

Uses the cluster at ELASTICSEARCH_URL, or starts a node as the tests do. Aligned workspaces are cached.
"""

import datetime
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean, median

import numpy as np
from elasticsearch import Elasticsearch, helpers

from benchmarks.corpora import CACHE, documents, gold_pairs
from es_plugin_client.connection import Connection, path
from es_plugin_client.fields import document_id, published_properties, published_source
from es_plugin_client.publishing import publish
from es_plugin_client.searching import VectorIndex
from pseudoalign import Workspace
from pseudoalign.entries import Entries
from pseudoalign.ranking import depth_for
from pseudoalign.sources import EmbeddedSource
from pseudoalign.store.folder import Store
from pseudoalign_types import Filter, no_progress
from tests.elastic.nodes import single_node

KNOWN, QUERIES = 100, 200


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


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def publishing(url: str, connection: Connection) -> None:
    """Both start from the same documents and vectors in memory, and end with a searchable index of one mapping."""
    source = Entries(Store(aligned("lanka-hiru", "en", "si").path).snapshot(), no_progress)
    entries, client = list(source()), Elasticsearch(url, request_timeout=300)

    def ours(name: str) -> None:
        publish(connection, name, lambda: entries, model="benchmark", dimensions=source.dimensions)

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


def recall(url: str, connection: Connection) -> None:
    """A hit counts if it is as near as the tenth of exact search, since near-copies tie."""
    print("| corpus | window | documents in it | recall@10 | plain: p50, p99 | for reranking: p50, p99 |")
    print("|---|---|---|---|---|---|")
    windows = {"1 day": 1, "1 week": 7, "1 month": 31, "1 year": 365, "10 years": 3652}
    for corpus, a, b, spans in (("debian-descriptions", "en", "it", {"none": 0}), ("debian-dsa", "en", "fr", windows)):
        workspace = aligned(corpus, a, b)
        shelves = Store(workspace.path).snapshot().shelves
        rows = np.random.default_rng(0).choice(len(shelves[a]), QUERIES, replace=False)
        targets, days = shelves[b].vectors[:], shelves[b].days
        with scratch_name(connection) as name:
            workspace.publish(es=url, index=name)
            index = VectorIndex(connection, name)
            for window, span in spans.items():
                shares, sizes, times = [], [], []
                for vector, day in zip(shelves[a].vectors[rows], shelves[a].days[rows].tolist(), strict=True):
                    first, last = day - span // 2, day + (span - 1) // 2
                    inside = targets.any(axis=1) & ((days >= first) & (days <= last) if span else True)
                    if not (inside.any() and vector.any()):
                        continue
                    bounds = map(datetime.date.fromordinal, (first, last)) if span else ()
                    query, cosines = [(vector, Filter((b,), *bounds))], targets @ vector
                    exact = np.sort(cosines[inside])[-10:]
                    found = shelves[b].find(hit.id for hit in next(index.nearest(query, 10)))
                    shares.append(np.sum(inside[found] & (cosines[found] >= exact[0] - 1e-6)) / len(exact))
                    sizes.append(inside.sum())
                    times.append([seconds(next, index.nearest(query, k)) for k in (10, depth_for(10))])
                spread = [f"{p50:.0f}, {p99:.0f} ms" for p50, p99 in 1000 * np.percentile(times, [50, 99], axis=0).T]
                print(
                    f"| {corpus} {a}-{b} | {window} | {median(sizes):,.0f} | {fmean(shares):.3f} | {' | '.join(spread)} |"
                )
    print()


def reranking(url: str, connection: Connection) -> None:
    """The gold partner's MRR@10, from a document's stored vector alone and from `search --like`."""
    print(
        "| corpus | plain kNN | plain kNN within 3 days | search | top 10 shared with embedded |\n|---|---|---|---|---|"
    )
    for corpus, a, b in (("lanka-hiru", "en", "si"), ("debian-dsa", "en", "fr"), ("debian-descriptions", "en", "it")):
        workspace, gold = aligned(corpus, a, b), gold_pairs(corpus, a, b)[KNOWN : KNOWN + 2 * QUERIES]
        shelf = EmbeddedSource(Store(workspace.path).snapshot()).shelf(a)
        rows = shelf.find(own.id for own, _ in gold)

        def mrr(rankings: list[list[str]], gold: list = gold) -> str:
            pairs = zip(rankings, gold, strict=True)
            return f"{fmean(1 / (ids.index(key.id) + 1) if key.id in ids else 0 for ids, (_, key) in pairs):.3f}"

        with scratch_name(connection) as name:
            workspace.publish(es=url, index=name)
            index, vectors, days = VectorIndex(connection, name), shelf.vectors[rows], shelf.days[rows].tolist()
            filters = [[Filter((b,))] * len(rows)]
            if all(days):
                filters.append([Filter((b,), *map(datetime.date.fromordinal, (day - 3, day + 3))) for day in days])
            plain = [
                mrr([[hit.id for hit in hits] for hits in index.nearest(zip(vectors, each, strict=True), 10)])
                for each in filters
            ]
            remote, local = (
                [[hit.id for hit in workspace.search(like=own, **where)] for own, _ in gold]
                for where in ({"es": url, "index": name}, {})
            )
        shared = fmean(
            len(set(one) & set(other)) / len(other) for one, other in zip(remote, local, strict=True) if other
        )
        print(f"| {corpus} {a}-{b} | {' | '.join([*plain, ''][:2])} | {mrr(remote)} | {shared:.3f} |")
    print()


def main() -> None:
    parts = {part.__name__: part for part in (publishing, recall, reranking)}
    with single_node("-Xms2g -Xmx2g") as url, Connection(url) as connection:
        for name in sys.argv[1:] or parts:
            parts[name](url, connection)


if __name__ == "__main__":
    main()
