"""Each piece of the mathematics against a plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.arrays import unit_rows
from aligner.documents.calibration import confidences
from aligner.documents.cells import Cells, nearest_in_cells
from aligner.documents.features import skeletons, subwords
from aligner.documents.held_out import HeldOut
from aligner.documents.lags import fit_lag_prior, lag_bins, reversed_prior
from aligner.documents.matching import Side, _lengths_left
from aligner.documents.nearest import nearest
from aligner.documents.ridge import RIDGE, Language, Ridge
from aligner.documents.routes import choose_routes
from aligner.documents.shared_terms import KINDS, SIGNATURE, agreement, sketch_errors, sketches
from aligner.documents.stories import join_stories
from indexer.counting import count_terms
from tests.joint.world import news

seeds = st.integers(0, 1000)


@given(seeds, st.integers(0, 2500), st.integers(1, 40), st.sampled_from([None, 0.02, 0.95]), st.sampled_from([1, 300]))
def test_nearest_is_exact_and_breaks_ties_by_row(seed, size, k, share, count):
    rng = np.random.default_rng(seed)
    queries, base = (rng.integers(-9, 10, (rows, 6)).astype(np.float32) for rows in (count, size))
    allowed = None if share is None else rng.random(size) < share
    products = np.where(True if allowed is None else allowed, queries @ base.T, -np.inf)
    rows, scores = nearest(queries, base, k, allowed)
    expected = -np.sort(-products, axis=1)[:, :k]
    assert np.array_equal(scores[np.isfinite(scores)], expected[np.isfinite(expected)])
    assert np.array_equal(np.take_along_axis(products, rows, axis=1), scores)
    in_order = np.argsort(-products, axis=1, kind="stable")[:, :k]
    assert np.array_equal(rows[np.isfinite(scores)], in_order[np.isfinite(expected)])


def test_cells_find_nearly_every_close_partner():
    rng = np.random.default_rng(0)
    base = unit_rows(rng.standard_normal((17_000, 24), np.float32))
    queries = unit_rows(base[:9000] + 0.08 * rng.standard_normal((9000, 24), np.float32))
    assert np.mean(nearest_in_cells(queries, base, 4).rows[:, 0] == np.arange(9000)) > 0.99


def test_cells_keep_probing_until_the_lists_are_nearly_exact():
    rng = np.random.default_rng(0)
    queries, base = (unit_rows(rng.standard_normal((rows, 16), np.float32)) for rows in (200, 5000))
    found, exact = Cells(base).nearest(queries, 125), nearest(queries, base, 125)
    assert np.mean([np.isin(*rows).mean() for rows in zip(exact.rows, found.rows, strict=True)]) > 0.98
    assert (np.diff(found.scores, axis=1) <= 0).all()


@given(seeds)
def test_sketch_errors_restore_the_exact_product(seed):
    rng = np.random.default_rng(seed)
    signatures = np.zeros(6, SIGNATURE)
    signatures["ids"] = rng.integers(2000, size=signatures["ids"].shape) * 31
    signatures["weights"] = rng.standard_normal(signatures["weights"].shape) / 10
    dense = np.stack([np.bincount(each["ids"], each["weights"], 1 << 16) for each in signatures])
    errors = sketch_errors(signatures, np.tile(signatures, (6, 1)))
    np.testing.assert_allclose(sketches(signatures) @ sketches(signatures).T + errors, dense @ dense.T, atol=1e-4)


def test_zeroing_a_documents_own_coefficient_is_leaving_it_out():
    language, rows = Language(count_terms(d["text"] for d in news("en", range(30)))), np.arange(30)
    zeroed = Ridge.of(language, rows).coefficients(language.features(rows[:1]))[:, 1:]
    features = language.features(rows).toarray()
    features -= np.outer(features @ language.mean, language.mean)
    refitted = np.linalg.solve(features[1:] @ features[1:].T + RIDGE * np.eye(29), features[1:] @ features[0])
    np.testing.assert_allclose(unit_rows(zeroed)[0], refitted / np.linalg.norm(refitted), atol=1e-4)


def test_many_documents_get_the_same_held_out_vectors_as_few():
    language, rows = Language(count_terms(d["text"] for d in news("en", range(60)))), np.arange(60)
    stories = join_stories({("en", "ru"): np.column_stack([rows[::2]] * 2)}, {})
    ridge = Ridge.of(language, stories.rows["en"])
    few, many = (HeldOut(language, stories, "en", ridge, count).vectors(rows) for count in (60, 10**6))
    np.testing.assert_allclose(few, many, atol=1e-4)
    assert not few[::2].diagonal().any()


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


@pytest.mark.parametrize("lag", [0, -3, 40])
def test_the_date_prior_peaks_at_the_true_lag_both_ways(lag):
    days = np.random.default_rng(0).integers(1000, 3000, 500)
    prior = fit_lag_prior(days, days + lag, np.column_stack([np.arange(500)] * 2))
    assert prior[lag_bins(days, days + lag)].min() == prior.max() > 2
    assert reversed_prior(prior)[lag_bins(days + lag, days)].min() == prior.max()
    assert not prior[lag_bins(days * 0, days)].any()


@pytest.mark.parametrize("true_share", [0.1, 0.5, 0.9])
def test_confidences_are_probabilities(true_share):
    rng = np.random.default_rng(0)
    true = rng.random(4000) < true_share
    matches, decoys = rng.standard_normal((4000, 7)) + 1.2 * true[:, None], rng.standard_normal((4000, 7))
    found = confidences(matches, decoys, np.ones(4000))
    assert found.mean() == pytest.approx(true_share, abs=0.03)
    assert true[found >= 0.9].mean() >= 0.9
    assert true[found < 0.5].mean() == pytest.approx(found[found < 0.5].mean(), abs=0.1)


def test_stories_keep_known_pairs_first_and_one_telling_in_a_language():
    known = {("en", "ru"): np.array([[0, 5]])}
    mined = {("en", "ru"): np.array([[0, 6], [1, 7], [2, 8]]), ("el", "ru"): np.array([[9, 5]])}
    links = join_stories(known, mined, 2).links()
    assert {langs: rows.tolist() for langs, rows in links.items()} == {
        ("el", "en"): [[9, 0]],
        ("el", "ru"): [[9, 5]],
        ("en", "ru"): [[0, 5], [1, 7]],
    }


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=30))
def test_routes_reach_every_language_and_grow_linearly(sizes):
    langs = {f"l{number}": size for number, size in enumerate(sizes)}
    routes = choose_routes(langs, {})
    assert {lang for route in routes for lang in route} == set(langs)
    assert len(routes) == len(set(map(frozenset, routes))) == 2 * len(langs) - 3


@given(seeds)
def test_agreement_is_what_two_signatures_share_less_what_only_one_has(seed):
    rng, slots = np.random.default_rng(seed), KINDS["concepts"].slots
    a, b = signatures = np.zeros((2, 3), SIGNATURE)
    signatures["ids"] = rng.integers(200, size=signatures["ids"].shape)
    signatures["weights"] = rng.standard_normal(signatures["weights"].shape) / 10
    for of_a, of_b, found in zip(a, b, agreement(a, b, "concepts"), strict=True):
        dense = [np.bincount(each["ids"][slots], each["weights"][slots], 200) for each in (of_a, of_b)]
        squares = sum(np.square(each["weights"][slots], dtype=float).sum() for each in (of_a, of_b)) / 2
        assert found == pytest.approx((dense[0] @ dense[1] - squares / 2) / (squares + 0.02), abs=1e-4)


@given(seeds)
def test_rivals_are_compared_without_either_ones_own_story(seed):
    rng, rows = np.random.default_rng(seed), np.arange(6)
    sides = []
    for own_columns in (rows, rng.permutation(6)):
        vectors = rng.uniform(0.5, 1, (6, 12)).astype(np.float32)
        vectors[rows, own_columns] = 0
        sides.append(Side(unit_rows(vectors), None, rows, own_columns))
    a, b = sides
    lengths = _lengths_left(a, rows[:, None], b, rows) * _lengths_left(b, rows, a, rows[:, None])
    for (i, j), cosine in np.ndenumerate(a.vectors @ b.vectors.T / lengths):
        both = unit_rows(np.delete([a.vectors[i], b.vectors[j]], [a.own_columns[i], b.own_columns[j]], axis=1))
        assert cosine == pytest.approx(both[0] @ both[1], abs=1e-5)
