"""What manifold, anchors and lsi promise as spaces."""

import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.documents import fitting
from aligner.documents.paper import seeding
from aligner.documents.paper.anchors import fit_anchors
from aligner.documents.paper.lsi import fit_lsi
from aligner.documents.paper.manifold import fit_manifold
from aligner.documents.paper.options import AnchorOptions, LsiOptions, ManifoldOptions
from aligner.documents.space import Training
from aligner.saving import as_arrays, from_arrays
from pseudoalign_types import PseudoalignError
from tests.aligner.documents.paper.paper_corpus import collection, collections, mrr, parallel_texts, same_rows

TEXTS = parallel_texts(200, "xyz")
TWO = {lang: TEXTS[lang] for lang in "xy"}
LINKS = {("x", "y"): same_rows(0, 40)}
METHODS = {
    "manifold": (fit_manifold, ManifoldOptions()),
    "anchors": (fit_anchors, AnchorOptions()),
    "anchors kept": (fit_anchors, AnchorOptions(anchor_affinities="kept")),
    "lsi": (fit_lsi, LsiOptions(dimensions=12)),  # The texts have 12 topics.
}
every_method = pytest.mark.parametrize("method", METHODS)


def fit(method, texts=TWO, links=LINKS):
    function, options = METHODS[method]
    return function(collections(texts), links, options)


def score(space, a, b, rows):
    """MRR as a multiple of what chance would give."""
    chance = np.mean(1 / np.arange(1, len(TEXTS[a][rows]) + 1))
    return mrr(space.embed(a, collection(TEXTS[a][rows])), space.embed(b, collection(TEXTS[b][rows]))) / chance


@every_method
def test_finds_partners_far_above_chance(method):
    assert score(fit(method), "x", "y", slice(40, None)) > 5


@every_method
def test_places_texts_that_it_has_not_seen(method):
    space = fit(method, {"x": TEXTS["x"][:150], "y": TEXTS["y"][:130]})
    assert score(space, "x", "y", slice(150, None)) > 3


@every_method
def test_a_saved_model_gives_each_text_the_same_vector_alone(method, tmp_path):
    space = fit(method)
    np.savez(tmp_path / "model.npz", allow_pickle=False, **as_arrays(space))
    loaded = from_arrays(type(space), np.load(tmp_path / "model.npz"))
    texts = [TEXTS["x"][0], TEXTS["x"][99], TEXTS["x"][7][:300], "", "unseen words"]
    together = space.embed("x", collection(texts))
    assert loaded.languages == ("x", "y")
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx([1, 1, 1, 0, 0], abs=1e-5)
    np.testing.assert_allclose(
        np.vstack([loaded.embed("x", collection([text])) for text in texts]), together, atol=1e-5
    )
    assert loaded.embed("x", collection([])).shape == (0, together.shape[1])


@every_method
def test_fitting_is_repeatable(method):
    first, second = as_arrays(fit(method)), as_arrays(fit(method))
    assert all(np.array_equal(first[name], second[name]) for name in first)


@every_method
def test_three_languages(method):
    space = fit(method, TEXTS, LINKS | {("x", "z"): same_rows(0, 40)})
    assert score(space, "y", "z", slice(40, None)) > 4


@every_method
def test_two_languages_meet_through_a_third(method):
    space = fit(method, TEXTS, LINKS | {("x", "z"): same_rows(40, 80)})
    assert score(space, "y", "z", slice(80, None)) > 3


def test_too_few_anchors_to_link_the_languages_are_refused():
    with pytest.raises(PseudoalignError, match="do not link all the languages"):
        fit_anchors(collections(TEXTS), LINKS | {("x", "z"): same_rows(40, 80)}, AnchorOptions(max_anchors=1))


@every_method
def test_a_language_without_known_pairs_is_refused(method):
    with pytest.raises(PseudoalignError, match="No known pair links z to x, y"):
        fit(method, TEXTS)
    with pytest.raises(PseudoalignError, match=f"The {method.split()[0]} method needs known pairs"):
        fit(method, TWO, {("x", "y"): same_rows(0, 0)})


tiny_texts = st.lists(st.lists(st.sampled_from("abcde"), max_size=4).map(" ".join), min_size=1, max_size=7)


@every_method
@given(tiny_texts, tiny_texts, st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=5))
def test_tiny_collections_with_copies_blanks_and_many_to_one_pairs(method, xs, ys, pairs):
    texts = {"x": ["a b", *xs, "a c"], "y": ["a", *ys]}
    rows = np.array([(0, 0), *pairs]) % [len(texts["x"]), len(texts["y"])]
    dated = {lang: collection(each, np.arange(len(each)) % 3) for lang, each in texts.items()}
    function, options = METHODS[method]
    try:
        space = function(dated, {("x", "y"): rows}, options)
    except PseudoalignError as error:
        assert "No two documents share a word" in str(error)
        return
    lengths = np.linalg.norm(space.embed("x", collection([*xs, "a a e"], [1] * (len(xs) + 1))), axis=1)
    assert set(lengths.round(4)) <= {0, 1}
    assert not any(length for text, length in zip(xs, lengths, strict=False) if not text)


@pytest.mark.parametrize("changes", [{}, {"seed_into": "affinities"}, {"date_weight": 0.6}, {"date_noise": 1}], ids=str)
@pytest.mark.parametrize("sketch_dimensions", [20, 256])
def test_a_slightly_edited_document_lands_beside_its_node(changes, sketch_dimensions, monkeypatch):
    monkeypatch.setattr(seeding, "_SKETCH_DIMENSIONS", sketch_dimensions)
    days = 1 + np.arange(200) % 10 * 10
    given = {lang: collection(texts, days) for lang, texts in TWO.items()}
    space = fit_manifold(given, LINKS, ManifoldOptions(dimensions=20, **changes))
    edited = space.embed("x", collection([f"{text} extra" for text in TWO["x"]], days))
    cosines = (edited * space.embed("x", given["x"])).sum(axis=1)[40:]
    assert 0.95 < cosines.mean() < 0.99999


def test_dates_help_and_a_document_without_its_date_keeps_its_vector():
    given = {lang: collection(texts, 1 + np.arange(200) % 20) for lang, texts in TWO.items()}
    spaces = [fit_manifold(given, LINKS, ManifoldOptions(date_weight=weight)) for weight in (0, 0.5)]
    without, with_dates = (score(space, "x", "y", slice(40, None)) for space in spaces)
    assert with_dates > 1.2 * without
    assert (spaces[1].embed("x", given["x"]) == spaces[1].embed("x", collection(TWO["x"]))).all()


def test_the_date_weight_is_ignored_where_there_are_no_dates():
    space = fit_manifold(collections(TWO), LINKS, ManifoldOptions(date_weight=1))
    assert (space.node_coordinates == fit("manifold").node_coordinates).all()


def test_a_disconnected_graph_keeps_its_parts_apart_and_aligns_each():
    other = parallel_texts(200, "uv", seed=1)
    texts = {"x": TWO["x"] + other["u"], "y": TWO["y"] + other["v"]}
    links = {("x", "y"): np.vstack([same_rows(0, 40), same_rows(200, 240)])}
    space = fit("manifold", texts, links)
    x, y = (space.embed(lang, collection(texts[lang])) for lang in "xy")
    assert min(mrr(x[40:200], y[40:]), mrr(x[240:], y[240:])) > 0.3
    assert np.abs(x[:200] @ y[200:].T).max() < 0.01


def test_the_saved_model_is_bounded():
    space = fit_manifold(collections(TWO), LINKS, ManifoldOptions(max_documents=120, max_anchors=30))
    assert (len(space.node_coordinates), space.baseline.dimensions) == (2 * 120 - 40, 30)
    assert score(space, "x", "y", slice(40, None)) > 5


@pytest.mark.parametrize("method", ["manifold", "anchors", "lsi"])
def test_a_vector_is_the_space_and_nothing_else(method):
    fitted = fitting.fit(Training(collections(TWO), LINKS), method, asdict(METHODS[method][1]))
    np.testing.assert_allclose(fitted.embedded["x"].vectors, fit(method).embed("x", collection(TWO["x"])), atol=1e-4)
    assert "ids" not in fitted.embedded["x"].profiles.dtype.names


def test_too_many_dimensions_are_refused():
    with pytest.raises(PseudoalignError, match="360 nodes, so --dimensions can be at most 359, not 400"):
        fit_manifold(collections(TWO), LINKS, ManifoldOptions(dimensions=400))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"date_weight": 1.5}, "date_weight must be a number from 0 to 1, not 1.5"),
        ({"date_weight": float("nan")}, "date_weight must be a number from 0 to 1, not nan"),
        ({"neighbors": 2.5}, "neighbors must be a whole number from 1 to 1000, not 2.5"),
        ({"neighbors": None}, "neighbors must be a whole number"),
        ({"dimensions": 0}, "dimensions must be a whole number from 1 to 3840, not 0"),
        ({"max_documents": 1}, "max_documents must be a whole number of at least 2, not 1"),
        ({"seed_into": "both"}, "seed_into must be laplacian or affinities, not 'both'"),
    ],
)
def test_bad_options_are_named(changes, message):
    with pytest.raises(PseudoalignError, match=message):
        ManifoldOptions(**changes)


def test_embedding_a_query_does_not_load_numba(tmp_path):
    np.savez(tmp_path / "model.npz", **as_arrays(fit("manifold")))
    script = """
import sys
import numpy as np
from aligner.documents.paper.manifold_space import ManifoldSpace
from aligner.saving import from_arrays
from tests.aligner.documents.paper.paper_corpus import collection
assert from_arrays(ManifoldSpace, np.load(sys.argv[1])).embed("x", collection(["x1 x2 x3"])).any()
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.npz"], check=True)
