import json
import random

import pytest
from click.testing import CliRunner

from aligner.sentences.mixed import parallelness
from aligner.sentences.monotone import align
from aligner.sentences.scorer import BeadScorer
from aligner.sentences.side import read_side
from indexer.tokens import tokenize
from pseudoalign import Workspace
from pseudoalign.cli.main import main
from tests.pseudoalign.sentence_pairs.translated import LANGS
from tests.pseudoalign.word_pairs.invented import invented

CORPUS = invented(2000, words=1000)
TRUE = set(zip(CORPUS.a, CORPUS.b, strict=True))
COPY = "Copyright 2020 Example Press"


def document(lang, number, lines):
    return {"lang": lang, "id": f"{number:02}", "text": "\n\n".join(lines)}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Forty translations, five stories that share three sentences of twelve, and five pairs that share nothing."""
    documents = []
    for number in range(50):
        own = range(30 * number, 30 * number + 12)
        other = list(own) if number < 40 else [n if n % 12 < 3 and number < 45 else n + 12 for n in own]
        if number >= 40:
            random.Random(number).shuffle(other)
        a, b = [CORPUS.a[n] for n in own], [CORPUS.b[n] for n in other]
        if number < 3:
            a, b = [*a, CORPUS.a[-1], COPY], [*b, CORPUS.b[-1], COPY.upper()]
        documents += document("xa", number, a), document("xb", number, b)
    workspace = Workspace(tmp_path_factory.mktemp("bitext") / "ws")
    workspace.index(documents)
    workspace.align(pairs_by_id=True)
    return workspace


def test_translations_are_aligned_and_stories_mined(workspace):
    pairs, documents, (counts,) = workspace.bitext()
    documents.sort()
    assert [row.translation for row in documents] == [True] * 40 + [False] * 10
    assert min(row.comparability for row in documents[:40]) > 0.8
    assert all(0.1 < row.comparability < 0.45 for row in documents[40:45])
    assert max(row.comparability for row in documents[45:]) < 0.1
    assert sum(row.kept for row in documents[40:45]) >= 12
    texts = [(pair.text_a, pair.text_b) for pair in pairs]
    assert len(set(texts) & TRUE) >= 0.99 * len(texts) > 480
    assert (counts.documents, counts.translations, counts.untranslated, counts.duplicates) == (50, 40, 3, 2)
    assert counts.found - counts.doubtful - 5 == counts.kept == len(pairs) == sum(row.kept for row in documents)
    assert all(pair.text_a == CORPUS.a[30 * int(pair.id_a) + pair.lines_a[0]] for pair in pairs if pair.id_a > "02")


def test_the_command(workspace, tmp_path):
    def run(*words):
        return CliRunner().invoke(main, ["bitext", str(workspace.path), *words], catch_exceptions=False)

    result = run("--lang", "xb", "--format", "jsonl")
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert {row["lang_a"] for row in rows} == {"xb"}
    assert f"kept {len(rows)}." in result.stderr
    assert "3 untranslated and 2 duplicates" in result.stderr
    assert len(run("--documents").stdout.splitlines()) == 51
    assert "cannot hold" in run("--documents", "--format", "tmx").stderr
    run("--lang", "xb", "--format", "moses", "--prefix", str(tmp_path / "c"))
    assert (tmp_path / "c.xa").read_text().splitlines() == [row["text_b"] for row in rows]


def test_parallelness_falls_with_the_share_that_is_translated():
    scorer = BeadScorer(read_side([CORPUS.a[:300]], tokenize), read_side([CORPUS.b[:300]], tokenize))
    beads = align(scorer).above(0.5).beads
    whole, half, none = (parallelness(scorer, beads[:count]) for count in (300, 150, 0))
    assert none == 0
    assert half == pytest.approx(whole / 2, rel=0.2)
    assert whole > 10


def test_a_bitext_ties_languages_and_is_never_found(tmp_path):
    workspace = Workspace(tmp_path / "ws")
    texts = dict(zip(LANGS, (CORPUS.a, CORPUS.b), strict=True))
    workspace.index([document(lang, n, lines[3 * n : 3 * n + 3]) for lang, lines in texts.items() for n in range(40)])
    for lang, lines in texts.items():
        (tmp_path / f"known.{lang}").write_text("\n".join(lines[1500:]))
    aligned = workspace.align(bitext=[tmp_path / "known.xb", tmp_path / "known.xa"])
    assert aligned.documents == {"xa": 40, "xb": 40}
    pairs = workspace.pairs()
    assert sum(pair.id_a == pair.id_b for pair in pairs) >= 36
    assert not any(pair.known for pair in pairs)
    hits = workspace.search(CORPUS.a[1600], lang="xa", k=100)
    assert 0 < len(hits) <= 40
