"""The Vega data sets that the panels read from the result indices.

Kibana fills in the `%...%` placeholders. A record with a start and an end belongs on screen
whenever it overlaps the time picker, so no query here filters on a single time field.
"""

from burstline.domain.times import Resolution
from burstline_indexer.core.json import Json

MOST_BURSTS = 2000
MOST_CURVES = 10
_BUCKETS_PER_CURVE = 300
_MIN, _MAX = {"%timefilter%": "min"}, {"%timefilter%": "max"}
_CALENDAR = [str(resolution) for resolution in Resolution if resolution.is_calendar]
_BURST_FIELDS = (
    "topic start end start_text end_text status parent resolution hits lift headline kind "
    "group_text cause_text"
)


def formulas(**expressions: str) -> list[Json]:
    return [{"type": "formula", "as": name, "expr": text} for name, text in expressions.items()]


def flatten(field: str, into: str) -> Json:
    return {"type": "flatten", "fields": [field], "as": [into]}


def derived(name: str, source: str | list[str], *transforms: Json) -> Json:
    return {"name": name, "source": source, "transform": list(transforms)}


def _request(name: str, index: str, body: Json, rows_at: str) -> Json:
    """A data set whose rows lie at the path `rows_at` in a search response."""
    return {"name": name, "url": {"index": index, "body": body}, "format": {"property": rows_at}}


def _in_picker(start_field: str, end_field: str, end_bound: str) -> list[Json]:
    return [
        {"range": {start_field: {"lte": _MAX, "format": "epoch_millis"}}},
        {"range": {end_field: {end_bound: _MIN, "format": "epoch_millis"}}},
    ]


def _overlapping(start_field: str, end_field: str, end_bound: str) -> Json:
    must, must_not = "%dashboard_context-must_clause%", "%dashboard_context-must_not_clause%"
    filters = ["%dashboard_context-filter_clause%", *_in_picker(start_field, end_field, end_bound)]
    return {"bool": {"must": [must], "must_not": [must_not], "filter": filters}}


def picker_data(index: str) -> Json:
    """The time picker's range, echoed by an aggregation: placeholders work only in a request."""
    echo = {"field": "start", "format": "epoch_millis", "ranges": [{"from": _MIN, "to": _MAX}]}
    body = {"size": 0, "aggs": {"picker": {"date_range": echo}}}
    return _request("picker", index, body, "aggregations.picker.buckets")


def burst_data(index: str) -> Json:
    body = {
        "size": MOST_BURSTS,
        "_source": _BURST_FIELDS.split(),
        "sort": [{"score": "desc"}],
        "query": _overlapping("start", "end", "gte"),
    }
    transform = formulas(
        topic="datum._source.topic",
        place="datum._source.group_text || datum._source.cause_text",
        is_drop="datum._source.kind == 'drop'",
        start="time(toDate(datum._source.start))",
        end="time(toDate(datum._source.end))",
        dated=f"indexof({_CALENDAR}, datum._source.resolution) >= 0",
    )
    return _request("bursts", index, body, "hits.hits") | {"transform": transform}


def unfiltered_data(index: str) -> Json:
    """Whether the time range has any bucket, whatever the dashboard's filters."""
    query = {"bool": {"filter": _in_picker("@timestamp", "end", "gt")}}
    body = {"size": 1, "_source": ["topic"], "query": query}
    return _request("unfiltered", index, body, "hits.hits")


def curve_data(index: str) -> list[Json]:
    """`topics`, the most active first, and their `buckets`, merged to what a panel can show."""
    measures = {
        "activation": {"max": {"field": "activation"}},
        "hits": {"avg": {"field": "hits"}},
        "expected": {"avg": {"field": "expected"}},
        "width": {"avg": {"field": "bucket_s"}},
        "start": {"min": {"field": "@timestamp"}},
        "end": {"max": {"field": "end"}},
    }
    over_time = {
        "field": "@timestamp",
        "interval": {"%autointerval%": _BUCKETS_PER_CURVE},
        "min_doc_count": 1,
    }
    topics = {
        "terms": {"field": "topic", "size": MOST_CURVES, "order": {"highest": "desc"}},
        "aggs": {
            "highest": {"max": {"field": "activation"}},
            "widest": {"max": {"field": "bucket_s"}},
            "dated": {"filter": {"terms": {"resolution": _CALENDAR}}},
            "curve": {"date_histogram": over_time, "aggs": measures},
        },
    }
    body = {"size": 0, "query": _overlapping("@timestamp", "end", "gt"), "aggs": {"topics": topics}}
    # Runs may have stored buckets of several widths. Counts are scaled to the widest.
    scaled = "datum.bucket.{}.value * datum.width_s / datum.bucket.width.value"
    per_topic = formulas(
        topic="datum.found.key",
        width_s="datum.found.widest.value",
        dated="datum.found.dated.doc_count > 0",
    )
    per_bucket = formulas(
        start="datum.bucket.start.value",
        end="datum.bucket.end.value",
        activation="datum.bucket.activation.value",
        hits=scaled.format("hits"),
        expected=scaled.format("expected"),
    )
    return [
        _request("curves", index, body, "aggregations.topics"),
        derived("topics", "curves", flatten("buckets", "found"), *per_topic),
        derived("buckets", "topics", flatten("found.curve.buckets", "bucket"), *per_bucket),
    ]
