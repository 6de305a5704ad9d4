import numpy as np

from aligner.documents.joint import held_out
from aligner.documents.joint.held_out import HeldOut, Kernel, capped
from aligner.documents.joint.ridge import RIDGE, Ridge, TfidfFeatures
from indexer.counting import count_terms
from tests.world import news


def test_zeroing_a_documents_own_coefficient_is_leaving_it_out():
    language, rows = TfidfFeatures(count_terms(d["text"] for d in news("en", range(30)))), np.arange(30)
    zeroed = HeldOut(Kernel(language), rows).vectors(rows[:1])[:, 1:]
    features = language.features(rows).toarray()
    features -= np.outer(features @ language.mean, language.mean)
    refitted = np.linalg.solve(features[1:] @ features[1:].T + RIDGE * np.eye(29), features[1:] @ features[0])
    np.testing.assert_allclose(zeroed, capped(refitted[None]), atol=1e-4)


def test_many_documents_get_the_same_held_out_vectors_as_few(monkeypatch):
    features, rows = TfidfFeatures(count_terms(d["text"] for d in news("en", range(60)))), np.arange(60)
    few = HeldOut(Kernel(features), rows[::2]).vectors(rows)
    monkeypatch.setattr(held_out, "_MANY", 60)
    many = HeldOut(Kernel(features), rows[::2]).vectors(rows)
    np.testing.assert_allclose(few, many, atol=1e-4)
    assert not few[::2].diagonal().any()
    np.testing.assert_allclose(capped(Ridge.of(features, rows[::2]).held_out()), few[::2], atol=1e-4)


def test_a_kernel_gives_the_same_whatever_it_has_kept_or_dropped(monkeypatch):
    monkeypatch.setattr(held_out, "_KEPT_PRODUCTS", 25 * 60)
    features, rng = TfidfFeatures(count_terms(d["text"] for d in news("en", range(60)))), np.random.default_rng(0)
    kernel, whole = Kernel(features), Kernel(features).of(np.arange(60))
    for size in rng.integers(1, 25, 20):
        rows = rng.choice(60, size, replace=False)
        np.testing.assert_allclose(kernel.of(rows), whole[rows], atol=1e-6)
        assert len(kernel._rows) <= 25
