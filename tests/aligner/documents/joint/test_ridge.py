import numpy as np

from aligner.arrays import unit_rows
from aligner.documents.joint.held_out import HeldOut, capped
from aligner.documents.joint.ridge import RIDGE, Ridge, TfidfFeatures
from indexer.counting import count_terms
from tests.world import news


def test_zeroing_a_documents_own_coefficient_is_leaving_it_out():
    language, rows = TfidfFeatures(count_terms(d["text"] for d in news("en", range(30)))), np.arange(30)
    zeroed = Ridge.of(language, rows).coefficients(language.features(rows[:1]))[:, 1:]
    features = language.features(rows).toarray()
    features -= np.outer(features @ language.mean, language.mean)
    refitted = np.linalg.solve(features[1:] @ features[1:].T + RIDGE * np.eye(29), features[1:] @ features[0])
    np.testing.assert_allclose(unit_rows(zeroed)[0], refitted / np.linalg.norm(refitted), atol=1e-4)


def test_many_documents_get_the_same_held_out_vectors_as_few():
    features, rows = TfidfFeatures(count_terms(d["text"] for d in news("en", range(60)))), np.arange(60)
    few, many = (HeldOut(features, rows[::2], count).vectors(rows) for count in (60, 10**6))
    np.testing.assert_allclose(few, many, atol=1e-4)
    assert not few[::2].diagonal().any()
    np.testing.assert_allclose(capped(Ridge.of(features, rows[::2]).held_out()), few[::2], atol=1e-4)
