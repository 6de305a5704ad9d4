import datetime
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import pseudoalign
from pseudoalign import Workspace
from pseudoalign.cli.main import main
from pseudoalign.store.folder import Store
from pseudoalign_types import Key, PseudoalignError

SAMPLE = Path(pseudoalign.__file__).parent / "demo" / "sample"


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_index_counts_each_kind_apart(workspace, articles):
    workspace.index(articles("en", range(3)))
    empty = [{"id": "e", "lang": "en", "text": " ?! "}]
    given = articles("en", [0, 0, 3]) + articles("en", [1], "tale") + empty
    result = run("index", workspace.path, "-", input=lines(given))
    assert (result.exit_code, result.stdout) == (0, "")
    assert "2 added, 1 replaced, 1 unchanged. The workspace holds 5 en." in result.stderr
    assert "Skipped 1 copy" in result.stderr
    assert re.search(r"1 document is empty.*line 5", result.stderr)


def test_the_same_input_again_writes_nothing(workspace):
    workspace.index([{"id": "a", "lang": "en", "text": "x", "p": 1, "q": 2}])
    before = contents(workspace.path)
    assert workspace.index([{"q": 2, "p": 1, "id": "a", "lang": "EN", "text": "x"}]).unchanged == 1
    assert contents(workspace.path) == before


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"id": "d5", "lang": "en", "text": "other"}', r"line 1101: the id 'd5' in en .* at \S+in.jsonl, line 6\."),
        ('{"id": "z", "lang": "en"', r"in.jsonl, line 1101"),
        ('{"id": "z", "lang": "en", "text": "x", "date": "2021-02-30"}', r"line 1101.*2021-02-30"),
    ],
)
def test_an_error_late_in_the_input_changes_nothing(tmp_path, workspace, articles, bad, message):
    (file := tmp_path / "in.jsonl").write_text(lines(articles("en", range(1100), "tale")) + bad)
    with pytest.raises(PseudoalignError, match=message):
        workspace.index(file)
    assert not workspace.path.exists()
    workspace.index(articles("en", range(3)))
    before = contents(workspace.path)
    with pytest.raises(PseudoalignError, match=message):
        workspace.index(file)
    assert contents(workspace.path) == before


def test_a_regional_tag_meeting_a_stored_language_stops(workspace, articles):
    workspace.index(articles("en", [1]))
    with pytest.raises(PseudoalignError, match="--rename-lang en-US=en"):
        workspace.index(articles("en_US", [2]))
    workspace.index(articles("en_US", [2]), rename_langs={"en-US": "en"})
    assert [language[:2] for language in workspace.info().languages] == [("en", 2)]


def test_index_needs_one_kind_of_source(workspace):
    assert "Give either files" in run("index", workspace.path).stderr
    assert not workspace.path.exists()


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_a_workspace_inside_the_indexed_folder_is_no_input(tmp_path, name):
    (tmp_path / name).write_text('{"id": "a", "text": "hello"}')
    workspace = Workspace(tmp_path / "ws")
    assert workspace.index(tmp_path, lang="en").added == 1
    assert workspace.index(tmp_path, lang="en")[:3] == (0, 0, 1)


def test_a_folder_of_other_things_is_left_alone(tmp_path, articles):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PseudoalignError, match="not a workspace: it holds other files"):
        Workspace(tmp_path).index(articles("en", [1]))
    with pytest.raises(PseudoalignError, match="not a workspace: it is a file"):
        Workspace(tmp_path / "notes.txt").index(articles("en", [1]))
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("command", [["info"], ["remove", "x"], ["export", "x.parquet"]])
def test_a_mistyped_workspace_is_not_made(workspace, command):
    result = run(command[0], workspace.path, *command[1:])
    assert (result.exit_code, workspace.path.exists()) == (1, False)
    assert "There is no workspace at" in result.stderr


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("pseudoalign.json", lambda p: p.write_text('{"format": 99, "new": 1}'), "has format 99.*Upgrade pseudoalign"),
        ("pseudoalign.json", lambda p: p.write_text("{"), "pseudoalign.json is damaged"),
        ("data/documents-*", lambda p: p.write_bytes(p.read_bytes()[:100]), "documents-.* is damaged or cut short"),
        ("data/documents-*", lambda p: p.write_bytes(b""), "documents-.* is damaged or cut short"),
        ("data/documents-*", Path.unlink, "documents-.* is missing"),
    ],
)
def test_a_newer_or_damaged_workspace_is_refused_and_untouched(workspace, articles, pattern, damage, message):
    workspace.index(articles("en", [1]))
    damage(next(workspace.path.glob(pattern)))
    before = contents(workspace.path)
    with pytest.raises(PseudoalignError, match=message):
        Workspace(workspace.path).index(articles("en", [2]))
    assert contents(workspace.path) == before


@pytest.fixture
def dated(workspace, articles):
    dates = ["2020-01-31", "2020-02-29", "2020-03-01", None]
    workspace.index([s | {"date": date} for s, date in zip(articles("en", range(4)), dates, strict=True)])
    workspace.index(articles("fr", [0, 9], "conte"))
    return workspace


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        (["d1", "d9", "d1"], ["en:d1", "fr:d9"]),
        (["d0", "--lang", "FR"], ["fr:d0"]),
        (["--until", "2020-02"], ["en:d0", "en:d1"]),
        (["--since", "2020-02-29", "--until", "2020"], ["en:d1", "en:d2"]),
        (["--all", "--lang", "fr"], ["fr:d0", "fr:d9"]),
        (["--all"], ["en:d0", "en:d1", "en:d2", "en:d3", "fr:d0", "fr:d9"]),
    ],
)
def test_remove(dated, consistent, arguments, gone):
    before = consistent(dated.path)
    assert f"Removed {len(gone)} document" in run("remove", dated.path, *arguments).stderr
    assert sorted(map(":".join, before.keys() - consistent(dated.path).keys())) == gone


def test_remove_refuses_what_is_unclear(dated):
    before = contents(dated.path)
    for arguments, message in [
        (["d1", "nope"], "no document has the id 'nope'"),
        (["d1", "d0"], "'d0' stands in en and fr. Give --lang"),
        (["--lang", "en"], "Say what to remove"),
        (["d1", "--all"], "Say what to remove"),
        (["d1", "--lang", "de"], "no documents in 'de'. Its languages: en, fr"),
        (["--since", "2021", "--until", "2020"], "is after"),
    ]:
        result = run("remove", dated.path, *arguments)
        assert result.exit_code == 1
        assert message in result.stderr
    assert contents(dated.path) == before


def test_remove_takes_a_file_of_ids_and_an_empty_one_removes_nothing(dated, tmp_path):
    (file := tmp_path / "ids.txt").write_bytes(b"\xef\xbb\xbfd1\r\n\r\nd2\r\n")
    assert "Removed 2 documents" in run("remove", dated.path, "--ids", file).stderr
    file.write_text("")
    assert "Removed 0 documents" in run("remove", dated.path, "--ids", file).stderr


def test_purge_leaves_no_trace_on_disk(workspace, articles, consistent):
    workspace.index(articles("en", range(50)), articles("en", [50], "zqconfidential"))
    workspace.remove(Key("en", "d50"))
    assert any(b"zqconfidential" in data for data in contents(workspace.path).values())
    workspace.remove(purge=True)
    assert not any(b"zqconfidential" in data for data in contents(workspace.path).values())
    assert len(consistent(workspace.path)) == 50


def test_info(dated):
    result = run("info", dated.path, "--format", "tsv")
    assert result.stdout.splitlines()[1].split("\t")[:5] == ["en", "4", "1", "2020-01-31", "2020-03-01"]
    assert "there is no model yet" in result.stderr
    whole = json.loads(run("info", dated.path, "--format", "json").stdout)
    assert (whole["languages"][1]["undated"], whole["model"]) == (2, None)


def test_the_time_of_day_is_stored_and_exported(workspace, tmp_path):
    dates = ["2020-01-02T09:30+02:00", "2020-01-02"]
    workspace.index({"id": n, "lang": "en", "text": "a", "date": date} for n, date in enumerate(dates))
    assert workspace.index(workspace.documents()).unchanged == 2
    workspace.export(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pydict()["date.time"] == ["09:30:00+02:00", None]
    assert workspace.index([{"id": 0, "lang": "en", "text": "a", "date": "2020-01-02T09:31+02:00"}]).replaced == 1


def test_export_gives_each_field_a_column_that_keeps_its_values(workspace, tmp_path):
    first = {"n": 1, "x": 1, "tags": ["a"], "mixed": "1", "vector": "own", "big": 2**60 + 1, "date": "2020-01-02"}
    second = {"n": 2, "x": 0.5, "mixed": {"k": 1}, "big": 0.5, "ok": True}
    workspace.index({"id": n, "lang": "en", "text": "=1+1"} | extra for n, extra in enumerate([first, second]))
    assert workspace.export(tmp_path / "out.parquet") == 2
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == {
        "lang": ["en", "en"],
        "id": ["0", "1"],
        "title": [None, None],
        "text": ["=1+1", "=1+1"],
        "date": [datetime.date(2020, 1, 2), None],
        "n": [1, 2],
        "x": [1.0, 0.5],
        "tags": [["a"], None],
        "mixed": ['"1"', '{"k":1}'],
        "fields.vector": ["own", None],
        "big": [str(2**60 + 1), "0.5"],
        "ok": [None, True],
    }
    with pytest.raises(PseudoalignError, match=r"ends in \.parquet"):
        workspace.export(tmp_path / "out.csv")


@pytest.fixture(scope="module")
def aligned_once(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("aligned"))
    workspace.index(SAMPLE / "en.jsonl", SAMPLE / "ru.jsonl")
    workspace.align()
    return workspace.path


@pytest.fixture
def aligned(aligned_once, workspace):
    shutil.copytree(aligned_once, workspace.path)
    return workspace


def test_a_later_document_gets_the_vector_that_align_gives(aligned, store):
    shelf = store.snapshot().shelves["en"]
    aligned.index(replace(document, id=f"copy-{document.id}") for document in shelf.documents(slice(5)))
    late = store.snapshot().shelves["en"].vectors[-5:]
    assert np.einsum("ij,ij->i", late, shelf.vectors[:5]).min() > 0.95


def test_info_says_when_a_refit_is_due(aligned, articles, caplog):
    aligned.index(articles("en", range(3)))
    assert (aligned.info().refit, aligned.info().languages[0].since_align) == ([], 3)
    aligned.index(articles("en", range(3, 99)), articles("de", [1]))
    assert "The model does not know de" in caplog.text
    assert aligned.info().refit == ["de is not aligned", "50% of the documents in en came after the model"]


def test_export_has_the_vectors_and_indexes_back(aligned, store, articles, tmp_path):
    aligned.index(articles("de", [1]))
    assert run("export", aligned.path, tmp_path / "all.parquet").exit_code == 0
    table = pq.read_table(tmp_path / "all.parquet")
    vectors = table["vector"].to_pylist()
    assert vectors[0] is None
    assert np.array_equal(vectors[1:], np.concatenate([store.snapshot().shelves[x].vectors[:] for x in ("en", "ru")]))
    assert table.schema.metadata[b"pseudoalign.model"].decode() == aligned.info().model
    aligned.export(tmp_path / "plain.parquet", vectors=False)
    assert aligned.index(tmp_path / "plain.parquet").unchanged == len(table)


def test_the_model_alone_is_a_workspace(aligned, store, tmp_path):
    assert run("export", aligned.path, tmp_path / "model", "--model").exit_code == 0
    small = Workspace(tmp_path / "model")
    assert (small.info().model, small.info().languages) == (aligned.info().model, [])
    small.index([next(aligned.documents(lang="en"))])
    assert Store(small.path).snapshot().shelves["en"].vectors[0] @ store.snapshot().shelves["en"].vectors[0] > 0.95
    with pytest.raises(PseudoalignError, match="is a workspace with documents"):
        aligned.export_model(small.path)


def test_reading_starts_no_jvm(aligned):
    script = (
        "import sys; from pathlib import Path; from pseudoalign.store.folder import Store;"
        "print(Store(Path(sys.argv[1])).snapshot().shelves['en'].counts().matrix.shape[0], 'jnius' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, aligned.path], text=True).split() == ["99", "False"]
