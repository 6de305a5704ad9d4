"""With the real model, so these need the `encoder` extra: `make test-encoder`."""

import json
from importlib.resources import files
from importlib.util import find_spec

import pytest

from pseudoalign import PseudoalignError, Workspace, encoder
from pseudoalign.embedding import Embedder
from tests.world import aligned, mrr, news, true_pairs

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SAMPLE = files("pseudoalign.demo") / "sample"
needs_extra = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the encoder extra")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PSEUDOALIGN_CACHE", str(tmp_path / "cache"))


def events(lang):
    return [json.loads(line) for line in (SAMPLE / f"{lang}.jsonl").read_text(encoding="utf-8").splitlines()]


@needs_extra
def test_it_aligns_what_is_too_small_to_learn_from_and_encodes_once(tmp_path, monkeypatch):
    headlines = [{"id": d["id"], "lang": d["lang"], "text": d["title"]} for d in events("en") + events("ar")]
    workspace, _ = aligned(tmp_path / "ws", headlines[:-1])
    alone = mrr(workspace, SAMPLE / "gold.tsv")
    workspace.align(encoder=NAME)
    assert mrr(workspace, SAMPLE / "gold.tsv") > max(0.85, alone + 0.3)

    workspace.index(headlines[-1:])
    assert Workspace(workspace.path).search(like=headlines[-1]["id"], lang="ar")
    floods = {d["id"] for d in events("ar") if "فيضان" in d["title"]}
    assert floods & {hit.id for hit in workspace.search("an inundation", lang="en", k=5)}
    monkeypatch.setattr(encoder, "load", lambda name: pytest.fail("a text was encoded twice"))
    workspace.align(encoder=NAME)


@needs_extra
def test_it_counts_for_little_in_a_language_that_it_does_not_know(tmp_path):
    documents = news("en", range(100)) + news("ka", range(100))
    workspace, _ = aligned(tmp_path / "ws", documents, true_pairs(range(40), "en", "ka"), encoder=NAME)
    assert Embedder(workspace._store.snapshot().model).model.embedding.encoder.weights["ka"] <= 0.25
    assert mrr(workspace, true_pairs(range(100), "en", "ka")) > 0.97


@pytest.mark.skipif(find_spec("sentence_transformers") is not None, reason="the encoder extra is installed")
def test_the_missing_extra_is_named(copy):
    with pytest.raises(PseudoalignError, match="--extra encoder"):
        copy.align(encoder=NAME)
