"""Lucene, and what it holds."""

from collections import Counter

import numpy as np
import pytest

from indexer.lucene.jvm import java, lucene, start
from indexer.lucene.postings import read_counts
from indexer.tokens import index_terms
from pseudoalign.store.folder import Store


@pytest.fixture(scope="session")
def jvm():
    """Before a test imports pyserini, which would start a JVM in its own way."""
    start()


def _bags(counts):
    terms = np.array(counts.terms, object)
    rows = (counts.matrix[[row]] for row in range(counts.matrix.shape[0]))
    return [dict(zip(terms[row.indices], row.data.tolist(), strict=True)) for row in rows]


def _in_lucene(folder):
    reader = lucene("index.DirectoryReader").open(_directory(java("java.io.File")(str(folder)).toPath()))
    live, stored = lucene("index.MultiBits").getLiveDocs(reader), reader.storedFields()
    found = [
        (stored.document(number).get("id"), bag)
        for number, bag in enumerate(_bags(read_counts(reader)))
        if live is None or live.get(number)
    ]
    reader.close()
    return sorted(found, key=lambda item: item[0])


def _directory(path):
    from jnius import cast

    return cast("org.apache.lucene.store.Directory", lucene("store.FSDirectory").open(path))


def _consistent(path):
    """Check that documents, counts, vectors and Lucene agree, and return the documents by key."""
    snapshot = Store(path).snapshot()
    documents = {}
    for shelf in snapshot.shelves.values():
        own = shelf.documents()
        assert _bags(shelf.counts()) == [Counter(index_terms(document.content)) for document in own]
        assert shelf.find(document.id for document in own).tolist() == list(range(len(shelf)))
        assert shelf.days.tolist() == [document.day for document in own]
        assert (np.diff(shelf.serials) > 0).all()
        assert len({segment.files.embedded is None for segment in shelf.segments}) == 1
        documents |= {document.key: document for document in own}
    expected = {f"{lang}:{id}": Counter(index_terms(document.content)) for (lang, id), document in documents.items()}
    assert (_in_lucene(snapshot.lucene) if snapshot.lucene else []) == sorted(expected.items())
    return documents


@pytest.fixture(scope="session")
def bags(jvm):
    return _bags


@pytest.fixture(scope="session")
def consistent(jvm):
    return _consistent


@pytest.fixture(scope="session")
def articles():
    def make(lang, numbers, word="story"):
        return [{"lang": lang, "id": f"d{n}", "text": f"{word} {word} w{n} shared{n % 3}"} for n in numbers]

    return make
