import random
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq, Levenshtein
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency

from aligner.words.association import log_likelihood
from aligner.words.cognates import cognates
from aligner.words.corpus import Corpus
from indexer.reading.glossaries import read_lexicon
from pseudoalign.word_pairs.from_files import lexicon
from pseudoalign.word_pairs.texts import closed_up
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.word_pairs.invented import invented

LANGS = ("xa", "xb")
CORPUS = invented(400)
MEASURES = {
    "exact": lambda a, b: len(a) * (a == b),
    "lcsr": LCSseq.similarity,
    "edit": Levenshtein.similarity,
    "substring": lambda a, b: SequenceMatcher(None, a, b).find_longest_match().size,
}


def best(entries):
    return {entry.source: entry.target for entry in reversed(entries)}


def accuracy(entries, dictionary):
    found = best(entries)
    return np.mean([found.get(word) == translation for word, translation in dictionary.items()])


def test_parallel_text_gives_its_dictionary_as_a_file_that_reads_back(run, tmp_path):
    (tmp_path / "lexicon.tsv").write_text(run("lexicon", CORPUS.a, CORPUS.b).stdout)
    entries = lexicon(CORPUS.a, CORPUS.b, langs=LANGS)
    assert accuracy(entries, CORPUS.dictionary) > 0.93
    assert [row[:2] for row in read_lexicon(tmp_path / "lexicon.tsv")] == [entry[:2] for entry in entries]
    assert all(0.3 <= entry.score <= 1 for entry in entries)
    assert [entry.count for entry in entries] == sorted((entry.count for entry in entries), reverse=True)


@given(
    *[st.lists(st.text("abc", min_size=1, max_size=8), min_size=1, max_size=12)] * 2, st.sampled_from(list(MEASURES))
)
def test_cognates_equal_a_search_of_every_pair(a, b, measure):
    source, target = Corpus.of([a]), Corpus.of([b])
    found = cognates(source, target, measure=measure).todok()
    expected = {}
    for row, word in enumerate(source.words):
        scores = [MEASURES[measure](word, other) / max(len(word), len(other)) for other in target.words]
        column = max(range(len(scores)), key=lambda n: (scores[n], b.count(target.words[n])))
        if scores[column] >= 0.58:
            expected[row, column] = pytest.approx(scores[column])
    assert dict(found.items()) == expected


def test_cognates_with_and_without_diacritics():
    texts, options = (["coaliție"], ["coalition"]), {"langs": ("ro", "en"), "methods": ["cognates"]}
    assert lexicon(*texts, **options)[0].score == pytest.approx(7 / 9)
    assert lexicon(*texts, keep_accents=True, **options)[0].score == pytest.approx(6 / 9)


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_log_likelihood_equals_scipys(cells):
    table = np.reshape(cells, (2, 2))
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood")
    found = log_likelihood(csr_array(table), table.sum(1), table.sum(0), table.sum())[0, 0]
    assert found == pytest.approx(expected.statistic * np.sign(cells[0] - expected.expected_freq[0, 0]), 1e-4, 1e-6)


def test_cooccurrence_translates_between_texts_that_share_no_sentence():
    dictionary, rng = dict(list(CORPUS.dictionary.items())[:40]), random.Random(0)
    names = [f"name{n}" for n in range(30)]
    company = {word: rng.sample(names, 4) for word in dictionary}

    def text(spell, lines):
        chosen = rng.choices(list(dictionary), k=lines)
        return [f"{rng.choice(company[word][:2])} {spell(word)} {rng.choice(company[word][2:])}" for word in chosen]

    entries = lexicon(
        text(str, 600), text(dictionary.get, 700), langs=LANGS, methods=["cooccurrence"], seed="identical"
    )
    assert accuracy(entries, dictionary) > 0.95


def test_terms_are_whole_expressions():
    a = [f"{line} drepturile omului" if n % 20 == 0 else line for n, line in enumerate(CORPUS.a)]
    b = [f"{line} human rights" if n % 20 == 0 else line for n, line in enumerate(CORPUS.b)]
    terms = [entry for entry in lexicon(a, b, langs=LANGS) if entry.evidence == "phrase"]
    assert [term[:2] for term in terms if term.count > 5] == [("drepturile omului", "human rights")]
    assert not any(" " in entry.source for entry in lexicon(a, b, langs=LANGS, terms=False))


def test_characters_are_joined_into_words_again():
    a = [f"政府 {line}" if n % 10 == 0 else line for n, line in enumerate(CORPUS.a)]
    b = [f"government {line}" if n % 10 == 0 else line for n, line in enumerate(CORPUS.b)]
    assert best(lexicon(a, b, langs=("zh", "en")))["政府"] == "government"
    assert best(lexicon(b, a, langs=("en", "zh")))["government"] == "政府"
    assert closed_up("བོད ཡིག") == "བོད་ཡིག"
    assert closed_up("été indien") == "été indien"


def test_entries_are_spelled_as_in_the_text():
    sinhala = "ශ්\u200dරී"
    entries = lexicon([f"Straße Λόγος {sinhala} 12"], [f"strasse λόγος {sinhala} 12"], langs=LANGS, top=1)
    assert {entry.source for entry in entries} == {"straße", "λόγος", sinhala}


@given(*[st.lists(st.text("abcé 語1.", max_size=14), min_size=1, max_size=3)] * 2, st.booleans())
def test_any_small_text_gives_valid_entries(a, b, pretokenized):
    entries = lexicon([*a, "ab"], [*b, "ab"], langs=LANGS, pretokenized=pretokenized, min_score=0)
    assert all(0 <= entry.score <= 1 and entry.count for entry in entries)
    assert len({entry[:2] for entry in entries}) == len(entries) > 0


@pytest.mark.parametrize(
    ("b", "options", "message"),
    [
        (["b"], {"methods": ["vectors"]}, "needs an aligned workspace"),
        (["b"], {"methods": ["magic"]}, "no method named 'magic'"),
        (["b"], {"top": 0}, "top must be from 1 to 100"),
        (["b", "c"], {"parallel": True}, "a has 1 lines and b has 2"),
        (["..."], {}, "the xb text has no words"),
    ],
)
def test_bad_arguments(b, options, message):
    with pytest.raises(PseudoalignError, match=message):
        lexicon(["a"], b, langs=LANGS, **options)
