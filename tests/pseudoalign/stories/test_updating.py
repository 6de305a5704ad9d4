import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from aligner.stories.grouping import group
from pseudoalign import Workspace, documents
from pseudoalign.cli.main import main
from pseudoalign.pairs import adding
from pseudoalign.stories import updating
from pseudoalign.stories.layers import overlaid
from pseudoalign.stories.table import Memberships, StoryTable
from pseudoalign.topic_map import saved_topic_map
from tests.pseudoalign.stories.desk import retold, share_right, story_of
from tests.world import is_right, news, true_pairs

LATER = range(300, 340)


def test_new_documents_join_a_story_or_start_one_and_old_ones_keep_their_ids(live):
    before = story_of(live)
    live.index(news("en", LATER), retold("ru", [3, 77], [6]))
    live.index(news("ru", LATER))
    after = story_of(live)
    assert before.items() <= after.items()
    assert (after["ru3.6"], after["ru77.6"]) == (before["en3"], before["en77"])
    assert share_right(after, LATER) >= 0.85
    live.align()
    assert len(after.items() & story_of(live).items()) >= 0.95 * len(after)


def test_index_writes_and_judges_only_what_the_day_concerns_and_finds_the_same(live, tmp_path, monkeypatch):
    whole = Workspace(shutil.copytree(live.path, tmp_path / "whole"))
    fitted, judged = live._store.snapshot().commit.tables, []
    days = [
        retold("en", [3], [6]) + retold("ru", [3], [6]) + news("el", [3]),
        [news("en", [5])[0] | {"date": "2024-09-01"}, *retold("ru", [3], [7])],
    ]
    with monkeypatch.context() as patch:
        patch.setattr(updating, "group", lambda *given: judged.append(len(given[0].days)) or group(*given))
        for day in days:
            live.index(day)
    monkeypatch.setattr(updating, "_concerned", lambda _, every, __: {x: np.arange(len(every[x].new)) for x in every})
    for day in days:
        whole.index(day)
    assert live.story_documents() == whole.story_documents()
    assert fitted.items() < live._store.snapshot().commit.tables.items()
    assert max(judged) < len(story_of(live)) / 4


@given(st.lists(st.dictionaries(st.integers(0, 20), st.integers(1, 9)), min_size=2, max_size=2))
def test_the_upper_layer_wins(layers):
    def table(rows):
        serials, stories = np.array(sorted(rows.items()), int).reshape(-1, 2).T
        return {"en": Memberships(serials, stories, stories / 10)}

    np.testing.assert_array_equal(overlaid(*map(table, layers))["en"], table(layers[0] | layers[1])["en"])


def test_listing_matches_nothing_again(live, monkeypatch):
    live.index(news("en", LATER), news("ru", LATER))
    monkeypatch.setattr("aligner.documents.matching.matches.CandidateGraph", None)
    assert sum(is_right(pair) and int(pair.id_a[2:]) in LATER for pair in live.pairs() if "." not in pair.id_a) >= 36


def test_documents_stories_and_pairs_are_saved_together_or_not_at_all(live, monkeypatch):
    before = story_of(live)
    monkeypatch.setattr(documents, "add_pairs", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        live.index(news("en", LATER))
    assert story_of(live) == before
    assert {document.id for document in live.documents()} == before.keys()


def test_a_partner_is_found_though_it_is_not_among_the_latest(live, monkeypatch):
    monkeypatch.setattr(adding, "_LATEST", 5)
    live.index(news("en", range(200, 210)))
    found = {pair.id_a[2:]: pair.id_b[2:5] for pair in live.pairs()}
    assert sum(found.get(str(event)) == str(event) for event in range(200, 210)) >= 8


def test_after_a_merge_the_old_id_leads_to_the_story(live):
    before = story_of(live)
    live.align([*true_pairs(range(20, 60)), ("en", "en210", "ru", "ru200.0"), ("en", "en210", "ru", "ru200.1")])
    assert [story[:2] for story in live.stories(story=before["en210"])] == [(before["ru200.0"], 3)]


def test_an_id_leads_on_through_several_merges():
    table = StoryTable({}, np.array([[1, 2], [4, 5]]), 9)
    assert table.with_merges(np.array([[2, 3]])).tolist() == [[1, 3], [4, 5], [2, 3]]


def test_an_edit_keeps_its_story_and_a_removed_document_leaves_it(live):
    before = story_of(live)
    edits = [each | {"title": "corrected"} for each in news("en", [3, 215])]
    live.index(edits, news("en", [500])[0] | {"id": "en77"})
    live.remove(["ru3", "en216"])
    after = story_of(live)
    assert [after[id] for id in ("en3", "en215", "ru77")] == [before[id] for id in ("en3", "en215", "ru77")]
    assert after["en77"] not in before.values()
    assert live.stories(like="en3")[0].documents == 7
    live.index(news("en", [501]))
    assert story_of(live)["en501"] > max(after.values())


def test_empty_documents_and_unknown_languages_stand_alone(live):
    live.index(news("el", [3, 4]), [{"id": f"en90{n}", "lang": "en", "text": "…"} for n in range(2)])
    live.remove(lang="ru", everything=True)
    live.index(news("el", [5]))
    assert [live.stories(like=id, lang="en")[0].documents for id in ("el3", "el5", "en900", "en3")] == [1, 1, 1, 4]


def test_topics_keep_their_numbers_and_places_through_a_refit(live):
    def placed():
        snapshot = live._store.snapshot()
        return saved_topic_map(snapshot).place("en", snapshot.shelves["en"].vectors[:200])

    before, model = placed(), live.info().model
    live.index(news("en", LATER), news("ru", LATER))
    assert live.align().model != model
    after = placed()
    assert np.mean(before.topics == after.topics) >= 0.8
    assert np.median(np.linalg.norm(before.positions - after.positions, axis=1)) < 0.15


def test_a_refit_is_due_after_an_event_with_new_names_and_not_after_ordinary_news(live):
    def if_due():
        assert CliRunner().invoke(main, ["align", str(live.path), "--if-due"]).exit_code == 0
        return live.info().model

    model = live.info().model
    live.index(news("en", range(300, 320)))
    assert if_due() == model
    live.index(each | {"title": "Quake at Vesmora"} for each in news("en", range(320, 332)))
    (reason,) = live.info().refit
    assert "vesmora" in reason
    assert if_due() != model
    assert live.info().refit == []
