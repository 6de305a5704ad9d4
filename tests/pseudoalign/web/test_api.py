import base64
import shutil
import signal
import subprocess
import sysconfig

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pseudoalign import PseudoalignError, Workspace
from pseudoalign.demo.tour import SAMPLE
from pseudoalign.store.folder import Store
from pseudoalign.store.review import Review, Verdict
from pseudoalign.web import comparison
from pseudoalign.web.comparison import Link, with_the_rest
from pseudoalign.web.parameters import LARGEST_BODY
from pseudoalign.web.view import View

TOKEN = "a-token-only-for-tests"
RATE_RISE = {"lang_a": "en", "id_a": "n2677", "lang_b": "ru", "id_b": "n1003"}


def text_of(rows, side):
    return " ".join(text for row in rows if (text := "".join(piece for piece, _ in row[side])))


@pytest.mark.parametrize(
    "options",
    [{"q": "поезд в тоннеле"}, {"q": "flood", "to": ["ar"], "since": "2025-04"}, {"like": "n2677", "within": "2d"}],
)
def test_search_gives_what_the_workspace_gives(demo, client, options):
    expected = demo.search(options.get("q"), **{name: value for name, value in options.items() if name != "q"})
    for answer in (client.get("search", **options), client.send("/api/search", options).body):
        assert [hit["id"] for hit in answer["hits"]] == [hit.id for hit in expected] != []


def test_a_query_with_no_known_word_says_so_to_the_asker_and_not_in_the_log(client, caplog):
    assert client.get("search", q="qqqzzz") == {
        "hits": [],
        "notes": ["Read the query as en.", "The query 'qqqzzz' has no known word in en."],
    }
    assert "qqqzzz" not in caplog.text


def test_the_map_the_list_and_the_documents_agree(client):
    columns = client.get("map")["ru"]
    listed = client.get("documents", to="ru", topic=2, k=500)
    assert listed["total"] == len(listed["documents"]) == columns["topics"].count(2) > 0
    dates = [card["date"] for card in listed["documents"]]
    assert dates == sorted(dates, reverse=True)
    card = listed["documents"][0]
    row = columns["serials"].index(card["serial"])
    assert card["position"] == [columns["x"][row], columns["y"][row]]
    assert client.get("document", lang="RU", serial=card["serial"]) == client.get("document", lang="ru", id=card["id"])


def test_a_retelling_is_aligned_sentence_by_sentence_and_another_story_is_not(client):
    both, rows = client.get("compare", **RATE_RISE), client.get("sentences", **RATE_RISE)["rows"]
    assert [row["score"] > 0.5 for row in rows] == [True] * 3
    assert [text_of(rows, side) for side in "ab"] == [both[side]["text"] for side in "ab"]
    marked = [(text.lower(), both["ties"][tie]["b"]) for row in rows for text, tie in row["b"] if tie is not None]
    assert marked and all(text.replace(",", ".") == term for text, term in marked)
    assert not any(row["score"] for row in client.get("sentences", **RATE_RISE | {"id_b": "n4517"})["rows"])


def test_text_past_the_aligners_limit_is_still_shown(client, monkeypatch):
    monkeypatch.setattr(comparison, "LONGEST_ALIGNED", 120)
    rows, whole = client.get("sentences", **RATE_RISE)["rows"], client.get("compare", **RATE_RISE)["a"]["text"]
    assert text_of(rows, "a").replace(" ", "") == whole.replace(" ", "")


@given(st.lists(st.integers(0, 7), unique=True), st.lists(st.integers(0, 9), unique=True))
def test_every_sentence_stands_once_however_the_links_cross(in_a, in_b):
    links = [Link(range(a, a + 1), range(b, b + 1), 1.0) for a, b in zip(sorted(in_a), in_b, strict=False)]
    rows = list(with_the_rest(links, 8, 10))
    assert [a for row in rows for a in row.a] == list(range(8))
    assert sorted(b for row in rows for b in row.b) == list(range(10))


def test_stories_are_those_of_the_workspace_and_a_filter_does_not_change_who_was_first(demo, client):
    for options in ({}, {"missing": "en"}, {"since": "2025-07-22"}):
        listed, expected = client.get("stories", k=500, **options), demo.stories(**options)
        assert [(each["story"], each["passing"]) for each in listed["stories"]] == [each[:2] for each in expected]
        assert listed["total"] == len(expected) > 0
    [blackout] = client.get("stories", to="en", k=1)["stories"]
    assert (blackout["passing"], blackout["documents"], blackout["first"]["lang"]) == (3, 7, "ru")
    assert client.get("stories", since="2030")["stories"] == []


def test_an_article_with_no_time_of_day_may_have_been_the_first(own, serve):
    first = own.story_documents(k=1)[0]
    own.index([{"id": "x", "lang": "en", "text": "Dark.", "date": first.date.date(), "source": "A wire"}])
    client = serve(own)
    assert client.send("/api/move", {"lang": "en", "id": "x", "story": first.story}).body["story"] == first.story
    assert client.get("story", story=first.story)["first_outlets"] == ["Тарвинский вестник", "A wire"]


@pytest.mark.parametrize(
    ("call", "items", "options"),
    [
        ("documents", "documents", {"since": "2025-07"}),
        ("stories", "stories", {"since": "2025-06"}),
        ("pairs", "pairs", {"since": "2025-07"}),
        ("search", "hits", {"q": "train"}),
    ],
)
def test_pages_join_to_the_whole_list(client, call, items, options):
    pages = [client.get(call, k=7, offset=offset, **options)[items] for offset in (0, 7, 14)]
    assert [*pages[0], *pages[1], *pages[2]] == client.get(call, k=21, **options)[items]
    assert len(pages[2]) == 7


def test_every_one_of_more_than_500_marks_can_be_listed(own, serve):
    store = Store(own.path)
    english, russian = ([each.key for each in own.documents(lang=lang)] for lang in ("en", "ru"))
    verdict = {key: store.snapshot().origin(key) for key in english + russian}
    marks = {(a, b): Verdict(False, verdict[a], verdict[b]) for a in english for b in russian[:5]}
    store.revise(lambda *_: Review(marks))
    last = serve(own).get("pairs", show="marked", offset=500, k=500)
    assert (last["total"], len(last["pairs"])) == (520, 20)


def test_doubtful_holds_only_doubtful_pairs_and_stands_still_if_asked_to(own, serve):
    client = serve(own)
    doubtful = client.get("pairs", show="doubtful", k=500)["pairs"]
    expected = [pair.confidence for pair in own.pairs(min_confidence=0.1) if pair.confidence < 0.8]
    assert [pair["confidence"] for pair in doubtful] == sorted(expected, key=lambda sure: abs(sure - 0.5)) != []
    own.mark(*((doubtful[0][side]["lang"], doubtful[0][side]["id"]) for side in "ab"), right=False)
    assert client.get("pairs", show="doubtful", obey=0, k=500)["pairs"] == [
        doubtful[0] | {"right": False},
        *doubtful[1:],
    ]
    for options in ({}, {"obey": 1}):
        assert client.get("pairs", show="doubtful", **options)["marked"] == 0


def test_a_hit_shows_the_sentence_that_matched(client):
    hit = client.get(
        "search", q="electricity houses", lang="en", to="ru", reader="en", since="2025-03-17", until="2025-03-18"
    )
    excerpt = hit["hits"][0]["passages"]["excerpt"]
    assert "электричества" in [text for text, tie in excerpt["pieces"] if tie is not None]
    assert not hit["hits"][0]["snippet"].startswith(excerpt["pieces"][0][0])


def test_a_sample_of_the_map_is_part_of_it_and_the_counts_cover_all(client):
    whole, sample = client.get("map")["en"], client.get("map", about=150)["en"]
    assert 40 < len(sample["x"]) < 60
    assert set(zip(*sample.values(), strict=True)) < set(zip(*whole.values(), strict=True))
    assert client.get("topics")["en"][2] == sum(client.get("days", topic=2)["en"]["counts"]) == whole["topics"].count(2)


def test_marks_are_saved_and_used_by_the_next_align(own, serve):
    client = serve(own)
    wrong, right = client.get("pairs", k=2)["pairs"]
    for pair, verdict in ((wrong, False), (right, True)):
        keys = {f"{name}_{side}": pair[side][name] for side in "ab" for name in ("lang", "id")}
        assert client.send("/api/mark", keys | {"right": verdict}).status == 200
        assert client.get("compare", **keys)["right"] is verdict
    assert sorted(pair["right"] for pair in client.get("pairs", show="marked")["pairs"]) == [False, True]
    assert Workspace(own.path).align(SAMPLE / "pairs.tsv").pairs_given == 97
    found = {(pair.id_a, pair.id_b): pair.known for pair in own.pairs(min_confidence=0)}
    assert found[right["a"]["id"], right["b"]["id"]]
    assert (wrong["a"]["id"], wrong["b"]["id"]) not in found


def test_new_documents_show_at_once_and_move_no_other(own, serve):
    client = serve(own)
    before = client.send("/api/map")
    own.index(
        [{"id": "new", "lang": "en", "text": "The train left the station."}, {"id": "x", "lang": "fi", "text": "Juna"}]
    )
    after = client.send("/api/map")
    assert after.headers["X-Workspace-Version"] != before.headers["X-Workspace-Version"]
    np.testing.assert_allclose(after.body["en"]["x"][:-1], before.body["en"]["x"], atol=1e-3)
    assert "train" in " ".join(client.get("overview")["topics"][after.body["en"]["topics"][-1]]["terms"]["en"])
    assert after.body["fi"]["x"] == [None]


def test_embeddings_have_openais_shape_and_find_the_story(demo, client):
    snapshot = Store(demo.path).snapshot()
    model, shelf = f"en@{snapshot.model.fingerprint}", snapshot.shelves["ru"]
    assert model in [each["id"] for each in client.send("/v1/models").body["data"]]
    asked = {"model": model, "input": ["comet", "The central bank raised its interest rate to 5.5 percent"]}
    plain, packed = (
        client.send("/v1/embeddings", asked | {"encoding_format": form}).body for form in ("float", "base64")
    )
    assert (plain["object"], plain["model"], plain["usage"]["total_tokens"]) == ("list", model, 11)
    assert [(each["object"], each["index"]) for each in plain["data"]] == [("embedding", 0), ("embedding", 1)]
    vector = np.frombuffer(base64.b64decode(packed["data"][1]["embedding"]), "<f4")
    np.testing.assert_allclose(vector, plain["data"][1]["embedding"], atol=1e-7)
    assert shelf.ids([(shelf.vectors[:] @ vector).argmax()]) == ["n1003"]
    assert "Input 1 has no known word" in client.send("/v1/embeddings", asked | {"input": ["comet", "qqqzzz"]}).message


def test_an_index_name_keeps_meaning_its_published_model_after_a_refit(own, serve):
    client, store, asked = serve(own), Store(own.path), {"model": "ru@news", "input": "поезд"}

    def record_as_published(target):
        with store.transaction() as transaction:
            transaction.keep_model(target, transaction.snapshot.model.fingerprint)

    record_as_published("https://one.example/news")
    before = client.send("/v1/embeddings", asked).body
    own.remove(since="2025-07")
    refitted = own.align()
    assert client.send("/v1/embeddings", asked).body == before
    assert before["model"] != f"ru@{refitted.model}"
    record_as_published("https://two.example/news")
    assert "different models as 'news'" in client.send("/v1/embeddings", asked).message


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/api/search", b"{", 400, "not JSON"),
        ("/api/search", b"[" * 100_000, 400, "not JSON"),
        ("/api/search", b" " * (LARGEST_BODY + 1), 413, "at most 16 MiB"),
        ("/api/search", [], 400, "JSON object"),
        ("/api/search", {}, 400, "either q"),
        ("/api/search", {"q": {"a": 1}}, 400, "q must be one string"),
        ("/api/search", {"q": "flood", "k": 10**9}, 400, "k must be a whole number from 1 to 500"),
        ("/api/search", {"q": "flood", "sinse": "2025"}, 400, "no parameter 'sinse'"),
        ("/api/search", {"q": "flood", "since": "2025-02-30"}, 400, "2025-02-30"),
        ("/api/search", {"q": "flood", "to": "fi"}, 400, "'fi'"),
        ("/api/document", {"lang": "en", "id": "nothing"}, 404, "has the id 'nothing'"),
        ("/api/document", {"lang": "en", "serial": 10**6}, 404, "replaced or removed"),
        ("/api/mark", None, 405, "Method Not Allowed"),
        ("/api/mark", RATE_RISE | {"right": "false"}, 400, "right must be true, false"),
        ("/api/mark", RATE_RISE | {"right": True, "id_b": "nothing"}, 400, "has the id 'nothing'"),
        ("/api/mark", RATE_RISE | {"right": True, "lang_b": "en"}, 400, "joins two languages"),
        ("/api/mark", RATE_RISE | {"right": True, "seen": False}, 409, "in the meantime"),
        ("/api/move", {"lang": "en", "id": "n2677", "story": "up"}, 400, "or out, or back"),
        ("/api/move", {"lang": "en", "id": "n2677", "story": 10**9}, 400, "No story has the id"),
        ("/api/story", {}, 400, "story is missing"),
        ("/api/stories", {"filter": "outlet"}, 400, "FIELD=VALUE"),
        ("/api/search", {"q": "flood", "offset": 5000}, 400, "only its best 5,000"),
        ("/v1/embeddings", {"model": "en", "input": "flood"}, 404, "LANG@NAME"),
        ("/../app.py", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_why(client, path, body, status, message):
    answer = client.send(path, body)
    assert answer.status == status
    assert message in answer.message


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example@localhost"},
        {"Host": "[bad"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(demo, client, headers):
    assert client.send("/api/overview", headers=headers).status == 403
    assert client.send("/api/mark", RATE_RISE | {"right": False}, headers).status == 403
    assert demo.info().marks == 0


def test_a_token_is_made_unless_it_is_declined(demo, client, serve):
    stranger = client._replace(token=None)
    assert (
        stranger.send("/api/overview").status == stranger.send("/api/mark", RATE_RISE | {"right": True}).status == 401
    )
    assert client.link == f"{client.url}?token={client.token}"
    assert serve(demo).token != client.token
    assert TOKEN not in serve(demo, token=TOKEN).link
    assert serve(demo, no_token=True)._replace(token=None).send("/api/overview").status == 200


def test_a_search_answers_from_the_state_it_began_with(own, serve, monkeypatch):
    client, numbers = serve(own), View.numbers

    def remove_first(view, keys):
        own.remove(keys)
        return numbers(view, keys)

    monkeypatch.setattr(View, "numbers", remove_first)
    first, second = ({hit["id"] for hit in client.get("search", q="central bank", lang="en")["hits"]} for _ in "12")
    assert len(first) == 10
    assert first.isdisjoint(second)


def test_a_token_guards_everything_but_the_pages_files(demo, serve):
    client, bearer = serve(demo, token=TOKEN, allow_hosts=["news.example"]), {"Authorization": f"Bearer {TOKEN}"}
    assert "default-src 'none'" in client.send("/").headers["Content-Security-Policy"]
    for path in ("/api/map", "/v1/models"):
        assert client.send(path).status == client.send(path, headers={"Authorization": "Bearer é"}).status == 401
        assert client.send(path, headers=bearer | {"Host": "news.example"}).status == 200
        assert client.send(path, headers=bearer | {"Host": "other.example"}).status == 403


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0", "no_token": True}, "needs a token"),
        ({"host": "", "no_token": True}, "needs a token"),
        ({"allow_hosts": ["news.example"], "no_token": True}, "needs a token"),
        ({"token": TOKEN, "no_token": True}, "contradicts"),
        ({"token": "short"}, "16 or more"),
    ],
)
def test_an_unsafe_server_does_not_start(demo, monkeypatch, options, message):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It was about to listen."))
    with pytest.raises(PseudoalignError, match=message):
        demo.server(**options)


def test_a_taken_port_and_a_missing_workspace_are_named(demo, client, tmp_path):
    with pytest.raises(PseudoalignError, match="Try another --port"):
        demo.server(port=int(client.url.rstrip("/").rpartition(":")[2]))
    with pytest.raises(PseudoalignError, match="no workspace"):
        Workspace(tmp_path / "none").server()


def test_the_command_serves_on_loopback_until_ctrl_c(demo, client):
    command = [shutil.which("pseudoalign", path=sysconfig.get_path("scripts")), "serve", demo.path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(word for word in process.stderr.readline().split() if word.startswith("http://127.0.0.1:"))
            assert client._replace(url=url, token=url.partition("?token=")[2]).get("overview")["name"] == "demo"
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, "")
