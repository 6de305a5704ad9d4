import json
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from indexer.lucene.jvm import java, lucene
from indexer.lucene.postings import read_counts
from indexer.lucene.terms import TermSpeller
from indexer.lucene.writer import LuceneWriter
from indexer.tokens import index_terms
from pseudoalign import Workspace
from pseudoalign_types import Key, PseudoalignError

TEXTS = ["the the cat", "Häuser 中文 𠀀 中", "ශ්‍රී ලංකා " * 300, "x" * 200, "a 1,5 b"]
TRICKY = st.text(
    st.sampled_from("aAΣς1,.٣ \t\n\x1c\xa0\u3000\u200b\u200d\u0301¨ﷺ中文ภาษ་ཀ") | st.characters(codec="utf-8")
)


def test_counts_equal_pyserinis_document_vectors(tmp_path, bags):
    from pyserini.index.lucene import LuceneIndexer, LuceneIndexReader

    indexer = LuceneIndexer(args=["-index", str(tmp_path), "-pretokenized", "-storeDocvectors"], threads=1)
    indexer.add_batch_raw([json.dumps({"id": str(n), "contents": text}) for n, text in enumerate(TEXTS)])
    indexer.close()
    reader = LuceneIndexReader(str(tmp_path))
    expected = [reader.get_document_vector(reader.convert_internal_docid_to_collection_docid(n)) for n in range(5)]
    assert all(expected)
    assert bags(read_counts(reader.reader)) == expected


def test_pyserini_opens_the_workspace_after_replacing_and_removing(tmp_path, articles, jvm):
    workspace = Workspace(tmp_path)
    from pyserini.index.lucene import LuceneIndexReader

    workspace.index(articles("en", range(40)), articles("fr", [1], "conte"))
    workspace.index(articles("en", [1], "tale"))
    workspace.remove("d2")
    folder = str(workspace.info().lucene)
    reader = LuceneIndexReader(folder)
    assert reader.stats()["documents"] == 40
    assert reader.get_term_counts("tale", analyzer=None) == (1, 2)
    searcher = java("io.anserini.search.SimpleSearcher")(folder, lucene("analysis.core.WhitespaceAnalyzer")())
    assert sorted(hit.docid for hit in searcher.search("w1 w2", 10)) == ["en:d1", "fr:d1"]


@given(TRICKY)
@example("1 000,5 a\u0301 \u0301b 中 文 中\u200b文")
def test_spelling_word_by_word_gives_the_tokenisers_terms(text):
    spelled = TermSpeller().spell(text)
    assert Counter(spelled.split()) == Counter(index_terms(text))
    assert bool(spelled) == bool(index_terms(text))


@given(texts=st.lists(TRICKY, min_size=1, max_size=6))
def test_lucene_counts_what_it_is_given_in_order(tmp_path_factory, bags, texts):
    writer = LuceneWriter(tmp_path_factory.mktemp("índice"))
    writer.add((Key("en", text), TermSpeller().spell(text)) for text in texts)
    counts = writer.flush()()
    writer.abort()
    assert bags(counts) == [Counter(index_terms(text)) for text in texts]


def test_a_failure_in_java_reaches_the_caller(tmp_path):
    writer = LuceneWriter(tmp_path)
    with pytest.raises(PseudoalignError, match=r"Lucene could not write its index.*immense term"):
        writer.add([(Key("en", "x" * 40_000), "word")])
        writer.commit()
    writer.abort()
