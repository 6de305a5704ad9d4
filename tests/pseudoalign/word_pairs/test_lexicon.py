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
from aligner.words.likeness import LONGEST_WORD, likeness
from indexer.reading.glossaries import read_lexicon
from pseudoalign import BitextPair, write_tbx, write_tmx
from pseudoalign.word_pairs.from_files import lexicon
from pseudoalign.word_pairs.written import closed_up, words_of
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.word_pairs.invented import invented, running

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


def test_a_whole_text_on_one_line_gives_its_dictionary():
    entries = lexicon([running(CORPUS.a)], [running(CORPUS.b[:100] + CORPUS.b[130:])], langs=LANGS)
    assert accuracy(entries, CORPUS.dictionary) > 0.88


def test_a_huge_line_with_no_sentences_is_read_as_unpaired_text(run):
    result = run("lexicon", ["president " * 10_001], ["presidente " * 10_001], "--min-score", 0)
    assert "1 pair(s) have over 10,000 tokens" in result.stderr
    assert "president\tpresidente" in result.stdout and "links" not in result.stdout


def test_only_the_start_of_a_huge_token_is_compared():
    assert likeness(["a" * LONGEST_WORD + "b" * 5000], ["a" * LONGEST_WORD + "c" * 5000], *np.zeros((2, 1), int)) == [1]


def test_parallel_text_gives_its_dictionary_as_a_file_that_reads_back(run, tmp_path):
    (tmp_path / "lexicon.tsv").write_text(run("lexicon", CORPUS.a, CORPUS.b).stdout)
    entries = lexicon(CORPUS.a, CORPUS.b, langs=LANGS)
    assert accuracy(entries, CORPUS.dictionary) > 0.93
    assert [row[:2] for row in read_lexicon(tmp_path / "lexicon.tsv")] == [entry[:2] for entry in entries]
    assert all(0.3 <= entry.score <= 1 for entry in entries)
    counts = [entry.count for entry in entries if " " not in entry.source]
    assert counts == sorted(counts, reverse=True)
    write_tbx(entries, tmp_path / "direct.tbx", langs=LANGS)
    run("lexicon", CORPUS.a, CORPUS.b, "-o", tmp_path / "lexicon.tbx")
    assert (tmp_path / "lexicon.tbx").read_bytes() == (tmp_path / "direct.tbx").read_bytes()
    assert [row[:2] for row in read_lexicon(tmp_path / "lexicon.tbx", LANGS)] == [entry[:2] for entry in entries]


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


def with_words(every, a, b):
    """The corpus, with each of these expressions and its translation in every so many lines."""
    return [
        [f"{line} {words[n % every]}" if n % every < len(words) else line for n, line in enumerate(lines)]
        for lines, words in ((CORPUS.a, a), (CORPUS.b, b))
    ]


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("ja", ["プロジェクト", "企業", "ライセンス"]),
        ("zh", ["计算机", "软件", "许可证"]),
        ("th", ["สะพาน", "โรงเรียน", "ตลาด"]),
        ("fr", ["aujourd’hui", "peut-être", "homme"]),
        ("uk", ["м'ясо", "сім’я", "будь-який"]),
    ],
)
def test_entries_are_whole_words(lang, words):
    sources = ["project", "company", "license"]
    entries = lexicon(*with_words(10, sources, words), langs=("en", lang))
    assert [entry.target for source in sources for entry in entries if entry.source == source] == words


def test_an_elided_article_is_a_word_of_its_own():
    assert words_of("L’homme qu'il voit aujourd'hui", "fr") == ["L’", "homme", "qu'", "il", "voit", "aujourd'hui"]
    assert closed_up("mandat d' arrêt") == "mandat d'arrêt"


def test_addresses_are_no_words_and_initials_are_one():
    assert words_of("The U.S. site https://a.example/faq, or info@a.example", "en") == ["The", "U.S.", "site", "or"]


def test_terms_come_first_and_function_words_last_each_in_its_usual_case():
    a, b = with_words(
        20, ["European Union", "road", "road", "of", "of"], ["Uniunea Europeană", *["Weg"] * 2, *["de"] * 2]
    )
    entries = lexicon([*a, "Road", "EUROPEAN UNION"], [*b, "Weg", "UNIUNEA EUROPEANĂ"], langs=LANGS, top=1)
    listed = [entry[:2] for entry in entries]
    assert (listed[0], listed[-1]) == (("European Union", "Uniunea Europeană"), ("of", "de"))
    assert ("road", "Weg") in listed


def test_folders_and_memories_give_the_dictionary_without_their_untranslated_text(tmp_path, caplog):
    b = [*CORPUS.b[:280], *CORPUS.a[280:]]
    for lang, lines in zip(LANGS, (CORPUS.a, b), strict=True):
        (tmp_path / lang).mkdir()
        for n in range(0, 400, 40):
            (tmp_path / lang / f"{n}.md").write_text("\n\n".join(lines[n : n + 40]))
    rows = [BitextPair("xb", "d", "xa", "d", (0,), (0,), 1, y, x) for x, y in zip(CORPUS.a, b, strict=True)]
    write_tmx(rows, tmp_path / "m.tmx")
    for sources in [tmp_path / "m.tmx"], [tmp_path / "xa", tmp_path / "xb"]:
        caplog.clear()
        entries = lexicon(*sources, langs=LANGS)
        assert accuracy(entries, CORPUS.dictionary) > 0.85
        assert not any(entry.source == entry.target for entry in entries)
        assert "Left out 120 untranslated" in caplog.text


def test_entries_are_spelled_as_in_the_text():
    sinhala = "ශ්\u200dරී"
    entries = lexicon([f"Straße Λόγος {sinhala} 12"], [f"strasse λόγος {sinhala} 12 zu"], langs=LANGS, top=1)
    assert {entry.source for entry in entries} == {"Straße", "Λόγος", sinhala}


@given(*[st.lists(st.text("abcé 語1.", max_size=14), min_size=1, max_size=3)] * 2, st.booleans())
def test_any_small_text_gives_valid_entries(a, b, pretokenized):
    entries = lexicon([*a, "ab"], [*b, "ab zu"], langs=LANGS, pretokenized=pretokenized, min_score=0)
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
