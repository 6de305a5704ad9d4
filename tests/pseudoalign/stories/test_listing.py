import datetime
from typing import get_type_hints

import pytest
from click.testing import CliRunner

from pseudoalign import PseudoalignError, Workspace
from pseudoalign.cli.main import main
from pseudoalign.stories.wanted import StoryOptions, Wanted
from tests.pseudoalign.stories.desk import BIG, FOREIGN, desk, event, retold, share_right, story_of
from tests.world import aligned, news, true_pairs


def test_every_document_is_in_one_story_and_the_largest_come_first(archive):
    rows, stories = archive.story_documents(), archive.stories()
    assert sorted(row.id for row in rows) == sorted(document["id"] for document in desk())
    assert share_right(story_of(archive)) >= 0.95
    assert all(0 < row.confidence <= 1 for row in rows)
    assert [(story.documents, story.langs) for story in stories[:10]] == [(8, ("en", "ru"))] * 10
    assert [row.story for row in rows] == [story.story for story in stories for _ in range(story.documents)]
    assert archive.stories(k=3) == stories[:3]


def test_without_dates_a_story_is_the_documents_on_one_subject(tmp_path):
    workspace, _ = aligned(tmp_path, [each | {"date": None} for each in desk()], true_pairs(range(20, 60)))
    assert share_right(story_of(workspace)) >= 0.85
    assert {(story.first, story.last) for story in workspace.stories()} == {(None, None)}


def test_the_same_words_months_later_are_another_story(live):
    live.index(retold("en", [3], [7], lag=200))
    assert [story.documents for story in live.stories(like="en3.7")] == [1]


def test_the_gaps_are_named_by_key_words_in_the_readers_language(archive):
    titles = {story.story: story.title for story in archive.stories(missing="en", lang="en")}
    told = {event(row.id): titles[row.story] for row in archive.story_documents(missing="en")}
    assert set(FOREIGN) <= told.keys() and len(told) <= len(FOREIGN) + 3
    right = [
        word in f"{english['title']} {english['text']}".split()
        for number, english in zip(FOREIGN, news("en", FOREIGN, kept=1), strict=True)
        for word in told[number].strip("[]").split(", ")
    ]
    assert sum(right) >= 0.85 * len(right) >= 45


def test_the_title_is_in_the_readers_language(archive):
    for lang in ("en", "ru"):
        assert archive.stories(like="ru3", lang=lang)[0].title == news(lang, [3])[0]["title"]


def test_filters_say_which_documents_count_but_a_gap_is_one_of_the_whole_story(archive):
    day = datetime.date.fromisoformat(news("en", [3])[0]["date"])
    assert {(story.first, story.last) for story in archive.stories(since=day, until=day)} == {(day, day)}
    rows = archive.story_documents(filter={"outlet": "outlet 2"})
    assert sorted(row.id for row in rows) == sorted(f"{lang}{n}.2" for lang in ("en", "ru") for n in BIG)
    assert {event(row.id) for row in archive.story_documents(filter={"outlet": "outlet 1"}, missing="en")} == {*FOREIGN}


def test_the_earliest_comes_first_whatever_its_zone(live):
    day = news("en", [3])[0]["date"]
    times = ["09:00:00Z", "11:00:00+05:30", "03:00:00-04:00"]
    live.index(d | {"date": f"{day}T{time}"} for d, time in zip(retold("en", [3], [5, 6, 7]), times, strict=True))
    rows = live.story_documents(like="en3")
    assert [row.id for row in rows[:3]] == ["en3.6", "en3.7", "en3.5"]
    assert [rows[0].date.isoformat(), rows[-1].date.isoformat()] == [f"{day}T11:00:00+05:30", day]


def test_the_command_lists_what_python_does(archive):
    def rows(*options):
        result = CliRunner().invoke(main, ["stories", str(archive.path), "--like", "en3", *options])
        return [line.split("\t") for line in result.stdout.splitlines()]

    (story,) = archive.stories(like="en3")
    assert rows() == [
        ["story", "documents", "langs", "first", "last", "title"],
        [str(story.story), "8", "en ru", str(story.first), str(story.last), story.title],
    ]
    header, *documents = rows("--documents")
    assert header == ["story", "lang", "id", "confidence", "date", "title"]
    assert [row[2] for row in documents] == [row.id for row in archive.story_documents(like="en3")]


def test_filters_that_nothing_passes_give_no_rows(archive):
    assert archive.stories(since="2031", lang="en") == archive.story_documents(since="2031") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"like": "nobody"}, "No document has the id 'nobody'"),
        ({"story": 10**30}, "No story has the id"),
        ({"missing": "fr"}, "no documents in 'fr'"),
        ({"lang": "fr"}, "no documents in 'fr'"),
        ({"k": 0}, "at least 1"),
        ({"since": "2024-02-01T10:00"}, "whole days"),
    ],
)
def test_a_faulty_request_is_refused(archive, options, message):
    with pytest.raises(PseudoalignError, match=message):
        archive.stories(**options)


def test_there_are_no_stories_before_align(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.index(news("en", [1]))
    with pytest.raises(PseudoalignError, match="run `pseudoalign align`"):
        workspace.stories()


def test_the_typed_keywords_are_the_options():
    assert get_type_hints(StoryOptions) == get_type_hints(Wanted)
