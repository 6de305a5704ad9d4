"""Kibana saved objects for a published index: a data view, saved searches and a dashboard."""

import datetime
import os
import secrets
from collections.abc import Mapping
from typing import NamedTuple

import orjson

from pseudoalign_types import PseudoalignError

from .connection import Connection, Json, cloud_url
from .fields import line
from .publishing import check_alias

_SEARCH_SOURCE = "kibanaSavedObjectMeta.searchSourceJSON"
# The shapes below are those of Kibana 8.9, which later versions migrate on import.
_VERSIONS = {"index-pattern": "8.0.0", "search": "7.9.3", "lens": "8.9.0", "dashboard": "8.9.0"}
_NO_QUERY = {"language": "kuery", "query": ""}
_ROWS = "bar_horizontal_stacked"


class Dates(NamedTuple):
    first: datetime.date
    last: datetime.date
    complete: bool
    """Whether every document has a date."""


def saved_objects(alias: str, dates: Dates | None, lang: str = "en") -> list[Json]:
    """Their ids follow from the alias, so importing them again replaces them. `lang` is the one whose gaps show."""
    check_alias(alias)
    objects = _Objects(alias)
    languages = _terms("lang", "Language", 30)
    over_time = _column("date_histogram", "day", "Date", "date", {"interval": "auto", "includeEmptyRows": True})
    bins = {"type": "histogram", "maxBars": "auto", "ranges": [{"from": 0, "to": 1, "label": ""}]}
    confidence = _column("range", "confidence", "Confidence of the best match", "number", bins)
    matched = ["lang", "title", "counterparts.lang", "counterparts.title", "counterparts.confidence", "topic"]
    stories = _terms("story_label", "Story", 15)
    charts = [
        objects.chart("stories", "Top stories", stories, languages, _ROWS),
        objects.chart("missing", f"Stories missing in {lang}", stories, languages, _ROWS, f'not story_langs: "{lang}"'),
        objects.chart("time", "Documents by language over time", over_time, languages)
        if dates
        else objects.chart("time", "Documents by language", languages, None),
        objects.chart("topics", "Topics by language", _terms("topic", "Topic", 20), languages, _ROWS),
        objects.chart("confidence", "Match confidence", confidence, languages),
    ]
    searches = [
        objects.search("matched", "Matched titles side by side", matched, has_counterpart=True),
        objects.search(
            "unmatched", "Documents with no counterpart", ["lang", "id", "title", "story_langs"], has_counterpart=False
        ),
    ]
    return [objects.data_view(dates), *charts, *searches, objects.dashboard([*charts, *searches], dates)]


def ndjson(objects: list[Json]) -> bytes:
    return b"".join(map(line, objects))


def import_objects(url: str, objects: list[Json], *, environ: Mapping[str, str] = os.environ) -> str:
    """Import into the Kibana, or space, at `url`; "cloud" is that of the Cloud id. Returns the dashboard's address."""
    if url == "cloud":
        url = cloud_url(environ.get("ELASTICSEARCH_CLOUD_ID", ""), kibana=True)
    boundary = secrets.token_hex(16)
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="pseudoalign.ndjson"\r\n\r\n'
    body = head.encode() + ndjson(objects) + f"\r\n--{boundary}--\r\n".encode()
    headers = {"content-type": f"multipart/form-data; boundary={boundary}", "kbn-xsrf": "true"}
    with Connection(url, environ=environ) as kibana:
        answer = kibana.request("POST", "/api/saved_objects/_import", body, headers=headers, overwrite="true")
    # The status is 200 even when objects are refused.
    if not answer.get("success") or answer.get("successCount") != len(objects):
        refused = [f"{one['type']} {one['id']} ({one['error']['type']})" for one in answer.get("errors", ())]
        imported = f"Kibana imported {answer.get('successCount', 0)} of {len(objects)} objects"
        raise PseudoalignError(f"{imported}, and refused {', '.join(refused) or 'the others'}.")
    # An id that is taken in another space is replaced by a new one.
    moved = {one["id"]: one.get("destinationId") for one in answer.get("successResults", ())}
    return f"{kibana.url}/app/dashboards#/view/{moved.get(objects[-1]['id']) or objects[-1]['id']}"


def _text(value: object) -> str:
    return orjson.dumps(value).decode()


def _column(operation: str, field: str, label: str, kind: str, parameters: Json) -> Json:
    scale = {"terms": "ordinal", "count": "ratio"}.get(operation, "interval")
    how = {"operationType": operation, "sourceField": field, "dataType": kind, "params": parameters}
    return how | {"label": label, "customLabel": True, "isBucketed": operation != "count", "scale": scale}


def _terms(field: str, label: str, size: int) -> Json:
    order = {"orderBy": {"type": "column", "columnId": "count"}, "orderDirection": "desc"}
    return _column(
        "terms", field, label, "string", {"size": size, "otherBucket": True, "missingBucket": False, **order}
    )


class _Objects:
    def __init__(self, alias: str) -> None:
        self._alias = alias

    def _object(self, kind: str, name: str, attributes: Json, references: list[Json]) -> Json:
        versions = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": _VERSIONS[kind]}
        identity = {"type": kind, "id": f"pseudoalign-{self._alias}-{name}"}
        return identity | {"attributes": attributes, "references": references} | versions

    def _view_as(self, name: str) -> Json:
        return {"type": "index-pattern", "id": f"pseudoalign-{self._alias}-view", "name": name}

    def data_view(self, dates: Dates | None) -> Json:
        hidden = [{"value": name} for name in ("vector", "evidence", "digest", "batch", "gloss.*")]
        attributes = {"title": self._alias, "name": f"{self._alias} (pseudoalign)", "sourceFilters": _text(hidden)}
        as_day = {"id": "date", "params": {"pattern": "YYYY-MM-DD", "timezone": "UTC"}}
        attributes["fieldFormatMap"] = _text({"date": as_day, "day": as_day})
        if dates and dates.complete:  # A time field would hide every undated document.
            attributes["timeFieldName"] = "day"
        return self._object("index-pattern", "view", attributes, [])

    def chart(
        self, name: str, title: str, along: Json, split: Json | None, bars: str = "bar_stacked", query: str = ""
    ) -> Json:
        count = _column("count", "___records___", "Documents", "number", {"emptyAsNull": True})
        columns = {"along": along, **({"split": split} if split else {}), "count": count}
        layer = {
            "layerId": "layer",
            "layerType": "data",
            "seriesType": bars,
            "xAccessor": "along",
            "accessors": ["count"],
        }
        state = {
            "datasourceStates": {
                "formBased": {
                    "layers": {"layer": {"columnOrder": list(columns), "columns": columns, "incompleteColumns": {}}}
                }
            },
            "visualization": {
                "layers": [layer | ({"splitAccessor": "split"} if split else {})],
                "legend": {"isVisible": True, "position": "right"},
                "preferredSeriesType": bars,
                "valueLabels": "hide",
            },
            "query": _NO_QUERY | {"query": query},
            "filters": [],
            "adHocDataViews": {},
            "internalReferences": [],
        }
        attributes = {
            "title": f"{title} [{self._alias}]",
            "description": "",
            "visualizationType": "lnsXY",
            "state": state,
        }
        return self._object("lens", name, attributes, [self._view_as("indexpattern-datasource-layer-layer")])

    def search(self, name: str, title: str, columns: list[str], *, has_counterpart: bool) -> Json:
        view, filter_view = f"{_SEARCH_SOURCE}.index", f"{_SEARCH_SOURCE}.filter[0].meta.index"
        meta = {"type": "exists", "key": "confidence", "negate": not has_counterpart, "disabled": False}
        only = {
            "$state": {"store": "appState"},
            "meta": meta | {"alias": "has a counterpart", "indexRefName": filter_view},
            "query": {"exists": {"field": "confidence"}},
        }
        source = {"query": _NO_QUERY, "filter": [only], "indexRefName": view}
        attributes = {
            "title": f"{title} [{self._alias}]",
            "description": "",
            "columns": columns,
            "sort": [["confidence" if has_counterpart else "date", "desc"]],
            "kibanaSavedObjectMeta": {"searchSourceJSON": _text(source)},
        }
        return self._object("search", name, attributes, [self._view_as(view), self._view_as(filter_view)])

    def dashboard(self, shown: list[Json], dates: Dates | None) -> Json:
        cells = [(0, 0, 24, 18), (24, 0, 24, 18), (0, 18, 48, 12), (0, 30, 28, 18), (28, 30, 20, 18)]
        cells += [(0, 48, 48, 18), (0, 66, 48, 18)]
        panels, references = [], []
        for number, (one, cell) in enumerate(zip(shown, cells, strict=True)):
            place = {"gridData": dict(zip("xywh", cell, strict=True), i=str(number)), "panelIndex": str(number)}
            content = {"type": one["type"], "embeddableConfig": {"enhancements": {}}, "panelRefName": f"panel_{number}"}
            panels.append(place | content | {"version": _VERSIONS["dashboard"]})
            references.append({"type": one["type"], "id": one["id"], "name": f"{number}:panel_{number}"})
        attributes = {
            "title": f"Stories across languages [{self._alias}]",
            "description": "Which stories and topics the languages share.",
            "panelsJSON": _text(panels),
            "optionsJSON": _text({"useMargins": True, "hidePanelTitles": False, "syncColors": True}),
            "kibanaSavedObjectMeta": {"searchSourceJSON": _text({"query": _NO_QUERY, "filter": []})},
            "timeRestore": dates is not None,
        }
        if dates:  # Kibana opens on the last fifteen minutes otherwise. Up to now, so that later documents show.
            end = "now+1d" if dates.last <= datetime.date.today() else f"{dates.last}T23:59:59.999Z"
            attributes |= {"timeFrom": f"{dates.first}T00:00:00.000Z", "timeTo": end}
        return self._object("dashboard", "dashboard", attributes, references)
