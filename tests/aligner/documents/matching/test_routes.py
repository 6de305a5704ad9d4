from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.matching.routes import choose_routes


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=30))
def test_routes_reach_every_language_and_grow_linearly(sizes):
    langs = {f"l{number}": size for number, size in enumerate(sizes)}
    routes = choose_routes(langs, {})
    assert {lang for route in routes for lang in route} == set(langs)
    assert len(routes) == len(set(map(frozenset, routes))) == 2 * len(langs) - 3
