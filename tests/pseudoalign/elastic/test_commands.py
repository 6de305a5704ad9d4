"""The commands, end to end on the sample that ships with the package."""

import logging
import re
import shutil
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import orjson
import pytest
from click.testing import CliRunner

from es_plugin_client.connection import path
from es_plugin_client.fields import line
from es_plugin_client.reading import count
from es_plugin_client.searching import VectorIndex
from pseudoalign import Workspace
from pseudoalign.cli.main import main
from pseudoalign_types import PseudoalignError
from tests.es_plugin_client.samples import aliases, sources

SAMPLE = Path(str(files("pseudoalign.demo") / "sample"))
DOCS = Path(__file__).parents[3] / "docs" / "elasticsearch.md"
ODD_FIELDS = {"year": 2020, "share": 0.5, "live": True, "tags": ["a", "B b", None], "desk": {"city": "Selda"}}
SEARCHES = [
    {"text": "pharmacies have no insulin"},
    {"text": "opposition party election", "to": "ru", "since": "2025-04", "until": "2025-04"},
    {"like": "n1067", "lang": "en", "within": "3d"},
    {"like": "n1067", "lang": "en", "to": ["en", "ar"]},
    {"queries": {"1": "football final", "2": "qqqq", "3": "наводнение"}},
]


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("aligned"))
    workspace.index(sorted(SAMPLE.glob("*.jsonl")))
    workspace.index([{"id": "odd", "lang": "ru", "text": "В аптеках нет инсулина", **ODD_FIELDS}])
    workspace.index([{"id": "empty", "lang": "ru", "text": ""}])
    workspace.align(SAMPLE / "pairs.tsv")
    return workspace


@pytest.fixture
def workspace(aligned, tmp_path):
    return Workspace(shutil.copytree(aligned.path, tmp_path / "workspace"))


@pytest.fixture
def remote(url, name):
    return {"es": url, "index": name}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    logging.getLogger("pseudoalign").handlers.clear()
    assert result.exit_code == 0, result.stderr
    return result


def refit(workspace):
    before = workspace.info().model
    workspace.align(SAMPLE / "gold.tsv", method="lsi")
    assert workspace.info().model != before


def assert_same_hits(found, expected):
    assert [hit.score for hit in found] == pytest.approx([hit.score for hit in expected], abs=2e-3)
    assert {hit._replace(rank=0, score=0) for hit in found} == {hit._replace(rank=0, score=0) for hit in expected}
    assert found


def test_a_published_index_answers_like_the_workspace(workspace, remote, node, name):
    told = run("publish", workspace.path, "--es", remote["es"], "--index", name).stderr
    assert re.search(r"holds 314 documents.*\n.*no known word or language: 1\.", told)
    for search in SEARCHES:
        assert_same_hits(workspace.search(**search, **remote, k=3), workspace.search(**search, k=3))
    for field in ("year=2020", "share=0.5", "live=true", "tags=B b", "desk.city=Selda", "tags=b", "tags=null"):
        search = {"text": "insulin", "lang": "en", "filter": [field.split("=")]}
        expected = [] if field in ("tags=b", "tags=null") else ["odd"]
        assert [[hit.id for hit in workspace.search(**search, **where)] for where in (remote, {})] == [expected] * 2

    stored, pairs = sources(node, name), workspace.pairs()
    links = {
        (key, f"{o['lang']}:{o['id']}", o["title"]) for key, s in stored.items() for o in s.get("counterparts", ())
    }
    assert links == {(f"{p.lang_a}:{p.id_a}", f"{p.lang_b}:{p.id_b}", p.title_b) for p in pairs} | {
        (f"{p.lang_b}:{p.id_b}", f"{p.lang_a}:{p.id_a}", p.title_a) for p in pairs
    }
    assert [key for key, source in stored.items() if not {"topic", "map"} <= source.keys()] == ["ru:empty"]


def test_the_recipes_of_the_manual_work(workspace, remote, node, name):
    workspace.publish(**remote)
    shown = run("search", workspace.path, "insulin", "--es", remote["es"], "--index", name, "--show-query").stdout
    vector = orjson.loads(shown.split("\n", 1)[1])["knn"]["query_vector"]
    tops = []
    for target, body in re.findall(r"```console\nPOST /news(\S+)\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.S):
        request = orjson.loads(body.replace("VECTOR", str(vector)))
        top = node.request("POST", f"/{name}{target}", request)["hits"]["hits"][0]
        vector = top.get("fields", {}).get("vector", vector)
        tops.append(top["_id"])
    counterparts = {f"{one['lang']}:{one['id']}" for one in sources(node, name)["en:n1067"]["counterparts"]}
    assert len(tops) == 6
    assert set(tops) <= {"en:n1067", "ru:odd", *counterparts}
    assert len(set(tops)) > 1


def glossed(node, name, field, text):
    hits = node.request("POST", path(name, "_search"), {"query": {"match": {field: text}}, "size": 20})["hits"]["hits"]
    return [hit["_source"] for hit in hits]


def test_a_plain_match_finds_other_languages_through_refits_and_updates(workspace, remote, node, name):
    workspace.publish(**remote, gloss=["EN", "ru"])
    found = glossed(node, name, "gloss.en", "floods")
    assert {source["lang"] for source in found} == {"en", "ru", "ar"}
    assert not any("gloss" in source for source in found)
    assert workspace.publish(**remote).changed == 0

    edited = path(name, "_update", f"{found[0]['lang']}:{found[0]['id']}")
    node.request("POST", edited, {"doc": {}, "detect_noop": False}, refresh="true")
    assert found[0] not in glossed(node, name, "gloss.en", "floods")
    assert workspace.publish(**remote).changed == 1
    assert found[0] in glossed(node, name, "gloss.en", "floods")
    workspace.align()
    workspace.publish(**remote)
    assert "en" in {source["lang"] for source in glossed(node, name, "gloss.ru", "инсулин")}

    for filter in ({"topics": ["health", "sport"]}, {"topics!": "health"}):
        search = {"text": '"insulin" -football', "filter": filter, "k": 3}
        assert ids(workspace.search(**search, **remote)) == ids(workspace.search(**search))
    run("publish", workspace.path, "--es", remote["es"], "--index", name, "--no-gloss")
    assert not workspace.publish(**remote).switched
    assert glossed(node, name, "gloss.en", "floods") == []
    with pytest.raises(PseudoalignError, match="--gloss fr: the model knows only"):
        workspace.publish(**remote, gloss="fr")


def ids(hits):
    return {hit.id for hit in hits}


def test_updates_then_a_refit(workspace, remote, node, name, tmp_path):
    workspace.publish(**remote)
    title = next(pair.title_a for pair in workspace.pairs(lang="en") if pair.id_a == "n1067")
    workspace.remove("n1067", lang="en")
    workspace.index([{"id": "new", "lang": "de", "text": "Kein Insulin"}])
    update = workspace.publish(**remote)
    assert (update.added, update.deleted, update.switched) == (1, 1, False)
    assert 1 <= update.changed <= 2
    assert title not in str(sources(node, name))
    workspace.remove("new")
    workspace.publish(**remote)

    before = workspace.search("football final")
    refit(workspace)
    assert_same_hits(workspace.search("football final", **remote), before)
    workspace.export_model(tmp_path / "model")
    with pytest.raises(PseudoalignError, match=r"which this workspace does not have.*export WS DIR --model"):
        Workspace(tmp_path / "model").search("football final", **remote)

    assert workspace.publish(**remote).switched
    assert list(workspace.info().published.values()) == [workspace.info().model]
    found = Workspace(tmp_path / "model").search(like="n1031", lang="en", k=1, **remote)
    assert_same_hits(found, workspace.search(like="n1031", lang="en", k=1))


def test_a_search_whose_index_is_replaced_under_it_starts_over(workspace, remote, name, proxy):
    workspace.publish(**remote)
    refit(workspace)

    def fault(request, forward):
        if request.to("_msearch"):
            proxy.heal()
            workspace.publish(**remote)
        return forward(request)

    proxy.fault = fault
    found = workspace.search("football final", k=1, es=proxy.url, index=name)
    assert_same_hits(found, workspace.search("football final", k=1))


@pytest.mark.parametrize(("moment", "switched"), [(b'"digest":', False), (b"is_write_index", True)])
def test_a_killed_publisher_leaves_a_searchable_index(workspace, remote, node, name, proxy, moment, switched):
    workspace.publish(**remote)
    old = workspace.info().model
    refit(workspace)
    new = workspace.info().model

    def fault(request, forward):
        answer = forward(request)
        if moment in request.body and request.method == "POST":
            publisher.kill()
        return answer

    proxy.fault = fault
    command = ["publish", workspace.path, "--es", proxy.url, "--index", name]
    publisher = subprocess.Popen([sys.executable, "-c", "from pseudoalign.cli.main import main; main()", *command])
    assert publisher.wait() == -signal.SIGKILL
    assert (count(node, name), VectorIndex(node, name).model) == (314, new if switched else old)
    workspace.align(SAMPLE / "pairs.tsv", method="lsi")
    assert workspace.search("football final", **remote)
    result = workspace.publish(**remote)
    assert aliases(node, name) == {result.name: [name]}


def test_an_existing_index_is_read_enriched_by_workers_and_searched(aligned, remote, node, name, tmp_path):
    documents = [one for one in aligned.documents() if one.date]
    lines = []
    for one in documents:
        story = {"article": {"words": one.text}, "head": one.title, "locale": one.lang.upper(), "id": one.id}
        lines += [
            line({"index": {}}),
            line(story | {"at": f"{one.date}T23:30:00-05:00", "topics": one.fields["topics"]}),
        ]
    node.request("POST", path(name, "_bulk"), b"".join(lines), refresh="true")
    options = ["--es", remote["es"], "--index", name, "--text-column", "article.words", "--lang-column", "locale"]
    options += ["--title-column", "head", "--date-column", "at"]

    run("index", tmp_path / "read", *options)
    read = {(one.key, one.content, one.date) for one in Workspace(tmp_path / "read").documents()}
    assert read == {(one.key, one.content, one.date) for one in documents}

    aligned.export_model(tmp_path / "model")
    worker = Workspace(tmp_path / "model")
    with pytest.raises(PseudoalignError, match=r"nothing was written.*no 'haed'"):
        worker.enrich(**remote, text_column="article.words", lang_column="locale", title_column="haed")
    with pytest.raises(PseudoalignError, match="no slice 2/2"):
        worker.enrich(**remote, slice=(2, 2))
    assert "moves to this model once" in run("enrich", worker.path, *options, "--slice", "0/2").stderr
    assert "serves this model" in run("enrich", worker.path, *options, "--slice", "1/2").stderr
    for search in (*SEARCHES, {"text": "insulin", "filter": {"topics": "health"}}):
        search = {"since": "2000", **search, "k": 3}
        assert_same_hits(worker.search(**search, **remote), aligned.search(**search))
    assert {one["locale"] for one in glossed(node, name, "pseudoalign.gloss.en", "floods")} == {"EN", "RU", "AR"}
    first, body = worker.show_query("insulin", k=1, **remote).split("\n", 1)
    (hit,) = node.request(*first.split(), orjson.loads(body))["hits"]["hits"]
    assert hit["_source"]["topics"] == ["health"]
    assert "0 added, 0 replaced" in run("index", tmp_path / "read", *options).stderr
    run("enrich", worker.path, *options, "--no-gloss")
    assert "wrote 0" in run("enrich", worker.path, *options).stderr
    assert glossed(node, name, "pseudoalign.gloss.en", "floods") == []


def test_kibana_objects_cover_the_workspaces_dates(aligned, tmp_path):
    run("kibana", aligned.path, "--index", "news", "-o", tmp_path / "news.ndjson")
    written = (tmp_path / "news.ndjson").read_text(encoding="utf-8")
    assert written == run("kibana", aligned.path, "--index", "news").stdout
    view, *_, dashboard = map(orjson.loads, written.splitlines())
    first = min(one.date for one in aligned.documents() if one.date)
    assert dashboard["attributes"]["timeFrom"].startswith(str(first))
    assert "timeFieldName" not in view["attributes"]
    with pytest.raises(PseudoalignError, match=r"ends in \.ndjson"):
        aligned.kibana(index="news", output=tmp_path / "news.json")
