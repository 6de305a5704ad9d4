from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.phrase_based import phrase_extraction

from aligner.words import phrases as extraction
from pseudoalign.word_pairs.phrase_table import fragments, phrases
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.word_pairs.invented import invented

LANGS = ("xa", "xb")


@st.composite
def linked_pairs(draw):
    a, b = (draw(st.lists(st.sampled_from(letters), min_size=1, max_size=7)) for letters in ("abc", "xyz"))
    links = draw(st.sets(st.tuples(st.integers(0, len(a) - 1), st.integers(0, len(b) - 1)), max_size=6))
    return " ".join(a), " ".join(b), sorted(links)


def table(a, b, links, **options):
    return list(phrases(a, b, langs=LANGS, pretokenized=True, links=links, **options))


@given(st.lists(linked_pairs(), min_size=1, max_size=4), st.integers(1, 8))
def test_pairs_and_counts_equal_nltks(pairs, longest):
    expected = Counter(
        (source, target)
        for pair in pairs
        for _, _, source, target in phrase_extraction(*pair)
        if max(len(source.split()), len(target.split())) <= longest
    )
    a, b, links = zip(*pairs, strict=True)
    rows = table(a, b, [" ".join(f"{i}-{j}" for i, j in line) for line in links], max_length=longest)
    assert sorted((row[:2], row.count_pair) for row in rows) == sorted(expected.items())
    for row in rows:
        assert row.p_target == row.count_pair / sum(n for pair, n in expected.items() if pair[0] == row.source)
        assert row.p_source == row.count_pair / sum(n for pair, n in expected.items() if pair[1] == row.target)


def test_lexical_weights_average_over_partners_and_use_null():
    rows = table(["a b c", "a d"], ["x y", "z w"], ["0-0 1-0 1-1", "0-0"])
    row = next(row for row in rows if row[:2] == ("a b c", "x y"))
    # w(a|x) = w(b|x) = 1/2, w(b|y) = 1, w(c|NULL) = 1/2; w(x|a) = w(x|b) = w(y|b) = 1/2.
    assert row.lexical_source == pytest.approx(1 / 2 * (1 / 2 + 1) / 2 * 1 / 2)
    assert row.lexical_target == pytest.approx(1 / 2 * 1 / 2)
    assert row.links == "0-0 1-0 1-1"


def test_the_table_is_the_same_in_small_batches_and_sorted_as_moses_wants(monkeypatch):
    corpus = invented(60)
    a = [line.replace("a", "|").replace("b", "[").replace("c", " ") for line in corpus.a]
    whole = list(phrases(a, corpus.b, langs=LANGS, pretokenized=True).moses())
    monkeypatch.setattr(extraction, "_BATCH_TOKENS", 10)
    assert list(phrases(a, corpus.b, langs=LANGS, pretokenized=True).moses()) == whole
    assert whole == sorted(whole, key=str.encode) and len(whole) > 500


def test_command_writes_a_moses_table_with_its_escapes(run, tmp_path):
    (tmp_path / "links").write_text("0-0\n0-0\n0-0\n")
    options = "--pretokenized", "--links", tmp_path / "links", "--min-count", "2"
    result = run("phrases", ["|||", "|||", "|||"], ["[X]", "[X]", "y"], *options)
    assert result.stdout == "&#124;&#124;&#124; ||| &#91;X&#93; ||| 1 1 0.666667 0.666667 ||| 0-0 ||| 2 3 2\n"
    assert run("phrases", ["Paris"], ["Paris"], "--format", "tsv").stdout.splitlines()[1].startswith("paris\tparis\t1")


@pytest.mark.parametrize(
    ("links", "options", "message"),
    [
        (["0-0", "0-0"], {}, "links has 2 lines and the texts have 1"),
        (["1-2"], {}, "line 1: the link 1-2 lies outside sentences of 2 and 2 tokens"),
        (["0?1"], {}, r"line 1: '0\?1' is not a link"),
        (["0-0"], {"max_length": 0}, "max_length must be from 1 to 20, not 0"),
        (["0-0"], {"symmetrize": "union"}, "no use for --model or --symmetrize"),
    ],
)
def test_bad_links_and_options(links, options, message):
    with pytest.raises(PseudoalignError, match=message):
        table(["a b"], ["x y"], links, **options)


@pytest.mark.parametrize("lines", [[], [""], ["..."]])
def test_no_words_give_no_phrases(lines):
    assert list(phrases(lines, lines, langs=LANGS)) == fragments(lines, lines, langs=LANGS) == []


def test_fragments_keep_to_the_translated_half():
    shared, rest = invented(300), invented(600, seed=1)
    a = [f"{both} {alone}" for both, alone in zip(shared.a, rest.a, strict=False)]
    b = [f"{alone} {both}" for both, alone in zip(shared.b, rest.b[300:], strict=False)]
    found = fragments(a + rest.a, b + rest.b, langs=LANGS)
    found = [fragment for fragment in found if fragment.line < 300]
    right = [f for f in found if f.text_a in shared.a[f.line] and f.text_b in shared.b[f.line]]
    assert len(right) > 0.85 * len(found)
    assert sum(len(f.text_a) for f in right) > 0.7 * sum(map(len, shared.a))
    assert all(" ".join(b[f.line].split()[f.start_b : f.end_b]) == f.text_b for f in found)


def test_fragments_take_no_option_of_the_table(run):
    assert "--min-count is for a phrase table" in run("phrases", ["a"], ["b"], "--fragments", "--min-count", "2").stderr
