import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.terms.features import spellings, subwords
from indexer.counting import count_terms


@given(st.lists(st.text("abя日", min_size=1, max_size=7), unique=True, max_size=5))
def test_subwords_are_equal_just_when_their_spellings_are(terms):
    def spelt(term):
        marked = f"<{term}>"
        grams = {marked[at : at + 4] for at in range(len(marked) - 3)} if len(term) > 2 else set()
        return grams | {("whole", term)}

    found = subwords(terms)
    hashed = [set(found.hashes[found.owners == owner]) for owner in range(len(terms))]
    assert [len(a & b) for a in hashed for b in hashed] == [len(spelt(a) & spelt(b)) for a in terms for b in terms]


@pytest.mark.parametrize(
    ("word", "alike", "other"),
    [
        ("budapest", "будапешт", "london"),
        ("philosophy", "filosofia", "kunst"),
        ("beijing", "北+京", "上+海"),
        ("19481", "1948", "2020"),
    ],
)
def test_spellings_meet_across_languages_and_scripts(word, alike, other):
    found = spellings([word, alike, other])
    first, second, third = (set(found.hashes[found.owners == owner]) for owner in range(3))
    assert len(first & second) > 2
    assert not first & third


@given(st.lists(st.text(min_size=1), max_size=4))
def test_a_terms_spellings_do_not_depend_on_the_others(texts):
    terms = count_terms(texts).terms
    together = spellings(terms)
    for owner, term in enumerate(terms):
        assert sorted(spellings([term]).hashes) == sorted(together.hashes[together.owners == owner])
