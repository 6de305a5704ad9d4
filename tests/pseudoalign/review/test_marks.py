import itertools
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from pseudoalign import ChangedMeanwhile, OtherPartner, PseudoalignError, Workspace
from pseudoalign.cli.main import main
from pseudoalign.store.folder import Store
from tests.pseudoalign.store.disk import before_each_disk_step
from tests.world import news

CAKE = {"title": "Cake", "text": "Mix flour, eggs and sugar."}


def pair(a, b=None):
    return ("en", f"en{a}"), ("ru", f"ru{a if b is None else b}")


def verdicts(workspace):
    return {(mark.id_a, mark.id_b): mark.right for mark in Workspace(workspace.path).marks()}


def listed(workspace, *ids):
    return {(p.id_a, p.id_b): (p.known, p.confidence) for p in workspace.pairs() if {p.id_a, p.id_b} & {*ids}}


def test_marks_made_during_index_wait_for_nothing_and_end_only_with_their_text(copy, caplog):
    def meanwhile():
        for event in (100, 101, 102):
            Workspace(copy.path).mark(*pair(event), right=True)
        assert len(verdicts(copy)) == 3
        yield from (news("en", [101])[0] | {"title": "Corrected"}, news("en", [102])[0] | CAKE)

    copy.index(meanwhile())
    assert verdicts(copy) == {("en100", "ru100"): True, ("en101", "ru101"): True}
    assert "Dropped 1 mark(s)" in caplog.text
    assert b"en102" not in (copy.path / "pseudoalign.review.json").read_bytes()


def test_a_mark_ends_with_its_text_even_if_the_writer_dies_after_its_commit(copy, monkeypatch):
    copy.mark(*pair(100), right=True)
    monkeypatch.setattr(Store, "_tidy_review", lambda _: None)
    copy.remove("en100")
    copy.index(news("en", [100]))
    assert verdicts(copy) == {}


def test_a_mark_outlasts_edits_and_the_rewriting_of_segments(copy):
    copy.mark(*pair(100), right=False)
    for title in ("Corrected", "Corrected again"):
        copy.index([news("en", [100])[0] | {"title": title}], news("en", [600]))
    copy.remove(purge=True)
    assert verdicts(copy) == {("en100", "ru100"): False}
    assert listed(copy, "en100") == {}


def test_what_is_changed_during_or_after_align_counts_at_once(copy):
    ids = "en100", "en101", "en102", "en1", "en2"
    before = listed(copy, *ids)
    assert len(before) == 5
    marks = {pair(100): True, pair(101): False, pair(102): True, pair(1): False, pair(2, 400): True}
    for keys, right in marks.items():
        copy.mark(*keys, right=right, replace=True)
    during = Workspace(copy.path, progress=lambda *_: copy.mark(*pair(102), right=False))
    assert during.align().pairs_given == 41
    assert listed(copy, *ids) == {("en100", "ru100"): (True, 1), ("en2", "ru400"): (True, 1)}
    for keys in marks:
        copy.mark(*keys, right=None)
    assert listed(copy, *ids) == before


def test_a_mark_is_idempotent_and_overwrites_only_what_was_seen(copy):
    for _ in range(2):
        copy.mark(*pair(100), right=False, seen=None)
    with pytest.raises(ChangedMeanwhile, match="marked this pair wrong") as raised:
        copy.mark(*pair(100)[::-1], right=True, seen=None)
    assert (raised.value.right, verdicts(copy)) == (False, {("en100", "ru100"): False})
    copy.mark(*pair(100), right=True, seen=False)
    assert verdicts(copy) == {("en100", "ru100"): True}


def test_a_document_is_right_with_one_partner(copy):
    copy.mark(*pair(100), right=True)
    with pytest.raises(OtherPartner, match="en 'en100' with ru 'ru100'") as raised:
        copy.mark(*pair(100, 3), right=True)
    assert raised.value.pairs == [pair(100), pair(3)]
    copy.mark(*pair(100, 3), right=True, replace=True)
    assert verdicts(copy) == {("en100", "ru3"): True}
    assert listed(copy, "en100", "ru3", "en3") == {("en100", "ru3"): (True, 1)}


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(38, 41), st.integers(38, 41), st.sampled_from([True, False, None])), max_size=8))
def test_pairs_obey_any_marks_and_stay_one_to_one(fitted, steps):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(shutil.copytree(fitted[0].path, Path(folder, "ws")))
        for a, b, right in steps:
            workspace.mark(*pair(a, b), right=right, replace=True)
            assert verdicts(workspace).get((f"en{a}", f"ru{b}")) == right
        pairs = {(each.id_a, each.id_b) for each in workspace.pairs(min_confidence=0)}
        assert all((ids in pairs) == right for ids, right in verdicts(workspace).items())
        assert len(dict(pairs)) == len({b for _, b in pairs}) == len(pairs)


def test_reviewers_at_once_lose_nothing(copy):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda event: Workspace(copy.path).mark(*pair(event), right=True), range(100, 124)))
    assert len(verdicts(copy)) == 24


def test_every_step_on_disk_leaves_the_old_marks_or_the_new(copy, monkeypatch):
    states = []
    before_each_disk_step(monkeypatch, lambda: states.append(len(verdicts(copy))))
    copy.mark(*pair(100), right=True)
    assert [state for state, _ in itertools.groupby(states)] == [0, 1]


def test_a_server_keeps_its_open_commit_through_a_mark(copy):
    store = Store(copy.path)
    before = store.snapshot()
    copy.mark(*pair(100), right=True)
    after = store.snapshot()
    assert (before.marks, after.marks) == ({}, {pair(100): True})
    assert (store.snapshot(), after.shelves["en"]) == (after, before.shelves["en"])
    assert after.commit is before.commit


def test_the_command_lists_the_marks(copy):
    copy.mark(*pair(100), right=True)
    copy.mark(*pair(7, 8), right=False)
    lines = CliRunner().invoke(main, ["pairs", str(copy.path), "--marked", "--lang", "ru"]).stdout.splitlines()
    assert [line.split("\t")[:5] for line in lines[1:]] == [
        ["ru", "ru100", "en", "en100", "True"],
        ["ru", "ru8", "en", "en7", "False"],
    ]
    assert [mark.id_a for mark in copy.marks(filter={"topics": "t4"})] == ["en100"]


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_text(file.read_text().replace("true", "false"))])
def test_a_damaged_review_is_named_and_set_aside(copy, caplog, harm):
    copy.mark(*pair(100), right=True)
    harm(file := copy.path / "pseudoalign.review.json")
    left = [file.read_bytes()] if file.exists() else []
    for command in (copy.pairs, lambda: copy.mark(*pair(101), right=True), lambda: copy.info(verify=True)):
        with pytest.raises(PseudoalignError, match=r"review\.json is (missing|damaged).*your marks and moves"):
            command()
    assert [damage.file for damage in copy.repair()] == [file]
    assert "Lost your marks" in caplog.text
    assert [kept.read_bytes() for kept in copy.path.glob("*.damaged-*")] == left
    assert copy.info(verify=True).marks == 0
