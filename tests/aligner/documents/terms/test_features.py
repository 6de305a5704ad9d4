from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.terms.features import skeletons, subwords


@given(st.lists(st.text("abя日", min_size=1, max_size=7), unique=True, max_size=5))
def test_subwords_are_equal_just_when_their_spellings_are(terms):
    def spelt(term):
        marked = f"<{term}>"
        grams = {marked[at : at + n] for n in (3, 4) for at in range(len(marked) - n + 1)} if len(term) > 2 else set()
        return grams | {("whole", term)}

    found = subwords(terms)
    hashed = [set(found.hashes[found.owners == owner]) for owner in range(len(terms))]
    assert [len(a & b) for a in hashed for b in hashed] == [len(spelt(a) & spelt(b)) for a in terms for b in terms]


def test_a_name_sounds_alike_across_scripts():
    found = skeletons(["budapest", "будапешт", "بودابست", "london"])
    budapest, cyrillic, arabic, london = (set(found.hashes[found.owners == owner]) for owner in range(4))
    assert budapest == cyrillic
    assert budapest & arabic
    assert not budapest & london
