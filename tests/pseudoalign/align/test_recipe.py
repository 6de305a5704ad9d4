import logging

import numpy as np
import pytest
from click.testing import CliRunner

from indexer.reading.text import text_encoding
from pseudoalign import PseudoalignError
from pseudoalign.cli.main import main
from tests.world import aligned, news, true_pairs

KNOWN = true_pairs(range(10))


@pytest.fixture
def small(tmp_path):
    return aligned(tmp_path / "small", news("en", range(30)) + news("ru", range(30)), KNOWN)[0]


def known(workspace):
    return {pair.id_a for pair in workspace.pairs(lang="en") if pair.known}


def test_pairs_last_until_they_are_changed_or_forgotten(small, caplog):
    caplog.set_level(logging.INFO, "pseudoalign")
    model, again = small.info().model, small.align()
    assert (again.model, again.pairs_given, again.remembered) == (model, 10, ["10 known pairs"])
    assert "Remembered from an earlier `align`: 10 known pairs" in caplog.text
    assert small.align(KNOWN[:4]).remembered == []
    assert small.align().pairs_given == 4
    assert CliRunner().invoke(main, ["align", str(small.path), "--forget", "pairs"]).exit_code == 0
    assert (small.align().pairs_given, small.info().remembered) == (0, [])
    with pytest.raises(PseudoalignError, match="cannot be forgotten"):
        small.align(forget="pears")


def test_a_pair_waits_for_its_document(small):
    assert small.align(true_pairs([1, 50])).pairs_unknown == 1
    small.index(news("en", [50]), news("ru", [50]))
    small.align()
    assert known(small) == {"en1", "en50"}


def test_equal_ids_are_looked_for_anew(tmp_path):
    def documents(events):
        return [each | {"id": each["id"][2:]} for each in news("en", events) + news("ru", events)]

    workspace, _ = aligned(tmp_path, documents(range(10)), pairs_by_id=True)
    workspace.index(documents(range(10, 15)))
    assert CliRunner().invoke(main, ["align", str(tmp_path)]).exit_code == 0
    assert workspace.info().fit["known pairs"] == 15


def test_a_method_keeps_its_options_until_one_is_named(small):
    first = small.align(method="lsi", dimensions=4)
    assert small.align()[:3] == first[:3] == (first.model, "lsi", 4)
    assert small.align(dimensions=5)[1:3] == ("lsi", 5)
    assert small.align(method="anchors").method == "anchors"
    assert small.align(forget="method").method == "joint"


def test_a_bitext_outlasts_its_files_and_a_method_that_cannot_use_it(small, tmp_path):
    plain, files = small.info().model, [tmp_path / "corpus.en", tmp_path / "corpus.ru"]
    for file in files:
        file.write_text("".join(f"{each['text']}\n" for each in news(file.suffix[1:], range(100, 120))), "cp1251")
    with text_encoding("cp1251"):
        taught = small.align(bitext=files).model
    for file in files:
        file.unlink()
    assert small.align().model == taught != plain
    assert small.align(method="lsi").remembered == ["10 known pairs"]
    assert small.align(method="joint").model == taught
    assert small.align(forget="bitext").model == plain
    assert not list(small.path.glob("data/bitext-*"))


def test_an_encoder_is_asked_again_until_it_is_forgotten(small, monkeypatch):
    asked = []

    def encode(name, texts, progress=None):
        asked.append(name)
        return np.eye(len(texts), 32, dtype=np.float32)

    monkeypatch.setattr("pseudoalign.encoder.encode", encode)
    small.align(encoder="some/model")
    asked.clear()
    assert ("--encoder some/model" in small.align().remembered, set(asked)) == (True, {"some/model"})
    small.align(forget="encoder")
    assert "encoder" not in small.info().fit


def test_a_failed_run_changes_nothing_that_is_remembered(small):
    with pytest.raises(PseudoalignError, match="needs known pairs"):
        small.align(method="lsi", forget="all")
    assert small.info().remembered == ["10 known pairs"]
