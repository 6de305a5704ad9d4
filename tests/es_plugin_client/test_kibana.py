"""No Kibana runs here: its objects are held to its schemas, and each panel's request is run on the node."""

import datetime
import email
import email.policy

import jsonschema
import orjson
import pytest

from es_plugin_client.fields import Counterpart, MapPlace, StoryFields
from es_plugin_client.kibana import Dates, import_objects, saved_objects
from es_plugin_client.reading import search
from pseudoalign_types import PseudoalignError
from tests.es_plugin_client.samples import START, entries, put

DATES = Dates(START, START + datetime.timedelta(49), complete=True)
TEXT, FLAG, OBJECT = {"type": "string"}, {"type": "boolean"}, {"type": "object"}


def only(required, **properties):
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


META = only(["searchSourceJSON"], searchSourceJSON=TEXT)
# The part of each of Kibana's saved-object schemas that we use. Kibana refuses unknown attributes.
SCHEMAS = {
    "index-pattern": only(
        ["title"], title=TEXT, name=TEXT, timeFieldName=TEXT, sourceFilters=TEXT, fieldFormatMap=TEXT
    ),
    "search": only(
        ["title", "kibanaSavedObjectMeta"],
        title=TEXT,
        description=TEXT,
        columns={"type": "array", "items": TEXT},
        sort={"type": "array", "items": {"type": "array", "items": TEXT, "maxItems": 2}},
        kibanaSavedObjectMeta=META,
    ),
    "lens": only(["title", "state"], title=TEXT, description=TEXT, visualizationType=TEXT, state=OBJECT),
    "dashboard": only(
        ["title", "kibanaSavedObjectMeta"],
        **dict.fromkeys(["title", "description", "panelsJSON", "optionsJSON", "timeFrom", "timeTo"], TEXT),
        timeRestore=FLAG,
        kibanaSavedObjectMeta=META,
    ),
}


def search_source(saved):
    return orjson.loads(saved["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])


def references_used(saved):
    attributes = saved["attributes"]
    match saved["type"]:
        case "lens":
            layers = attributes["state"]["visualization"]["layers"]
            return {f"indexpattern-datasource-layer-{layer['layerId']}" for layer in layers}
        case "search":
            source = search_source(saved)
            return {source["indexRefName"], *(one["meta"]["indexRefName"] for one in source["filter"])}
    return {f"{one['panelIndex']}:{one['panelRefName']}" for one in orjson.loads(attributes.get("panelsJSON", "[]"))}


@pytest.mark.parametrize("dates", [DATES, DATES._replace(complete=False), None])
def test_objects_fit_the_schemas_and_every_reference_leads_somewhere(dates):
    objects = saved_objects("news", dates)
    known = {(saved["type"], saved["id"]) for saved in objects}
    assert len(known) == len(objects) == 9
    for saved in objects:
        jsonschema.validate(saved["attributes"], SCHEMAS[saved["type"]])
        assert {reference["name"] for reference in saved["references"]} == references_used(saved)
        assert {(reference["type"], reference["id"]) for reference in saved["references"]} <= known
    assert ("timeFieldName" in objects[0]["attributes"]) == (dates == DATES)
    assert objects[-1]["attributes"].get("timeFrom") == (dates and "2024-02-20T00:00:00.000Z")


def aggregation(chart):
    """What Lens sends for a chart."""
    state = chart["attributes"]["state"]
    (shown,) = state["visualization"]["layers"]
    layer = state["datasourceStates"]["formBased"]["layers"][shown["layerId"]]
    assert layer["columnOrder"] == [shown["xAccessor"], shown["splitAccessor"], *shown["accessors"]]
    inner = {}
    for column in [layer["columns"][name] for name in reversed(layer["columnOrder"][:-1])]:
        kind, settings = {
            "terms": ("terms", {"size": column["params"].get("size")}),
            "date_histogram": ("date_histogram", {"calendar_interval": "month"}),
            "range": ("histogram", {"interval": 0.25, "min_doc_count": 1}),
        }[column["operationType"]]
        inner = {"by": {kind: {"field": column["sourceField"], **settings}, "aggs": inner}}
    field, _, value = state["query"]["query"].removeprefix("not ").partition(": ")
    query = {"bool": {"must_not": {"term": {field: orjson.loads(value)}}}} if value else {"match_all": {}}
    return {"size": 0, "query": query, "aggs": inner}


def test_each_panel_finds_its_data_on_the_node(node, name):
    wanted = [
        entry._replace(place=MapPlace(row // 10, "floods" if row < 10 else "cricket", 0, 1))
        for row, entry in enumerate(entries(14))
    ]
    stories = [StoryFields("1", "Rain", 12, ["en", "si"]), StoryFields("2", "Rain", 1, ["si"])]
    alone = max(row for row, entry in enumerate(wanted) if entry.document.lang == "si")
    wanted = [entry._replace(story=stories[row == alone]) for row, entry in enumerate(wanted)]
    wanted[1] = wanted[1]._replace(
        counterparts=[Counterpart("ta", "9", None, 0.6), Counterpart("en", "1", "Rain", 0.8)]
    )
    wanted[2] = wanted[2]._replace(counterparts=[Counterpart("si", "0", "වැසි", 0.8)])
    put(node, name, wanted)
    _, *charts, matched, unmatched, _ = saved_objects(name, DATES)

    def bars(chart):
        outer = search(node, name, aggregation(chart))["aggregations"]["by"]["buckets"]
        return [{part["key"]: part["doc_count"] for part in bar["by"]["buckets"]} for bar in outer]

    assert list(map(bars, charts)) == [
        [{"en": 7, "si": 6}, {"si": 1}],
        [{"si": 1}],
        [{"en": 4, "si": 5}, {"en": 1, "si": 2}],
        [{"en": 5, "si": 5}, {"en": 2, "si": 2}],
        [{"en": 1, "si": 1}],
    ]

    def rows(saved):
        (one,), attributes = search_source(saved)["filter"], saved["attributes"]
        query = {"bool": {"must_not" if one["meta"]["negate"] else "filter": one["query"]}}
        order = [{field: direction} for field, direction in attributes["sort"]]
        hits = search(node, name, {"size": 50, "query": query, "sort": order, "fields": attributes["columns"]})
        assert all(hit["fields"].keys() == set(attributes["columns"]) for hit in hits["hits"]["hits"])
        return [hit["fields"] for hit in hits["hits"]["hits"]]

    assert sorted(row["counterparts.title"] for row in rows(matched)) == [["Rain"], ["වැසි"]]
    assert len(rows(unmatched)) == 12


@pytest.mark.parametrize("zone", ["Pacific/Honolulu", "America/New_York", "Asia/Colombo", "Pacific/Auckland"])
def test_the_time_field_falls_on_the_documents_day_in_any_zone(node, name, zone):
    wanted = entries(3)
    put(node, name, wanted)
    field = saved_objects(name, DATES)[0]["attributes"]["timeFieldName"]
    days = {"field": field, "calendar_interval": "day", "time_zone": zone, "format": "yyyy-MM-dd", "min_doc_count": 1}
    found = search(node, name, {"size": 0, "aggs": {"by": {"date_histogram": days}}})["aggregations"]["by"]["buckets"]
    assert {each["key_as_string"] for each in found} == {str(e.document.date) for e in wanted if e.document.date}


def test_the_import_request_and_a_refusal_inside_a_200(proxy):
    objects = saved_objects("news", DATES)
    proxy.fault = lambda *_: (200, orjson.dumps({"success": True, "successCount": 9}))
    address = import_objects(f"{proxy.url}/s/desk/", objects, environ={"ELASTICSEARCH_API_KEY": "a2V5"})
    assert address == f"{proxy.url}/s/desk/app/dashboards#/view/pseudoalign-news-dashboard"
    (request,) = proxy.requests
    assert request.target == "/s/desk/api/saved_objects/_import?overwrite=true"
    assert (request.headers["kbn-xsrf"], request.headers["authorization"]) == ("true", "ApiKey a2V5")
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    (part,) = email.message_from_bytes(head + request.body, policy=email.policy.HTTP).iter_parts()
    assert (part.get_param("name", header="content-disposition"), part.get_filename()) == ("file", "pseudoalign.ndjson")
    assert list(map(orjson.loads, part.get_payload(decode=True).splitlines())) == objects

    moved = [{"type": "dashboard", "id": "pseudoalign-news-dashboard", "destinationId": "4f1c"}]
    proxy.fault = lambda *_: (200, orjson.dumps({"success": True, "successCount": 9, "successResults": moved}))
    assert import_objects(f"{proxy.url}/s/two", objects, environ={}) == f"{proxy.url}/s/two/app/dashboards#/view/4f1c"

    errors = [{"type": "lens", "id": "time", "error": {"type": "missing_references"}}]
    proxy.fault = lambda *_: (200, orjson.dumps({"success": False, "successCount": 6, "errors": errors}))
    with pytest.raises(PseudoalignError, match=r"6 of 9 objects, and refused lens time \(missing_references\)"):
        import_objects(proxy.url, objects, environ={})
