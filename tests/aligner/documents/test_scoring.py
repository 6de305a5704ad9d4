from dataclasses import replace

import numpy as np
import pytest

from aligner.documents import embedding, fitting
from aligner.documents.hubness import Hubness
from aligner.documents.profiles import compose, describe
from aligner.documents.scoring import document_scores
from aligner.documents.space import Collection, Training
from indexer.counting import count_terms
from tests.world import news


def collection(lang, events):
    texts = [f"{d['title']} {d['text']}" for d in news(lang, events)]
    return Collection(count_terms(texts), 1000 + np.array(events) % 50)


@pytest.fixture(scope="module")
def training():
    collections = {"en": collection("en", range(100)), "ru": collection("ru", range(120))}
    return Training(collections, {("en", "ru"): np.column_stack([np.arange(60)] * 2)})


@pytest.fixture(scope="module")
def fitted(training):
    return fitting.fit(training)


def test_a_document_near_everything_is_a_hub():
    def embedded(vectors):
        return compose([np.array(vectors, np.float32)], describe(count_terms(map(str, range(len(vectors)))), None, 2))

    own = embedded([[1, 0, 0, 0], [0, 0, 0, 1], [0.6, 0.6, 0.5, 0]])
    Hubness.fit({"a": own, "b": embedded(np.eye(4)[:3])}, 0).fill_in("a", own, 0)
    within, across = own.profiles["hubness"].T
    assert not within.any()
    assert across[1] < 0 < across[2]


def test_of_two_equal_candidates_the_hub_ranks_lower(fitted):
    own, found = fitted.embedded["en"].profiles[:1], fitted.embedded["ru"].profiles[[[0, 0]]]
    found["hubness"] = [[0.9, 0], [0.1, 0.9]]
    days = np.zeros((1, 2), int)
    [[hub, other]] = document_scores(fitted.model, ("en", "ru"), (own, days[:, 0]), (found, days), np.full((1, 2), 0.5))
    assert other > hub


def test_dates_count_less_where_scores_lie_close_together(training, fitted):
    model = fitting.fit(training, "anchors").model
    assert 0 < model.dates.scale < fitted.model.dates.scale == 1

    def gain(scale):
        scaled = replace(fitted.model, dates=replace(fitted.model.dates, scale=scale))
        own, found = fitted.embedded["en"].profiles[:1], fitted.embedded["ru"].profiles[[[0, 0]]]
        days = np.array([[1000, 1030]])
        return -np.diff(
            document_scores(scaled, ("en", "ru"), (own, days[:, 0]), (found, days), np.zeros((1, 2)))
        ).item()

    assert gain(1) == pytest.approx(4 * gain(0.25), rel=1e-3)
    assert gain(1) > 0


def test_embedding_in_blocks_changes_nothing(training, fitted, monkeypatch):
    monkeypatch.setattr(embedding, "_BLOCK", 16)
    blocks = fitted.model.embed("ru", training.collections["ru"])
    np.testing.assert_allclose(blocks.vectors, fitted.embedded["ru"].vectors, atol=1e-3)
    np.testing.assert_allclose(blocks.profiles["hubness"], fitted.embedded["ru"].profiles["hubness"], atol=1e-3)
