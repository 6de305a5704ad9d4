import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.tokens import index_terms, tokenize
from pseudoalign_types import PAIR_MARK


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Straße, ΟΔΟΣ! İzmir", ["strasse", "οδοσ", "izmir"]),
        ("ＡＢＣ ١٢٣ 3,5 10th x86", ["abc", "123", "3.5", "10", "th", "x86"]),
        ("ශ්\u200dරී ලංකාව", ["ශ්රී", "ලංකාව"]),
        ("தமிழ் நாடு", ["தமிழ்", "நாடு"]),
        ("می\u200cخواهم كِتَاب", ["میخواهم", "كتاب"]),
        ("東京Tower", ["東", "京", "tower"]),
        ("ที่ไทย", ["ที่", "ไ", "ท", "ย"]),
        ("རྫོང་ཁ།", ["རྫོང", "ཁ"]),
        ("… — 😀", []),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


def test_only_adjacent_characters_form_pairs():
    assert [term for term in index_terms("東京都、大阪 a b") if PAIR_MARK in term] == ["東+京", "京+都", "大+阪"]


@given(st.text())
def test_the_normal_form_of_the_input_does_not_matter(text):
    assert index_terms(unicodedata.normalize("NFD", text)) == index_terms(unicodedata.normalize("NFC", text))


@given(st.text(), st.integers(1, 300))
def test_every_term_passes_whole_through_lucene(text, times):
    assert all(term.split() == [term] and len(term.encode("utf-16-le")) < 2 * 255 for term in index_terms(text * times))
