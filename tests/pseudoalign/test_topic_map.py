import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.arrays import unit_rows
from aligner.documents.space import Collection
from aligner.saving import as_arrays
from aligner.topics.clusters import distinctive_terms
from indexer.counting import count_terms
from pseudoalign.topic_map import NO_TOPIC, NO_TOPICS, fit_topic_map

SUBJECTS = {"en": ["flood", "league", "comet", "ballot"], "de": ["flut", "liga", "komet", "wahl"]}


def planted(size, dimensions=32):
    """Four subjects in two languages, whose vectors differ more by language than by subject."""
    random = np.random.default_rng(size)
    centres, subjects = random.normal(size=(4, dimensions)), np.arange(size) % 4
    vectors, collections = {}, {}
    for lang, words in SUBJECTS.items():
        rows = centres[subjects] + 1.5 * random.normal(size=dimensions) + 0.5 * random.normal(size=(size, dimensions))
        vectors[lang] = unit_rows(rows).astype(np.float32)
        collections[lang] = Collection(count_terms(f"the {words[s]} 12" for s in subjects), np.zeros(size, int))
    return collections, vectors, subjects


@pytest.fixture(scope="module")
def fitted():
    collections, vectors, subjects = planted(200)
    return fit_topic_map(collections, vectors), vectors, subjects


def test_a_topic_holds_one_subject_in_both_languages_and_is_named_after_it(fitted):
    topic_map, vectors, subjects = fitted
    for lang, words in SUBJECTS.items():
        for number, subject in zip(topic_map.place(lang, vectors[lang]).topics, subjects, strict=True):
            assert topic_map.topics[number].terms[lang] == [words[subject]]
            assert topic_map.topics[number].label.startswith(SUBJECTS["en"][subject])
    assert len({topic.label for topic in topic_map.topics}) == len(topic_map.topics)


def test_on_the_map_languages_mix_and_subjects_part(fitted):
    topic_map, vectors, subjects = fitted
    positions = np.vstack([topic_map.place(lang, vectors[lang]).positions for lang in vectors])
    assert np.abs(positions).max() <= 1.001
    near = np.linalg.norm(positions[:, None] - positions, axis=2).argsort(axis=1)[:, 1:11]
    subject, language = np.tile(subjects, 2), np.repeat([0, 1], len(subjects))
    assert (subject[near] == subject[:, None]).mean() > 0.97
    assert (language[near] != language[:, None]).mean() > 0.4


@given(st.lists(st.integers(0, 199), min_size=1, max_size=9))
def test_no_document_moves_another(fitted, rows):
    topic_map, vectors, _ = fitted
    together, alone = topic_map.place("de", vectors["de"]), topic_map.place("de", vectors["de"][rows])
    assert alone.topics.tolist() == together.topics[rows].tolist()
    np.testing.assert_allclose(alone.positions, together.positions[rows], atol=1e-3)


def test_the_same_input_gives_the_same_topic_map():
    np.testing.assert_equal(*(as_arrays(fit_topic_map(*planted(40)[:2])) for _ in range(2)))


def test_a_document_without_a_vector_or_a_model_has_no_place(fitted):
    topic_map, vectors, _ = fitted
    for placed in (topic_map.place("en", np.zeros((1, 32), np.float32)), NO_TOPICS.place("en", vectors["en"][:1])):
        assert placed.topics.tolist() == [NO_TOPIC]
        assert np.isnan(placed.positions).all()


@pytest.mark.parametrize(("size", "dimensions", "identical"), [(1, 8, False), (2, 1, False), (30, 8, True)])
def test_tiny_and_identical_collections_still_get_a_map(size, dimensions, identical):
    collections, vectors, _ = planted(size, dimensions)
    if identical:
        vectors = dict.fromkeys(vectors, np.repeat(vectors["en"][:1], size, axis=0))
    placed = fit_topic_map(collections, vectors).place("en", vectors["en"])
    assert (placed.topics >= 0).all()
    assert np.isfinite(placed.positions).all()


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        (["ファイル", "ファイル", "ファイル"], ["ファイル"]),
        (["幕府の", "幕府の", "幕府の"], ["幕府"]),
        (["train trains", "train trains", "train"], ["train"]),
    ],
)
def test_terms_are_whole_words_given_once(topic, expected):
    counts = count_terms([*topic, *["other 京都"] * 9])
    assert distinctive_terms(counts, np.repeat([0, 1], [3, 9]), 2)[0] == expected
