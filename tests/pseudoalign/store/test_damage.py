"""Whichever file is damaged, it is named, nothing is built on it, and what can be made again is."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign import PseudoalignError, Workspace
from pseudoalign.cli.main import main
from pseudoalign.store.folder import Store
from tests.world import aligned, news, true_pairs

DERIVED = ["vectors-*", "model-*", "pairs-*", "known-*", "topics-*", "lucene-*/segments_*", "lucene-*/*.cfs"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    documents = news("en", range(20)) + news("ru", range(20))
    return aligned(tmp_path_factory.mktemp("whole"), documents, true_pairs(range(8)))[0]


@pytest.fixture
def workspace(whole, tmp_path):
    return Workspace(shutil.copytree(whole.path, tmp_path / "ws"))


@pytest.fixture
def large(monkeypatch):
    """Every file counts as too large to verify on opening."""
    monkeypatch.setattr("pseudoalign.store.damage.SMALL", 0)


def flip(file, place=0.5):
    content = bytearray(file.read_bytes())
    content[int(place * (len(content) - 1))] ^= 0x10
    file.write_bytes(content)


def cut(file):
    file.write_bytes(file.read_bytes()[:-9])


def first(workspace, pattern):
    return min(workspace.path.glob(f"data/{pattern}"))


@given(st.data(), st.floats(0, 1))
def test_any_changed_byte_is_found(whole, data, place):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(whole.path, Path(folder, "ws")))
        file = data.draw(st.sampled_from(sorted(f.relative_to(copy) for f in copy.glob("data/**/*") if f.is_file())))
        flip(copy / file, place)
        with pytest.raises(PseudoalignError, match=re.escape(f"{copy / file} is damaged")):
            Workspace(copy).info(verify=True)


@pytest.mark.parametrize("change", [('"fitted_serial": 40', '"fitted_serial": 30'), ('"format": 2', '"format": 1')])
def test_a_changed_commit_is_found(workspace, change):
    commit = workspace.path / "pseudoalign.json"
    commit.write_text(commit.read_text().replace(*change))
    with pytest.raises(PseudoalignError, match=r"pseudoalign\.json is damaged"):
        workspace.info()


@pytest.mark.parametrize(("pattern", "harm"), list(zip(DERIVED, [flip, Path.unlink, cut] * 3, strict=False)))
def test_repair_restores_what_follows_from_the_documents(whole, workspace, consistent, pattern, harm):
    harm(file := first(workspace, pattern))
    result = CliRunner().invoke(main, ["info", str(workspace.path), "--verify"], catch_exceptions=False)
    assert (result.exit_code, file.name in result.stderr, "pseudoalign repair" in result.stderr) == (1, True, True)
    assert [damage.file for damage in workspace.repair()] == [file]
    assert workspace.info(verify=True).model == whole.info().model
    assert (workspace.pairs(), len(consistent(workspace.path))) == (whole.pairs(), 40)
    assert workspace.repair() == []


def test_lost_documents_are_not_papered_over(workspace):
    flip(first(workspace, "documents-*"))
    before = (workspace.path / "pseudoalign.json").read_bytes()
    with pytest.raises(PseudoalignError, match="Restore the workspace from a copy"):
        workspace.repair()
    assert (workspace.path / "pseudoalign.json").read_bytes() == before


def test_lost_known_pairs_are_reported(workspace, caplog):
    flip(first(workspace, "given-*"))
    workspace.repair()
    assert "Lost the known pairs" in caplog.text
    assert workspace.info(verify=True).remembered == []


@pytest.mark.parametrize("harm", [Path.unlink, cut, flip])
@pytest.mark.parametrize("pattern", DERIVED[-2:])
def test_no_index_is_built_on_a_damaged_lucene(workspace, pattern, harm):
    harm(file := first(workspace, pattern))
    with pytest.raises(PseudoalignError, match=f"{file.name} is (missing|damaged)"):
        workspace.index(news("en", [99]))
    assert len(list(workspace.documents())) == 40


@pytest.mark.parametrize(
    "command",
    [
        lambda workspace: workspace.align(),
        lambda workspace: workspace.pairs(),
        lambda workspace: workspace.export(workspace.path.with_suffix(".parquet")),
        lambda workspace: workspace.publish(index="news"),
        lambda workspace: workspace.index(news("en", range(20, 40)), news("ru", range(20, 40))),
        lambda workspace: workspace.server(),
    ],
    ids=["align", "pairs", "export", "publish", "merge", "serve"],
)
def test_what_reads_a_large_file_whole_verifies_it(workspace, large, command):
    flip(file := first(workspace, "vectors-*"), 0.1)
    assert workspace.info().model
    with pytest.raises(PseudoalignError, match=f"{file.name} is damaged"):
        command(workspace)


def test_a_search_that_trips_over_damage_names_it(workspace, large):
    file = workspace.path / "data" / Store(workspace.path).snapshot().commit.segments["ru"][0].documents
    file.write_bytes(file.read_bytes().replace(b"ru1", b"\xffu1"))
    with pytest.raises(PseudoalignError, match=f"{file.name} is damaged"):
        workspace.search(like="en1", lang="en")
