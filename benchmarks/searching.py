"""Search by words, for documents that have no counterpart in the query's language.

    uv run python -m benchmarks.searching [CORPUS QUERY_LANG DOCUMENT_LANG]

400 gold pairs lose their document in the query's language. The other half is then sought among all documents of its own
language: by the lost title, and by that title's three rarest words. `align` gets no known pairs.
"""

import re
import sys
import tempfile
from collections import Counter

from pseudoalign import Key, Workspace

from .corpora import documents, gold_pairs

CASES = [("lanka-hiru", "en", "si"), ("lanka-hiru", "en", "ta"), ("debian-descriptions", "en", "ja")]
PAIRED_ONLY = {"debian-descriptions"}
TESTED = 400


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w{4,}", text.lower())))


def measure(corpus: str, a: str, b: str) -> list[float]:
    gold = gold_pairs(corpus, a, b)
    rows = {Key(lang, row["id"]): row | {"topics": None} for lang in (a, b) for row in documents(corpus, lang)}
    if corpus in PAIRED_ONLY:
        rows = {key: rows[key] for pair in gold for key in pair}
    titles = {sought.id: rows.pop(lost).get("title", "") for lost, sought in gold[:TESTED]}
    own = (f"{row.get('title', '')} {row['text']}" for key, row in rows.items() if key.lang == a)
    frequency = Counter(word for text in own for word in _words(text))
    rarest = {
        id: " ".join(sorted(_words(title), key=frequency.__getitem__)[:3]) or title for id, title in titles.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.index(rows.values())
        workspace.align()
        found = [workspace.search(queries=queries, lang=a, to=b, k=100) for queries in (titles, rarest)]
    return [sum(1 / hit.rank for hit in hits if hit.id == hit.query) / len(titles) for hits in found]


def main() -> None:
    print("| case | title | three words |\n|---|---|---|")
    for case in [sys.argv[1:]] if sys.argv[1:] else CASES:
        print(f"| {' '.join(case)} |", " | ".join(f"{mrr:.3f}" for mrr in measure(*case)), "|", flush=True)


if __name__ == "__main__":
    main()
