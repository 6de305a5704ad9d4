import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq
from scipy.sparse import csr_array

from aligner.translation.glosses import Glosser
from aligner.translation.keys import as_typed
from aligner.translation.learning import Example, key_weights, learn_tables
from aligner.translation.matcher import EXACT, Matcher
from aligner.translation.postings import Dictionary, Postings, posting_weights
from aligner.translation.sounds import Sounds, shared_letters
from aligner.translation.usage import Usage, likeliest_languages
from indexer.counting import count_terms
from indexer.tokens import index_terms

texts = st.lists(st.text("abйك水河 1", max_size=30), min_size=1, max_size=6)


def heard(word, *terms):
    _, _, found, _ = Sounds.of([word]).heard_in(Sounds.of(terms))
    return {terms[place] for place in found}


@pytest.mark.parametrize(
    ("name", "spelt"),
    [("zubramont", "зубрамонте"), ("colombo", "කොළඹ"), ("london", "لندن"), ("pakistan", "وباكستان")],
)
def test_a_name_is_heard_across_scripts_with_an_ending_or_a_particle(name, spelt):
    assert heard(name, spelt, "мост", "город", "2024", "水+河") == {spelt}


@pytest.mark.parametrize(
    "spellings", ["قیمت قيمت", "کتاب كتاب", "ışık Işık IŞIK", "ёлка елка", "țară ţară", "أحمد احمد"]
)
def test_the_spellings_that_people_type_for_each_other_are_one(spellings):
    assert len(set(as_typed(index_terms(spellings)))) == 1


names = st.lists(st.text("abkrz", min_size=1, max_size=16), min_size=1, max_size=5)


@given(names, names, st.integers(0, 16))
def test_shared_letters_are_the_longest_common_subsequence(words, others, length):
    ours, theirs = (each.ravel() for each in np.indices((len(words), len(others))))
    found = shared_letters(np.array(words, "S16"), ours, np.array(others, "S16")[theirs], np.full(len(ours), length))
    assert found.tolist() == [LCSseq.similarity(word, other[:length]) for word in words for other in others]


@given(texts, st.lists(st.integers(0, 2), max_size=4))
def test_postings_sum_as_the_product_of_matrices_does(texts, rows):
    counts, rows = count_terms(texts), np.array(rows, int)
    mixes = np.random.default_rng(0).integers(0, 3, (3, len(counts.terms))).astype(np.float32)
    sums = Postings.of(counts, "en").sums(csr_array(mixes), rows)
    assert np.allclose(sums, mixes[rows] @ posting_weights(counts).toarray().T)


@given(names, st.lists(names, min_size=1, max_size=3), st.sampled_from(["likely", "clear"]))
def test_the_weights_for_several_dictionaries_are_those_for_each(words, vocabularies, kind):
    usage = Usage.fit(count_terms(["bark"]), "en")
    matcher, dictionaries = Matcher(words, usage, usage, None), [Dictionary.of(each, "en") for each in vocabularies]
    together = np.split(getattr(matcher.weights(*dictionaries), kind).toarray(), len(dictionaries))
    for dictionary, part in zip(dictionaries, together, strict=True):
        assert np.array_equal(part[:, : len(dictionary.wholes)], getattr(matcher.weights(dictionary), kind).toarray())


@given(texts, texts)
def test_a_gloss_does_not_depend_on_the_other_documents(first, second):
    usages = Usage.fit(count_terms([*first, "ab"]), "en"), Usage.fit(count_terms([*second, "й"]), "ru")
    alone = [Glosser(*usages, None).glosses(count_terms([text]))[0] for text in second]
    assert Glosser(*usages, None).glosses(count_terms(second)) == alone


def test_words_of_a_script_without_spaces_are_learnt_and_a_glossary_adds_its_own():
    words = {"river": "河流", "school": "学校", "market": "市场", "doctor": "医生", "bridge": "桥梁"}
    pairs = [(f"{a} {b}", words[a] + words[b]) for a in words for b in words if a != b]
    counts = count_terms(a for a, _ in pairs), count_terms(b for _, b in pairs)
    examples = [Example(index_terms(a), index_terms(b), 1) for a, b in pairs]
    totals = key_weights(counts[0], "en"), key_weights(counts[1], "zh")
    table, _ = learn_tables(("en", "zh"), examples, [Example(["volcano"], index_terms("火山"), 1)], totals)
    asked, terms = ["rivers", "doctor", "volcano"], ["河+流", "医+生", "火+山", "学+校"]
    matcher = Matcher(asked, Usage.fit(counts[0], "en"), Usage.fit(counts[1], "zh"), table)
    assert matcher.weights(Dictionary.of(terms, "zh")).likely.toarray().argmax(axis=1).tolist() == [0, 1, 2]
    assert 0.9 < matcher.weights(Dictionary.of(terms, "zh")).clear[2, 2] < EXACT


def test_an_unknown_word_has_the_language_of_its_script():
    usages = {"en": Usage.fit(count_terms(["zebra town"]), "en"), "ru": Usage.fit(count_terms(["зима город"]), "ru")}
    assert likeliest_languages(usages, count_terms(["зубрамонт", "zubramont", "towns"])) == ["ru", "en", "en"]
