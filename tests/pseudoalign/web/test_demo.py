import shlex
from collections import Counter

import pytest
from click.testing import CliRunner

from pseudoalign import PseudoalignError
from pseudoalign.cli.main import main
from pseudoalign.demo.tour import SAMPLE
from pseudoalign.store.folder import Store
from pseudoalign.topic_map import saved_topic_map


def test_the_commands_that_the_demo_prints_run_and_give_what_it_showed(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # A narrow table would wrap the titles.
    monkeypatch.chdir(tmp_path)
    shown = CliRunner().invoke(main, ["demo"], catch_exceptions=False).stdout
    assert "model-written" in shown
    assert "Центральный банк повысил ставку" in shown
    commands = [shlex.split(line)[1:] for line in shown.splitlines() if line.startswith("  pseudoalign ")]
    assert [command[0] for command in commands] == [
        *["stories"] * 3,
        *["search"] * 4,
        "serve",
        "search",
        "pairs",
        "evaluate",
    ]
    for number, command in enumerate(commands):
        if command[0] != "serve":
            result = CliRunner().invoke(main, command, catch_exceptions=False)
            rows = [line.split("\t") for line in result.stdout.splitlines()[1:]]
            assert result.exit_code == 0 and rows
            assert number > 6 or all(row[3 if command[0] == "search" else 5] in shown for row in rows)


def test_the_demo_runs_again_but_leaves_a_workspace_of_ones_own_alone(own):
    _, retold, same_days, later = own.demo()
    assert {hit.id for hit in retold.hits[:2]} == {"n1003", "n9791"}
    assert {hit.date.day for hit in same_days.hits} <= {24, 25, 26}
    assert {hit.date.month for hit in later.hits} == {7}
    own.index([{"id": "n2677", "lang": "en", "text": "My own story."}])
    with pytest.raises(PseudoalignError, match="documents of your own"):
        own.demo()
    assert "My own story." in [document.text for document in own.documents()]


def test_the_sample_has_stories_that_several_outlets_tell(demo):
    blackout, ferry, protest = demo.stories(k=3, lang="en")
    assert [story.documents for story in (blackout, ferry, protest)] == [7, 5, 4]
    assert demo.story_documents(story=blackout.story)[0].title == "Столица осталась без света"
    assert demo.stories(missing="en", k=1, lang="en") == [protest]
    assert "farmers" in protest.title


def test_the_sample_aligns_and_its_topics_are_found(demo):
    assert min(row.mrr for row in demo.evaluate(SAMPLE / "gold.tsv")) > 0.95
    snapshot, members = Store(demo.path).snapshot(), {}
    for lang, shelf in snapshot.shelves.items():
        for document, topic in zip(
            shelf.documents(), saved_topic_map(snapshot).place(lang, shelf.vectors).topics, strict=True
        ):
            members.setdefault(topic, []).append(document.fields["topics"][0])
    assert sum(Counter(labels).most_common(1)[0][1] for labels in members.values()) > 0.85 * 312


def test_a_word_that_only_starts_like_a_known_one_is_named_and_a_misspelt_plural_is_found(own, caplog):
    assert own.search("earthquake in the capital", all_words=True) == []
    assert "these words found nothing: earthquake." in caplog.text
    assert own.search("vacines", k=1)[0].id == own.search("vaccine", k=1)[0].id
