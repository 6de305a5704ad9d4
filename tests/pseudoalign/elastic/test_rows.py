"""Reading and enriching an index as it is. The texts are model-written."""

import subprocess
import sys

import pytest

from es_plugin_client.connection import path
from es_plugin_client.fields import line
from es_plugin_client.reading import count
from pseudoalign import PseudoalignError, Workspace
from tests.es_plugin_client.proxy import refusal
from tests.world import news

EN, RU = (news(lang, range(4)) for lang in ("en", "ru"))


@pytest.fixture
def fill(node, url, name):
    def fill(*sources, **properties):
        node.request("PUT", path(name), {"mappings": {"properties": properties}})
        lines = b"".join(line({"index": {"_id": str(n)}}) + line(source) for n, source in enumerate(sources))
        assert not node.request("POST", path(name, "_bulk"), lines, refresh="true")["errors"]
        return {"es": url, "index": name}

    return fill


@pytest.fixture
def new(tmp_path):
    return Workspace(tmp_path / "new")


@pytest.fixture
def bilingual(fill):
    bodies = [{"en": EN[0]["text"]}, {"ru": RU[1]["text"], "en": ""}, {"en": EN[2]["text"], "ru": RU[2]["text"]}]
    return fill(*({"body": body | {"raw": "<p>"}} for body in bodies))


def ids(workspace, remote, lang):
    return sorted(hit.id for hit in workspace.search(EN[0]["text"], lang="en", to=lang, **remote))


@pytest.mark.parametrize(
    ("form", "dates"),
    [
        ("dd/MM/yyyy", {"01/02/2024": "2024-02-01"}),
        ("yyyy-dd-MM", {"2024-01-02": "2024-02-01"}),
        ("epoch_second", {86400: "1970-01-02"}),
        (
            "strict_date_optional_time||epoch_millis",
            {-50_000_000_000: "1968-06-01", 5_000_000_000: "1970-02-27", "2024-03": "2024-03-01"}
            | {"2024-03-01T23:30:00-05:00": "2024-03-01", ("2024-05-06", "2025-01-01"): "2024-05-06"},
        ),
    ],
)
def test_dates_are_read_by_the_mapping(new, copy, fill, node, name, form, dates):
    remote = fill(*({"text": EN[0]["text"], "date": date} for date in dates), date={"type": "date", "format": form})
    new.index(**remote, lang="en")
    assert [str(document.date) for document in new.documents()] == list(dates.values())
    assert copy.enrich(**remote, lang="en").unreadable == 0
    assert count(node, name, {"terms": {"pseudoalign.date": list(dates.values())}}) == len(dates)


def test_a_field_for_each_language_is_read_in_one_run(new, bilingual):
    new.index(**bilingual, text_column="body.{lang}")
    read = {document.key: (document.text, document.fields) for document in new.documents()}
    texts = {("en", "0"): EN[0], ("en", "2"): EN[2], ("ru", "1"): RU[1], ("ru", "2"): RU[2]}
    assert read == {key: (one["text"], {"body": {"raw": "<p>"}}) for key, one in texts.items()}


@pytest.mark.parametrize("together", [True, False])
def test_each_language_keeps_its_vector_through_reruns_and_a_refit(copy, bilingual, together):
    runs = [{"text_column": f"body.{lang}", "lang": lang} for lang in ("en", "ru")]
    runs = [{"text_column": "body.{lang}"}] if together else runs
    for run in runs:
        copy.enrich(**bilingual, **run)
    assert (ids(copy, bilingual, "en"), ids(copy, bilingual, "ru")) == (["0", "2"], ["1", "2"])
    assert [copy.enrich(**bilingual, **run).written for run in runs] == [0] * len(runs)
    copy.align(method="lsi")
    assert copy.enrich(**bilingual, **runs[0]).serving
    assert (ids(copy, bilingual, "en"), ids(copy, bilingual, "ru")) == (["0", "2"], ["1", "2"])
    assert copy.search(like="1", lang="ru", to="en", **bilingual)


def test_a_vector_goes_with_its_text_and_for_no_other_reason(copy, fill, node, name):
    remote = fill(*({"text": one["text"], "lang": "en", "at": "2024-01-01"} for one in EN[:3]), at={"type": "keyword"})
    copy.enrich(**remote, date_column="at")
    node.request("POST", path(name, "_update", "0"), {"doc": {"at": "soon"}})
    node.request("POST", path(name, "_update", "1"), {"doc": {"text": None}})
    assert (copy.enrich(**remote, date_column="at").kept, ids(copy, remote, "en")) == (1, ["0", "2"])
    with pytest.raises(PseudoalignError, match=r"nothing was written.*and not de"):
        copy.enrich(**remote, lang_column="", lang="de")


def test_text_in_an_array_of_objects(new, copy, fill):
    remote = fill({"parts": [{"text": EN[0]["text"], "kind": "lead"}, {"image": 1}, {"text": "End"}], "lang": ["en"]})
    new.index(**remote, text_column="parts.text")
    [document] = new.documents()
    assert (document.text, document.fields) == (f"{EN[0]['text']}\nEnd", {"parts": [{"kind": "lead"}, {"image": 1}]})
    copy.enrich(**remote, text_column="parts.text")
    assert ids(copy, remote, "en") == ["0"]


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"query": "desk:sport"}, "13"),
        ({"query": '{"query": {"term": {"desk": "home"}}}'}, "02"),
        ({"since": "2024-03", "until": "2024-03"}, "12"),
        ({"until": "2024-03-01", "query": {"term": {"desk": "sport"}}}, "1"),
    ],
)
def test_a_part_of_an_index(new, fill, part, expected):
    dates = ["2024-02-29T23:30:00-05:00", "2024-03-01T00:30:00+05:00", "2024-03-31T23:30:00-05:00", None]
    remote = fill(*({"text": "a", "date": date, "desk": ["home", "sport"][n % 2]} for n, date in enumerate(dates)))
    new.index(**remote, lang="en", **part)
    assert "".join(document.id for document in new.documents()) == expected


def test_enrich_takes_a_query_too(copy, fill):
    remote = fill(*({"text": one["text"], "n": n} for n, one in enumerate(EN)))
    copy.enrich(**remote, lang="en", query="n:>1")
    assert ids(copy, remote, "en") == ["2", "3"]


def test_invalid_documents_are_skipped_only_on_request_and_listed(new, fill, caplog):
    remote = fill({"text": "a", "lang": "en"}, {"lang": "en"}, {"text": "c"})
    with pytest.raises(PseudoalignError, match="_id 1"):
        new.index(**remote)
    with pytest.raises(PseudoalignError, match=r"nosuch|None of the 3"):
        new.index(**remote, text_column="nosuch", skip_invalid=True)
    caplog.clear()
    assert new.index(**remote, skip_invalid=True).added == 1
    assert all(told in caplog.text for told in ("_id 1: no 'text'", "_id 2: no language", "listed above: 2."))
    with pytest.raises(PseudoalignError, match="for reading an --index"):
        new.index(EN, skip_invalid=True)


@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        (["index", "--text-column", "nosuch"], None),
        (["index", "--id-column", "lang"], None),
        (["index"], "/_search"),
        (["enrich", "--text-column", "nosuch"], None),
        (["enrich"], "_bulk"),
        (["enrich", "--slice", "0/2"], "_bulk"),
        (["publish"], "_bulk"),
        (["search", "word"], None),
    ],
)
def test_a_command_that_fails_with_a_connection_open_exits(copy, fill, node, name, proxy, arguments, refused):
    fill(*({"text": f"{EN[0]['title']} {n}", "lang": "en"} for n in range(600)))
    proxy.fault = lambda request, forward: refusal(400, "no") if refused and request.to(refused) else forward(request)
    command, *options = arguments
    options += ["--es", proxy.url, "--index", f"{name}-ours" if command == "publish" else name]
    script = "from pseudoalign.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, command, copy.path, *options], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr[:7], done.stderr.count(b"\n")) == (1, b"Error: ", 1)
