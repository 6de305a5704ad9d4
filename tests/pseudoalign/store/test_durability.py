"""Whatever stops a writing command, the workspace opens in the state before it or the state after it."""

import errno
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import pseudoalign
from pseudoalign import Workspace
from pseudoalign.cli.main import main
from pseudoalign.embedding import Embedder
from pseudoalign.store.folder import Store
from pseudoalign_types import PseudoalignError
from tests.pseudoalign.store.disk import before_each_disk_step

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

SAMPLE = Path(pseudoalign.__file__).parent / "demo" / "sample"
KILLS = int(os.environ.get("PSEUDOALIGN_KILLS", 1))
COMMANDS = ["index", "remove", "align"]


class Scene:
    """A small aligned workspace, and a command of each kind that changes it."""

    def __init__(self, folder, consistent):
        self._consistent = consistent
        self.template = folder / "template"
        articles = {
            lang: [json.loads(line) for line in (SAMPLE / f"{lang}.jsonl").read_bytes().splitlines()[:24]]
            for lang in ("en", "ru")
        }
        workspace = Workspace(self.template)
        workspace.index(articles["en"][:12], articles["ru"][:12])
        workspace.align()
        workspace.index(articles["en"][12:16])
        more = [articles["en"][0] | {"text": "rewritten"}, *articles["en"][16:], *articles["ru"][12:]]
        (folder / "more.jsonl").write_text("\n".join(map(json.dumps, more)))
        self._arguments = {
            "index": [str(folder / "more.jsonl")],
            "remove": [*(article["id"] for article in articles["en"][:7]), "--lang", "en"],
            "align": [],
        }
        self.before = self.state(self.template)
        self.after = {}
        for command in COMMANDS:
            assert self.run(command, self.copy(folder / command)).exit_code == 0
            self.after[command] = self.state(folder / command)
            assert self.after[command] != self.before

    def copy(self, path):
        return shutil.copytree(self.template, path)

    def state(self, path):
        snapshot = Store(path).snapshot()
        stored = {shelf.vectors[:].shape[1] for shelf in snapshot.shelves.values()}
        assert stored == {Embedder(snapshot.model).model.dimensions}
        return self._consistent(path), snapshot.commit.fitted_serial

    def run(self, command, path):
        return CliRunner().invoke(main, [command, str(path), *self._arguments[command]], catch_exceptions=False)

    def start(self, command, path, prelude=""):
        script = f"{prelude}\nfrom pseudoalign.cli.main import main; main()"
        arguments = [sys.executable, "-B", "-c", script, command, path, *self._arguments[command]]
        return subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)

    def check_recovery(self, command, path):
        state = self.state(path)
        assert state in (self.before, self.after[command])
        if state == self.before:
            assert self.run(command, path).exit_code == 0
            assert self.state(path) == self.after[command]
        with Store(path).transaction():
            assert not garbage(path)


@pytest.fixture(scope="module")
def scene(tmp_path_factory, consistent):
    return Scene(tmp_path_factory.mktemp("scene"), consistent)


def garbage(path):
    commit = Store(path).snapshot().commit
    return {file.name for file in (path / "data").iterdir()} - {*commit.packs(), commit.lucene}


def frozen_states(path, folder, act):
    """Copies of the folder as a kill before each step on disk would leave it."""
    copies = []

    def freeze():
        copies.append(folder / f"frozen{len(copies)}")
        with suppress(shutil.Error):  # Lucene's thread deletes its temporary files meanwhile.
            shutil.copytree(path, copies[-1])

    with pytest.MonkeyPatch.context() as patch:
        before_each_disk_step(patch, freeze)
        act()
    return copies


@pytest.mark.parametrize("command", COMMANDS)
def test_every_step_on_disk_leaves_a_whole_state(scene, tmp_path, command):
    path = scene.copy(tmp_path / "ws")
    copies = frozen_states(path, tmp_path, lambda: scene.run(command, path))
    states = [scene.state(copy) for copy in copies]
    assert [state for state, _ in itertools.groupby(states)] == [scene.before, scene.after[command]]
    scene.check_recovery(command, copies[states.index(scene.after[command]) - 1])


def test_a_first_index_that_is_killed_can_be_run_again(workspace, tmp_path, articles, consistent):
    copies = frozen_states(workspace.path, tmp_path, lambda: workspace.index(articles("en", range(3))))
    assert len(copies) > 4
    for copy in copies:
        assert Workspace(copy).index(articles("en", range(3)))[:3] in [(3, 0, 0), (0, 0, 3)]
        assert len(consistent(copy)) == 3


def wait_for_writing(process, path):
    while process.poll() is None and not garbage(path):
        time.sleep(0.001)


@pytest.mark.parametrize("seed", range(KILLS))
@pytest.mark.parametrize("command", COMMANDS)
def test_kill_9_at_a_random_moment(scene, tmp_path, command, seed):
    path = scene.copy(tmp_path / "ws")
    with scene.start(command, path) as process:
        wait_for_writing(process, path)
        # `align` writes for milliseconds; the other two wait a second for Java.
        time.sleep(random.Random(f"{command}{seed}").uniform(0, 0.01 if command == "align" else 1.5))
        process.kill()
    scene.check_recovery(command, path)


def test_ctrl_c_while_java_runs(scene, tmp_path):
    path = scene.copy(tmp_path / "ws")
    # A test runner started in the background ignores SIGINT, and hands that on.
    with scene.start("index", path, "import signal; signal.signal(2, signal.default_int_handler)") as process:
        wait_for_writing(process, path)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert "Traceback" not in errors
    assert not garbage(path)
    scene.check_recovery("index", path)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_fault_while_writing_leaves_nothing_behind(scene, tmp_path, monkeypatch, command, fault):
    path, calls, real = scene.copy(tmp_path / "ws"), itertools.count(), os.fsync

    def fsync(descriptor):
        if next(calls) == 1:
            raise fault
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    result = scene.run(command, path)
    assert result.exit_code == 1
    assert (
        "Aborted" if isinstance(fault, KeyboardInterrupt) else "No space left on device. Make room"
    ) in result.stderr
    assert (scene.state(path), garbage(path)) == (scene.before, set())


def test_the_system_refuses_lucene_room(scene, tmp_path):
    path = scene.copy(tmp_path / "ws")
    with scene.start(
        "index", path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    ) as process:
        errors = process.communicate()[1]
    assert errors == f"Error: Could not write to {path}: File too large. Make room, then run the command again.\n"
    assert (scene.state(path), garbage(path)) == (scene.before, set())


def test_a_second_process_waits_and_both_changes_stand(scene, tmp_path, articles, consistent):
    path = scene.copy(tmp_path / "ws")
    started = []

    def slowly():
        started.append(scene.start("index", path))
        assert "Waiting for another command" in started[0].stderr.readline()
        yield from articles("en", range(3))

    Workspace(path).index(slowly())
    assert started[0].communicate()[1].startswith("20 added, 1 replaced")
    assert len(consistent(path)) == len(scene.after["index"][0]) + 3


def test_a_writer_outlives_one_that_failed_to_make_the_workspace(workspace, articles, caplog, consistent):
    with ThreadPoolExecutor() as pool:
        second = []

        def failing():
            second.append(pool.submit(Workspace(workspace.path).index, articles("en", [1])))
            while "Waiting" not in caplog.text and not second[0].done():
                time.sleep(0.01)
            yield {"id": "no text"}

        with pytest.raises(PseudoalignError, match="record 1"):
            workspace.index(failing())
        assert second[0].result().added == 1
    assert len(consistent(workspace.path)) == 1


def test_a_reader_keeps_its_state_when_the_files_are_gone(workspace, store):
    workspace.index({"id": n, "lang": "en", "text": "word " * 1000} for n in range(100))  # Large enough to be mapped.
    snapshot = store.snapshot()
    assert store.snapshot() is snapshot
    workspace.remove(everything=True)
    assert not list(workspace.path.glob("data/documents-*"))
    assert (snapshot.shelves["en"].counts().matrix.sum(), store.snapshot().shelves) == (100_000, {})


def test_readers_never_see_a_mix_while_writers_race(workspace, articles):
    workspace.index(articles("en", range(4)), articles("fr", range(4)))
    stop, seen = threading.Event(), set()

    def read():
        while not stop.wait(0.005):
            shelves = Store(workspace.path).snapshot().shelves.values()
            seen.add(frozenset(d.text.split()[0] for shelf in shelves for d in shelf.documents()))

    def write(word):
        return Workspace(workspace.path).index(articles("en", range(4), word), articles("fr", range(4), word)).replaced

    with ThreadPoolExecutor(3) as pool:
        reader = pool.submit(read)
        try:
            assert list(pool.map(write, "abcdef")) == [8] * 6
        finally:
            stop.set()
        reader.result()
    assert len(seen) > 1
    assert all(len(words) == 1 for words in seen)


def test_a_drive_without_hard_links(workspace, articles, monkeypatch, consistent):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    workspace.index(articles("en", range(3)))
    monkeypatch.setattr(os, "link", refuse)
    workspace.index(articles("en", range(2, 5), "tale"))
    assert len(consistent(workspace.path)) == 5
