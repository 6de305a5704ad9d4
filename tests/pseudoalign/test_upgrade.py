"""Workspaces that release 0.1.0 wrote, from the demo's model-written sample, must open for ever.

format_1.tar.xz holds `workspace` (known pairs, marks, own fields, and removed, replaced and late documents), what it
held in `contents.json`, and the index that it published in `published.json`. Beside it are `manifold`, `unaligned` and
an exported `model`. Never write the archive again.
"""

import json
import logging
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pytest

from es_plugin_client.connection import path
from es_plugin_client.fields import line
from pseudoalign import PseudoalignError, Workspace
from pseudoalign.embedding import Embedder
from pseudoalign.store.commit import FORMAT
from pseudoalign.store.folder import Store
from tests.pseudoalign.store.disk import before_each_disk_step


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def read(file):
    return json.loads(file.read_bytes())


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def assert_whole(folder, contents):
    workspace = Workspace(folder)
    documents = [asdict(each) | {"date": each.date and str(each.date)} for each in workspace.documents()]
    assert documents == [each | {"time": None} for each in contents["documents"]]
    assert [[*a, *b, right] for (a, b), right in Store(folder).snapshot().marks.items()] == contents["marks"]
    assert sorted(list(pair[:4]) for pair in workspace.pairs() if pair.known) == sorted(contents["known"])


def test_all_that_the_user_gave_comes_through(old, consistent, caplog):
    contents, workspace = read(old / "contents.json"), Workspace(old / "workspace")
    assert_whole(workspace.path, contents)
    assert f"from format 1 to {FORMAT}" in caplog.text
    assert "Kept 61 documents, 3 marks and 10 known pairs" in caplog.text
    assert len(consistent(workspace.path)) == 61
    found = [list(pair[:4]) for pair in workspace.pairs(lang="en", to="ru") if not pair.known]
    assert sum(pair in contents["gold"] for pair in found) >= 14
    assert [hit.id for hit in workspace.search("insulin", lang="en", filter={"desk.city": "Selda"})] == ["odd é:1"]

    caplog.clear()
    commit = Store(workspace.path).snapshot().commit
    assert {file.name for file in (workspace.path / "data").iterdir()} == {*commit.packs(), commit.lucene}
    assert Workspace(workspace.path).info().model == commit.model
    assert "Upgrad" not in caplog.text


def test_the_method_and_its_options_stay(old):
    workspace = Workspace(old / "manifold")
    assert workspace.info().fit == {"method": "manifold", "dimensions": 5, "known pairs": 6}
    assert Embedder(Store(workspace.path).snapshot().model).model.embedding.space.options.neighbors == 4


def test_the_next_align_remembers_them_and_the_known_pairs(old):
    workspace = Workspace(old / "manifold")
    model = workspace.info().model
    assert workspace.align()[:2] == (model, "manifold")
    assert Workspace(old / "workspace").info().remembered == ["10 known pairs"]


def test_a_writing_command_upgrades_too_and_fits_no_model_unasked(old):
    workspace = Workspace(old / "unaligned")
    assert workspace.index([{"id": "new", "lang": "en", "text": "New"}]).added == 1
    assert (len(list(workspace.documents())), workspace.info().model) == (5, None)


def test_damaged_text_is_named_and_nothing_is_upgraded(old):
    file = next(file for file in old.glob("unaligned/data/documents-*") if b" the " in file.read_bytes())
    file.write_bytes(file.read_bytes().replace(b" the ", b" \xffhe "))
    with pytest.raises(PseudoalignError, match=f"{file.name} is damaged"):
        Workspace(old / "unaligned").info()
    assert read(old / "unaligned/pseudoalign.json")["format"] == 1


def test_an_exported_model_is_left_for_its_workers(old):
    before = files(old / "model")
    with pytest.raises(PseudoalignError, match="export WS DIR --model` again"):
        Workspace(old / "model").info()
    assert files(old / "model") == before


def test_the_documents_open_even_if_the_model_cannot_be_fitted(old, monkeypatch, caplog):
    def fail(*arguments, **options):
        raise PseudoalignError("no encoder here")

    monkeypatch.setattr("pseudoalign.upgrade.align", fail)
    info = Workspace(old / "workspace").info()
    assert (sum(language.documents for language in info.languages), info.model, info.marks) == (61, None, 3)
    assert "no encoder here" in caplog.text


def test_at_every_step_on_disk_it_is_the_old_workspace_or_the_new(old, monkeypatch, caplog):
    caplog.set_level(logging.ERROR)
    folder, states, copying = old / "workspace", [], []
    before = files(folder)

    def check():
        if copying:
            return
        if read(folder / "pseudoalign.json")["format"] == 1:
            assert {file: file.read_bytes() for file in before} == before
        copying.append(True)
        states.append(shutil.copytree(folder, old / f"state-{len(states)}"))
        copying.clear()

    with monkeypatch.context() as patch:
        before_each_disk_step(patch, check)
        Workspace(folder).info()
    switch = [read(state / "pseudoalign.json")["format"] for state in states].index(FORMAT)
    for state in (states[switch // 2], states[switch - 1], states[switch]):
        assert_whole(state, read(old / "contents.json"))


def test_two_readers_upgrade_once(old, caplog):
    with ThreadPoolExecutor(2) as pool:
        models = set(pool.map(lambda _: Workspace(old / "workspace").info().model, range(2)))
    assert (len(models), caplog.text.count("Upgrading")) == (1, 1)


def test_a_published_index_keeps_serving_until_the_next_publish(old, node, url, name):
    published, index = read(old / "published.json"), f"{name}-pseudoalign-0"
    published["mappings"]["_meta"]["pseudoalign"] |= {"alias": name, "index": index}
    node.request("PUT", path(index), {"mappings": published["mappings"], "aliases": {name: {"is_write_index": True}}})
    lines = (line({"index": {"_id": id}}) + line(source) for id, source in published["documents"].items())
    node.request("POST", path(index, "_bulk"), b"".join(lines), refresh="true")

    workspace, contents = Workspace(old / "workspace"), read(old / "contents.json")
    titles = {each["id"]: each["title"] for each in contents["documents"] if each["lang"] == "en"}
    queries = {b: titles[a] for _, a, _, b in contents["known"] + contents["found"]}

    def right():
        hits = workspace.search(queries=queries, lang="en", to="ru", k=1, es=url, index=name)
        return sum(hit.id == hit.query for hit in hits) / len(queries)

    assert right() > 0.8
    assert workspace.publish(es=url, index=name).switched
    assert right() > 0.8
