import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate import gale_church

from aligner.arrays import unit_rows
from aligner.sentences import lexicon as lexicon_module
from aligner.sentences.scorer import BeadScorer
from aligner.sentences.side import read_side
from indexer.tokens import tokenize
from pseudoalign import encoder
from pseudoalign.sentence_pairs.aligning import sentences
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.sentence_pairs.translated import LANGS, f1, translated
from tests.pseudoalign.word_pairs.invented import invented


def aligned(text, **options):
    return sentences(text.a, text.b, langs=LANGS, presplit=True, **options)


def test_a_lexicon_is_learnt_where_no_letter_is_shared():
    text = translated(500)
    rows = aligned(text)
    assert f1(rows, text.beads) > 0.98 > 0.9 > f1(aligned(text, method="length"), text.beads)
    assert {(1, 4), (4, 1)} <= {(len(row.lines_a), len(row.lines_b)) for row in rows}
    assert rows == aligned(text)


@pytest.mark.parametrize("missing", [range(300), range(300, 600), range(550, 900)])
def test_a_missing_chapter(missing):
    text = translated(900, missing=missing)
    assert f1(aligned(text), text.beads) > 0.97
    assert f1(sentences(text.b, text.a, langs=LANGS, presplit=True), {bead[::-1] for bead in text.beads}) > 0.97


def test_the_ratio_of_lengths_is_estimated():
    text = translated(200, merged=0)
    short = ["".join(chr(0x4E00 + sum(map(ord, word))) for word in line.split()) for line in text.b]
    for method in "length", "combined":
        assert f1(aligned(text._replace(b=short), method=method), text.beads) > 0.95


def test_the_length_method_is_that_of_nltk():
    rng = random.Random(1)
    a = [rng.randint(20, 160) for _ in range(60)]
    b = [size + rng.randint(-12, 12) for size in [*a[:10], a[10] + a[11], *a[12:40], a[40] // 2, a[40] // 2, *a[41:]]]
    b[-1] += sum(a) - sum(b)
    rows = sentences(["x" * n for n in a], ["y" * n for n in b], langs=LANGS, presplit=True, method="length")
    assert [(i, j) for row in rows for i in row.lines_a for j in row.lines_b] == gale_church.align_blocks(a, b)


LINES = st.lists(st.text(max_size=30) | st.sampled_from(["", "?", "1984", "a b c", "長い文。"]), max_size=12)


@given(LINES, LINES, st.sampled_from(["combined", "length"]))
def test_every_sentence_stands_once_and_in_order(a, b, method):
    a, b = [*a, "."], ["x", *b]
    rows = sentences(a, b, langs=LANGS, presplit=True, method=method)
    assert [n for row in rows for n in row.lines_a] == [n for n, line in enumerate(a) if line.strip()]
    assert [n for row in rows for n in row.lines_b] == [n for n, line in enumerate(b) if line.strip()]
    assert all(0 <= row.score <= 1 for row in rows)


@given(LINES, LINES)
def test_mined_pairs_are_one_to_one(a, b):
    rows = sentences([*a, "x"], [*b, "x"], langs=LANGS, presplit=True, comparable=True, min_score=0)
    assert len({row.lines_a for row in rows}) == len({row.lines_b for row in rows}) == len(rows)
    assert all(0 <= row.score <= 1 for row in rows)


def test_a_huge_line_does_no_harm():
    text = translated(100, merged=0)
    text.a[50], text.b[50] = text.a[50] * 5000, text.b[50] * 5000
    assert f1(aligned(text), text.beads) > 0.95


def scrambled(count):
    """A third of the sentences are on both sides. Returns the dictionary too."""
    corpus = invented(count)
    a, b = ([n for n in range(count) if n % 3 != side] for side in (1, 2))
    random.Random(0).shuffle(b)
    gold = {((a.index(n),), (b.index(n),)) for n in range(0, count, 3)}
    return [corpus.a[n] for n in a], [corpus.b[n] for n in b], gold, corpus.dictionary


def test_mining_grows_from_a_few_known_words():
    a, b, gold, dictionary = scrambled(900)
    seeds = list(dictionary.items())[::3]
    rows = sentences(a, b, langs=LANGS, presplit=True, comparable=True, lexicon=seeds)
    assert f1(rows, gold) > 0.9
    turned = [(target, source, 7.5) for source, target in seeds]
    assert sentences(a, b, langs=LANGS, presplit=True, comparable=True, lexicon=turned) == rows
    assert f1(sentences(a, b, langs=LANGS, presplit=True, comparable=True), gold) < 0.1


def test_sentences_that_share_only_a_number_are_not_sure_pairs():
    corpus, rng = invented(1200), random.Random(0)
    a, b = ([f"{line} {rng.randrange(1000)}" for line in lines] for lines in (corpus.a[:600], corpus.b[600:]))
    rows = sentences(a, b, langs=LANGS, presplit=True, comparable=True, lexicon=list(corpus.dictionary.items())[::3])
    assert len(rows) < 10


def test_names_match_across_scripts():
    a = ["Путин прилетел в Берлин.", "Меркель приехала в Лондон.", "Сегодня идёт дождь."]
    b = ["The shop is now closed.", "Merkel came to London.", "Putin flew to Berlin."]
    rows = sentences(a, b, langs=("ru", "en"), presplit=True, comparable=True)
    assert [(row.lines_a, row.lines_b) for row in rows] == [((0,), (2,)), ((1,), (1,))]


@pytest.mark.parametrize("most_cells", [10**9, 20_000])
def test_wrong_beads_do_not_confirm_themselves(monkeypatch, most_cells):
    monkeypatch.setattr(lexicon_module, "_MOST_CELLS", most_cells)
    corpus = invented(300)
    beads = np.arange(300)[:, None] + [0, 1, 0, 1]
    means = []
    for b in corpus.b, corpus.b[::-1]:
        scorer = BeadScorer(read_side([corpus.a], tokenize), read_side([b], tokenize))
        scorer.learn(beads)
        means.append(scorer.of_words(beads).mean())
    assert means[0] > 5
    assert means[1] < 1


def test_an_encoder_is_enough_for_a_few_sentences(monkeypatch):
    a, b, gold, dictionary = scrambled(45)
    rng, asked = np.random.default_rng(0), []
    vectors = {word: vector for pair in dictionary.items() for vector in [rng.normal(size=64)] for word in pair}

    def encode(name, texts, progress):
        asked.extend(texts)
        return unit_rows(np.array([sum(vectors.get(word, 0) for word in text.split()) for text in texts], np.float32))

    monkeypatch.setattr(encoder, "encode", encode)
    assert f1(sentences(a, b, langs=LANGS, presplit=True, comparable=True, encoder="bag"), gold) > 0.9
    assert sorted(asked) == sorted(a + b)
    text = translated(40)
    assert aligned(text, encoder="bag") == aligned(text)


def test_unrelated_texts_get_a_warning(caplog):
    sentences(invented(200).a, invented(200, seed=1).b, langs=LANGS, presplit=True)
    assert "use --comparable" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "bleu"}, "no method 'bleu'"),
        ({"method": "length", "comparable": True}, "takes no --comparable"),
        ({"min_score": 50}, "from 0 to 1, not 50"),
        ({"langs": "en"}, "two language tags"),
        ({"b": [" "]}, "b holds no text"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(PseudoalignError, match=message):
        sentences(**{"a": ["x"], "b": ["y"], "langs": LANGS, **options})
