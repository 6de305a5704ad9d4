import pytest
from click.testing import CliRunner

from pseudoalign import PseudoalignError, Workspace
from pseudoalign.cli.main import main
from tests.pseudoalign.stories.desk import retold, story_of
from tests.world import news, true_pairs


def test_moves_show_at_once_last_through_index_and_align_and_can_be_taken_back(live):
    before, moved = story_of(live), {}

    def meanwhile():
        other = Workspace(live.path)
        moved.update({"en3": other.move("en3", "out"), "ru77": other.move("ru77", before["en5"])})
        moved["ru3"] = other.move("ru3", moved["en3"])
        assert story_of(other) == before | moved
        yield from [*retold("ru", [77], [6]), news("en", [3])[0] | {"title": "Corrected"}]

    live.index(meanwhile())
    assert moved["en3"] not in before.values()
    assert moved.items() <= story_of(live).items()
    live.align()
    after = story_of(live)
    assert [after[id] for id in ("en3", "ru3", "ru77")] == [moved["en3"], moved["en3"], after["en5"]]
    assert live.stories(story=moved["en3"])[0][1:3] == (2, ("en", "ru"))
    assert {row.id: row.confidence for row in live.story_documents(moved=True)} == dict.fromkeys(moved, 1)
    assert live.info().moves == 3
    assert [live.move(id, "back") for id in moved] == [after[id] for id in ("en3.0", "en77", "en3.0")]
    assert live.info().moves == 0


def test_moving_out_twice_is_one_move_and_no_id_is_given_twice(live):
    first = live.move("en3", "out")
    assert live.move("en3", "out") == first
    live.move("en4", first)
    second = live.move("en3", "out")
    live.move("en3", "back")
    assert len({first, second, live.move("en3", "out")}) == 3


def test_ids_lead_on_through_moves_and_merges(live):
    before = story_of(live)
    title = live.stories(like="en211")[0].title
    live.move("en210", before["en211"])
    assert [story[:2] for story in live.stories(story=before["en210"])] == [(before["en211"], 2)]
    assert live.stories(like="en211")[0].title == title
    live.align([*true_pairs(range(20, 60)), ("en", "en211", "ru", "ru200.0"), ("en", "en211", "ru", "ru200.1")])
    assert story_of(live)["en210"] == story_of(live)["en211"] == before["ru200.0"]


def test_a_move_ends_with_its_text(live, caplog):
    out = live.move("en3", "out")
    live.index(news("en", [500])[0] | {"id": "en3"})
    assert "1 move(s)" in caplog.text
    assert story_of(live)["en3"] != out


@pytest.mark.parametrize(("damaged", "kept"), [("vectors-*", 2), ("stories-*", 1)])
def test_repair_keeps_the_moves_whose_stories_it_keeps(live, caplog, damaged, kept):
    out, into = live.move("en3", "out"), live.move("en4", story_of(live)["en5"])
    min(live.path.glob(f"data/{damaged}")).unlink()
    live.repair()
    after = story_of(live)
    assert (after["en3"], live.info().moves) == (out, kept)
    assert (after["en4"] == after["en5"] == into) == (kept == 2) == ("Lost 1 move(s)" not in caplog.text)


@pytest.mark.parametrize(
    ("id", "to", "message"),
    [("nobody", "out", "has the id 'nobody'"), ("en3", 10**30, "No story has"), ("en3", "away", "not to 'away'")],
)
def test_what_is_not_there_is_named(live, id, to, message):
    with pytest.raises(PseudoalignError, match=message):
        live.move(id, to)


def test_the_command(live):
    story = story_of(live)["en5"]
    assert CliRunner().invoke(main, ["move", str(live.path), "ru3", str(story)]).stdout == f"{story}\n"
    assert story_of(live)["ru3"] == story


def test_when_a_story_splits_its_id_stays_with_those_that_were_not_moved_away(live):
    live.align([*true_pairs(range(20, 60)), ("en", "en210", "ru", "ru200.0"), ("en", "en210", "ru", "ru200.1")])
    story = story_of(live)["en210"]
    live.move("ru200.1", live.move("ru200.0", "out"))
    live.move("en211", story)
    live.align(true_pairs(range(20, 60)))
    assert {row.id for row in live.story_documents(story=story)} == {"en210", "en211"}
