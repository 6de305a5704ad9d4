from hypothesis import given
from hypothesis import strategies as st

from pseudoalign.elastic.paths import names, values_at, without

KEYS = st.sampled_from(["a", "b", "a.b", "ab"])
VALUES = st.recursive(st.integers(0, 9), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner))


def test_objects_arrays_and_dotted_keys_are_one_thing():
    source = {"a": [{"b": "1", "c": 0}, {"b": ["2", "3"]}, "stray"], "a.b": "4", "ab": "no"}
    assert values_at(source, "a.b") == ["1", "2", "3", "4"]
    assert without(source, "a.b") == {"a": [{"c": 0}, "stray"], "ab": "no"}


@given(st.dictionaries(KEYS, VALUES), KEYS)
def test_taking_a_field_out_leaves_every_other_value(source, name):
    rest = without(source, name)
    assert values_at(rest, name) == []
    for other in names(source):
        assert values_at(source, other)
        if not f"{other}.".startswith(f"{name}.") and not name.startswith(f"{other}."):
            assert other in names(rest)
