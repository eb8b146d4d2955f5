"""The attributes of the data views: two on results, and one per article index for the links."""

from collections.abc import Iterator

from burstline.query.discover_link import DataView
from burstline.store.documents import FIELDS
from burstline.store.tables import Kind
from burstline_indexer.core.json import Json, json_text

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
    "kind": "Kind",
    "group_text": "Group",
    "cause_text": "Cause",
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
        view["fieldFormatMap"] = json_text(_FORMATS)
    if opensearch:
        return view | {"fields": _field_list(FIELDS[kind])}
    labels = {name: {"customLabel": text} for name, text in _LABELS.items() if name in FIELDS[kind]}
    return view | {"fieldAttrs": json_text(labels)}


def source_view(source: DataView, opensearch: bool) -> Json:
    view = {"title": source.index}
    if source.dates_only:
        view["fieldFormatMap"] = json_text({source.time_field: {"id": "string"}})
    else:
        view["timeFieldName"] = source.time_field
    if opensearch:
        return view | {"fields": _field_list({source.time_field: {"type": "date"}})}
    owner = "burstline, dates" if source.dates_only else "burstline"
    return view | {"name": f"{source.index} by {source.time_field} ({owner})"}


def _field_list(mapping: Json) -> str:
    """A view's fields as JSON, since OpenSearch Dashboards does not look them up by itself."""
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
        for name, field in _leaves(mapping)
    ]
    return json_text(fields)


def _leaves(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, field in mapping.items():
        if "properties" in field:
            yield from _leaves(field["properties"], f"{prefix}{name}.")
        elif field["type"] != "object":
            yield prefix + name, field


def topics_view(prefix: str) -> Json:
    """The topic selector's view. It has no time field, or zooming into a bucket would empty it."""
    return {"title": f"{prefix}-{Kind.ACTIVATION}", "name": f"{prefix} topics"}
