"""The attributes of the data views: two on results, and one per article index for the links."""

import json

from burstline.kibana.queries import Json
from burstline.links import DATE_COLUMN, Source
from burstline.store.documents import FIELDS
from burstline.store.tables import Kind

# A table is filtered on one field. On the range, it keeps every burst that overlaps the picker.
_TIME_FIELDS = {Kind.BURSTS: "date_range", Kind.ACTIVATION: "@timestamp"}
_FORMATS = {
    "discover_url": {"id": "url", "params": {"labelTemplate": "Open documents"}},
    "lift": {"id": "number", "params": {"pattern": "0,0.0"}},
}
_LABELS = {
    "topic": "Topic",
    "start_text": "Start",
    "end_text": "End",
    "status": "Status",
    "hits": "Hits",
    "lift": "Lift",
    "terms": "Terms",
    "headline": "Best headline",
    "discover_url": "Documents",
    "date_range": "Exact span (UTC)",
}
_FIELD_TYPES = {
    "keyword": "string",
    "text": "string",
    "long": "number",
    "integer": "number",
    "double": "number",
}


def result_view(prefix: str, kind: Kind, opensearch: bool) -> Json:
    view = {"title": f"{prefix}-{kind}", "timeFieldName": _TIME_FIELDS[kind]}
    if kind is Kind.BURSTS:
        view["fieldFormatMap"] = json.dumps(_FORMATS)
    if opensearch:
        return view | {"fields": _field_list(FIELDS[kind])}
    labels = {
        name: {"customLabel": label} for name, label in _LABELS.items() if name in FIELDS[kind]
    }
    return view | {"fieldAttrs": json.dumps(labels)}


def source_view(source: Source, opensearch: bool) -> Json:
    view = {"title": source.index} | (
        {} if source.dates_only else {"timeFieldName": source.time_field}
    )
    quoted = "'{}'".format(source.time_field.replace("\\", "\\\\").replace("'", "\\'"))
    present = f"doc.containsKey({quoted}) && doc[{quoted}].size() > 0"
    date = f"doc[{quoted}].value.toLocalDate().toString()"
    if opensearch:
        script = {"scripted": True, "lang": "painless", "script": f"{present} ? {date} : null"}
        column = [{"name": DATE_COLUMN, "type": "string"} | script] if source.dates_only else []
        return view | {"fields": _field_list({source.time_field: {"type": "date"}}, column)}
    view["name"] = (
        f"{source.index} by {source.time_field} (burstline{', dates' * source.dates_only})"
    )
    if source.dates_only:
        field = {"type": "keyword", "script": {"source": f"if ({present}) emit({date})"}}
        view["runtimeFieldMap"] = json.dumps({DATE_COLUMN: field})
    return view


def _field_list(mapping: Json, scripted: list[Json] | None = None) -> str:
    """OpenSearch Dashboards does not look up a view's fields by itself."""
    fields = [
        {
            "name": name,
            "type": _FIELD_TYPES.get(field["type"], field["type"]),
            "esTypes": [field["type"]],
            "scripted": False,
            "searchable": field.get("index", True),
            "aggregatable": field.get("doc_values", True),
            "readFromDocValues": field.get("doc_values", True),
        }
        for name, field in mapping.items()
        if field["type"] != "object"
    ]
    return json.dumps(fields + (scripted or []))
