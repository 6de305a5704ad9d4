import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign import PseudoalignError
from pseudoalign.search.wording import parse
from pseudoalign.store.commit import Commit
from tests.world import aligned, dictionary, news, true_pairs

RUSSIAN = dict(zip(dictionary("en"), dictionary("ru"), strict=True))


def ids(hits):
    return {hit.id for hit in hits}


def holding(workspace, *words):
    return {each.id for each in workspace.documents(lang="ru") if {*words} <= {*each.content.split()}}


@pytest.fixture
def words(workspace):
    """Two frequent words of one subject."""
    told = [word for each in news("en", range(0, 300, 6)) for word in each["text"].split()]
    return sorted(set(told), key=lambda word: (-told.count(word), word))[:2]


def test_syntax():
    found = parse('“Port City” covid-19 -rain -"new york" - -5 "open')
    assert found.words == ["port", "city", "covid", "19", "5", "open"]
    assert (found.required, found.excluded) == ([["port", "city"]], [["rain"], ["new", "york"]])
    assert parse("a b -c", all_words=True).required == [["a"], ["b"]]
    assert parse('he said "no" -today ' * 20)[2:] == parse("他说「不行」。" * 20)[2:] == ([], [])
    with pytest.raises(PseudoalignError, match="at most 1,000 different words"):
        parse(" ".join(map(str, range(1001))), all_words=True)


@given(st.text(' "“”-aб水+1', max_size=20))
def test_any_query_is_answered(fitted, text):
    assert len(fitted[0].search(text, lang="en", k=3)) <= 3


def test_three_words_find_a_story_that_has_no_counterpart(workspace):
    queries = {str(event): " ".join(news("en", [event])[0]["text"].split()[:5]) for event in range(400, 460)}
    assert sum(hit.id == f"ru{hit.query}" for hit in workspace.search(queries=queries, k=3)) >= 45


def test_quotes_minus_and_all_words(workspace, words):
    a, b = words
    both, first = holding(workspace, RUSSIAN[a], RUSSIAN[b]), holding(workspace, RUSSIAN[a])
    quoted, without = ids(workspace.search(f'"{a} {b}"', k=500)), ids(workspace.search(f'"{a}" -{b}', k=500))
    assert quoted == ids(workspace.search(f"{a} {b}", all_words=True, k=500))
    assert both <= quoted
    assert not both & without
    assert len(quoted - both) + len(without ^ (first - both)) <= 0.15 * len(first)
    assert ids(workspace.search(f'"{RUSSIAN[a]}"', lang="ru", to="ru", k=500)) == first
    assert ids(workspace.search(f'"{RUSSIAN[a]}"', lang="en", k=500)) == first


def test_a_slip_is_read_through_and_a_lost_word_is_named(workspace, words, caplog):
    word = words[0]
    slip = word[:2] + "y" + word[3:]
    assert ids(workspace.search(slip, lang="en", k=5)) <= holding(workspace, RUSSIAN[word])
    assert workspace.search(f"{slip} zzyzx", lang="en")
    assert "these words found nothing: zzyzx." in caplog.text
    assert workspace.search(f"{word} zzyzx", all_words=True) == []


def test_explain_names_the_matching_words(workspace, words):
    (hit,) = workspace.search(" ".join(words), all_words=True, explain=True, k=1)
    assert {pair[:2] for pair in hit.explanation.terms} == {(word, RUSSIAN[word]) for word in words}


def test_a_standing_query_finds_a_new_name_once(copy):
    copy.index([{"id": "old", "lang": "ru", "text": "Мост в Зубрамонте"}])
    last_run = datetime.datetime.now(datetime.UTC)
    copy.index([{"id": "new", "lang": "ru", "text": "Зубрамонт ждёт"}, {"id": "other", "lang": "ru", "text": "Мост"}])
    assert ids(copy.search("Zubramont", lang="en", all_words=True)) == {"old", "new"}
    assert ids(copy.search("Zubramont", lang="en", all_words=True, indexed_after=last_run.isoformat())) == {"new"}
    with pytest.raises(PseudoalignError, match="not a time"):
        copy.search("Zubramont", indexed_after="yesterday")


@given(st.integers(0, 5000))
def test_no_arrival_comes_to_seem_older(moment):
    assert (moment if moment > 4000 else 0) <= _BUSY.first_serial_after(moment) <= moment


def _busy():
    commit = Commit()
    for commit.next_serial in range(1, 5001):
        commit.note_arrival(commit.next_serial)
    return commit


_BUSY = _busy()


def test_filters_take_any_of_and_none_of(workspace, words):
    def subjects(rows):
        return {int(id[2:]) % 6 for id in rows if id.startswith("ru")}

    assert subjects(ids(workspace.search(words[0], filter={"topics": ["t1", "t2"]}, k=200))) == {1, 2}
    assert subjects(ids(workspace.search(like="en6", filter={"topics!": ["t0", "t1"]}, k=500))) == {2, 3, 4, 5}
    assert subjects(pair.id_b for pair in workspace.pairs(filter={"topics": "t3"})) == {3}


def test_a_glossary_in_either_direction_teaches_words_and_is_remembered(tmp_path):
    documents = news("en", range(60)) + news("ru", range(60)) + [{"id": "v", "lang": "ru", "text": "Лава и пепел"}]
    glossary = tmp_path / "terms.tsv"
    glossary.write_text("пепел\tash\n", encoding="utf-8")
    workspace, _ = aligned(tmp_path / "ws", documents, true_pairs(range(30)), lexicon=glossary)
    glossary.unlink()
    assert workspace.align().remembered[-1] == "the glossary terms.tsv"
    assert ids(workspace.search("ash", lang="en")) == {"v"}
    workspace.align(forget="lexicon")
    assert workspace.search("ash", lang="en") == []
