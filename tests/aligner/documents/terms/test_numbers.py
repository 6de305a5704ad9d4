import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.terms.numbers import number_agreement, numbers_in
from indexer.counting import count_terms


def agreement(a, b):
    return number_agreement(*numbers_in(count_terms([a, b]))).item()


@pytest.mark.parametrize(
    ("a", "b", "sign"),
    [
        ("1,500 people on 07 May", "1500 человек, 7 мая", 1),
        ("12 dead", "12 dead, 40 hurt, in 2020", 1),
        ("12 dead", "twelve dead", 0),
        ("high 31, low 12, wind 40", "high 31, low 9, wind 25", -1),
    ],
)
def test_numbers_count_for_or_against_only_where_both_have_some(a, b, sign):
    assert (agreement(a, b) > 0) - (agreement(a, b) < 0) == sign


@given(*[st.lists(st.integers(0, 40), max_size=30).map(str)] * 2)
def test_a_texts_numbers_do_not_depend_on_the_others(a, b):
    assert numbers_in(count_terms([b, a]))[1].tolist() == numbers_in(count_terms([a]))[0].tolist()
    assert -1 <= agreement(a, b) <= 1
