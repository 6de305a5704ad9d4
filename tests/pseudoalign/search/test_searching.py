import csv
import datetime
import io
import subprocess
import sys
from operator import itemgetter

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign import PseudoalignError
from pseudoalign.cli.main import main
from pseudoalign.search import sources
from pseudoalign.store import segments
from tests.world import dictionary, news, true_pairs


def title(event):
    return news("en", [event])[0]["title"]


def run(*words, **options):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)
    return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t")), result


def test_a_title_finds_its_story_and_its_language_is_told(workspace, caplog):
    caplog.set_level("INFO", "pseudoalign")
    hits = workspace.search(queries={str(event): title(event) for event in range(100, 200)}, k=1)
    assert sum(hit.id == f"ru{hit.query}" for hit in hits) >= 80
    assert "as en" in caplog.text


def test_a_story_with_no_counterpart_is_found_too(workspace):
    hits = workspace.search(queries={str(event): news("en", [event])[0]["text"] for event in range(400, 460)}, k=1)
    assert sum(hit.id == f"ru{hit.query}" for hit in hits) >= 54


def test_like_agrees_with_neighbors(workspace):
    neighbors = [
        (n.id_b, n.rank, pytest.approx(n.score, abs=1e-3)) for n in workspace.neighbors("en") if n.id_a == "en50"
    ]
    assert [(hit.id, hit.rank, hit.score) for hit in workspace.search(like="en50")] == neighbors
    assert neighbors[0][0] == "ru50"


def test_the_same_topic_follows_the_same_story(workspace):
    others = [n for n in workspace.neighbors("en", k=5) if n.rank > 1 and "undated" not in (n.id_a, n.id_b)]
    assert sum(int(n.id_a[2:]) % 6 == int(n.id_b[2:]) % 6 for n in others) > 0.9 * len(others)


@given(first=st.dates(datetime.date(2023, 12, 20), datetime.date(2024, 5, 10)), days=st.integers(0, 12))
def test_date_filters_act_before_the_cut(fitted, first, days):
    workspace, last = fitted[0], first + datetime.timedelta(days)
    inside = {d.id for d in workspace.documents(lang="ru") if d.date and first <= d.date <= last} - {"empty"}
    hits = workspace.search(title(60), lang="en", since=first, until=last, k=7)
    assert {hit.id for hit in hits} <= inside
    assert [hit.rank for hit in hits] == list(range(1, min(7, len(inside)) + 1))
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_month_is_whole_and_undated_documents_are_mentioned(workspace, caplog):
    caplog.set_level("INFO", "pseudoalign")
    hits = workspace.search(title(60), since="2024-03", until="2024-03", k=500)
    assert {hit.id for hit in hits} == {d.id for d in workspace.documents(lang="ru") if d.date and d.date.month == 3}
    assert "leaves out 1 document with no date" in caplog.text


def test_within_is_a_window_around_each_document(workspace):
    dates = {document.key: document.date for document in workspace.documents()}
    lags = {(dates["ru", n.id_b] - dates["en", n.id_a]).days for n in workspace.neighbors("en", within="2d", k=50)}
    assert lags == {-2, -1, 0, 1, 2}
    assert {(hit.date - dates["en", "en9"]).days for hit in workspace.search(like="en9", within=1)} <= {-1, 0, 1}


def test_own_fields_filter(workspace):
    assert {int(hit.id[2:]) % 6 for hit in workspace.search(title(60), filter={"topics": "t4"})} == {4}


def test_like_in_its_own_language_leaves_itself_out(workspace):
    hits = workspace.search(like="en50", to="EN", k=500)
    assert len(hits) == 360
    assert "en50" not in {hit.id for hit in hits}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one of"),
        ({"like": "undated"}, "stands in en and ru. Give --lang"),
        ({"like": "undated", "lang": "en", "within": "3d"}, "has none"),
        ({"like": "nobody"}, "No document in en or ru has the id 'nobody'"),
        ({"like": "en1", "within": "soon"}, "not a length of time"),
        ({"like": "en1", "to": "fr"}, "does not know the language 'fr'"),
        ({"like": "en1", "k": 0}, "k must be from 1"),
        ({"like": "en1", "k": 10**9}, "k must be from 1"),
        ({"text": "x", "within": "3d"}, "around a --like document"),
        ({"text": "x", "since": "2025", "until": "2024"}, "is after"),
        ({"text": "x", "es": "http://127.0.0.1"}, "--es needs --index"),
        ({"text": "x" * 1_000_001}, "at most 1,000,000 characters"),
        ({"queries": [("a", "x"), ("a", "y")]}, "same id"),
    ],
)
def test_a_bad_search_names_its_cause(workspace, arguments, message):
    with pytest.raises(PseudoalignError, match=message):
        workspace.search(**arguments)


def test_added_replaced_and_removed_documents_count_at_once(copy):
    copy.index(news("en", [600]) + news("ru", [600], lag=1) + [news("ru", [301])[0] | {"id": "ru5"}])
    copy.remove("ru50")
    assert copy.search(like="en600")[0].id == "ru600"
    assert copy.search(like="en301")[0].id == "ru5"
    assert copy.search(like="en299")[0].id == "ru299"
    assert "ru50" not in {hit.id for hit in copy.search(like="en50", k=1000)}


def test_rounded_vectors_change_no_hit(copy, monkeypatch):
    monkeypatch.setattr(segments, "FEWEST_ROUNDED", 100)
    copy.index(news("ru", range(600, 900)))
    copy.index(news("ru", range(900, 905)))
    copy.remove(["ru3", "ru600", "ru777"])
    assert {bool(each.rounded) for each in copy._store.snapshot().shelves["ru"].segments} == {True, False}

    def hits():
        asked = [{"like": "en50"}, {"text": title(60)}, {"like": "en3", "since": "2024-02"}, {"text": title(901)}]
        return [(hit.id, hit.score) for each in asked for hit in copy.search(lang="en", k=30, **each)]

    exact = [(id, pytest.approx(score, abs=1e-5)) for id, score in hits()]
    for most_copied in (1, 200):
        monkeypatch.setattr(sources, "_MOST_COPIED", most_copied)
        assert hits() == exact


def test_a_query_with_no_known_word_gives_a_note_and_no_rows(workspace):
    rows, result = run("search", workspace.path, "--queries", "-", "-k", 2, input=f"q1\tzzyzx\nq2\t{title(70)}\n")
    assert ([row["query"] for row in rows], result.exit_code) == (["q2", "q2"], 0)
    assert list(rows[0]) == ["query", "rank", "lang", "id", "score", "date", "title"]
    assert "'q1' has no known word" in result.stderr


def test_explanations_show_true_translations_and_the_lag(workspace):
    translation = dict(zip(dictionary("en"), dictionary("ru"), strict=True))
    explanations = [workspace.explain(*pair) for pair in true_pairs(range(100, 120))]
    terms = [pair for explanation in explanations for pair in explanation.terms]
    assert sum(translation.get(a, a) == b for a, b, _ in terms) > 0.75 * len(terms) > 100
    assert explanations[0].lag_days == 1
    assert explanations[0].lag_odds > 20
    rows, _ = run("search", workspace.path, "--like", "en100", "-k", 1, "--explain")
    assert rows[0]["terms"] == explanations[0].term_summary()
    assert rows[0]["dates"].startswith("1 day later")


def test_a_search_starts_no_jvm_and_compiles_nothing(workspace):
    script = (
        "import sys, pseudoalign; assert pseudoalign.Workspace(sys.argv[1]).search(like='en1');"
        "print({'jnius', 'numba', 'torch', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, workspace.path], text=True).strip() == "set()"


def test_the_command_leaves_unused_parts_of_numpy_until_they_are_used(workspace):
    script = (
        "import gc, sys; from pseudoalign.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "print('unittest' in sys.modules, gc.isenabled()); from numpy.testing import assert_equal; assert_equal(1, 1)"
    )
    command = [sys.executable, "-c", script, "search", workspace.path, title(70)]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "False True"


def test_the_command_writes_the_neighbors_that_python_gives(workspace):
    rows, found = run("neighbors", workspace.path, "--lang", "en", "-k", 20)[0], workspace.neighbors("en", k=20)
    expected = [next(found), *found]
    assert len(expected) > 7000
    assert [[*row.values()] for row in rows] == [[*map(str, each[:-1]), f"{each.score:.6g}"] for each in expected]


def test_approximate_neighbors_nearly_equal_exact_ones(workspace, monkeypatch):
    exact, built = set(map(itemgetter(1, 3), workspace.neighbors("en", k=3))), []
    monkeypatch.setattr(sources, "_EXACT", 0)
    monkeypatch.setattr(sources, "worth_ivf", lambda *sizes: built.append(sizes) or True)
    found = set(map(itemgetter(1, 3), workspace.neighbors("en", k=3)))
    assert built
    assert len(found & exact) > 0.97 * len(exact)
