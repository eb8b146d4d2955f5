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
_BURST_FIELDS = "topic start end start_text end_text status parent resolution hits lift headline"


def formulas(**expressions: str) -> list[Json]:
    return [{"type": "formula", "as": name, "expr": text} for name, text in expressions.items()]


def _in_picker(start_field: str, end_field: str, end_bound: str) -> list[Json]:
    return [
        {"range": {start_field: {"lte": _MAX, "format": "epoch_millis"}}},
        {"range": {end_field: {end_bound: _MIN, "format": "epoch_millis"}}},
    ]


def _overlapping(start_field: str, end_field: str, end_bound: str) -> Json:
    return {
        "bool": {
            "must": ["%dashboard_context-must_clause%"],
            "must_not": ["%dashboard_context-must_not_clause%"],
            "filter": [
                "%dashboard_context-filter_clause%",
                *_in_picker(start_field, end_field, end_bound),
            ],
        }
    }


def picker_data(index: str) -> Json:
    """Placeholders work only inside a request, so the picker's ends come back in an answer."""
    echo = {"field": "start", "format": "epoch_millis", "ranges": [{"from": _MIN, "to": _MAX}]}
    body = {"size": 0, "aggs": {"picker": {"date_range": echo}}}
    return {
        "name": "picker",
        "url": {"index": index, "body": body},
        "format": {"property": "aggregations.picker.buckets"},
    }


def burst_data(index: str) -> Json:
    body = {
        "size": MOST_BURSTS,
        "_source": _BURST_FIELDS.split(),
        "sort": [{"score": "desc"}],
        "query": _overlapping("start", "end", "gte"),
    }
    return {
        "name": "bursts",
        "url": {"index": index, "body": body},
        "format": {"property": "hits.hits"},
        "transform": formulas(
            topic="datum._source.topic",
            start="time(toDate(datum._source.start))",
            end="time(toDate(datum._source.end))",
            dated=f"indexof({_CALENDAR}, datum._source.resolution) >= 0",
        ),
    }


def unfiltered_data(index: str) -> Json:
    """Whether the time range has any bucket, whatever the dashboard's filters."""
    query = {"bool": {"filter": _in_picker("@timestamp", "end", "gt")}}
    body = {"size": 1, "_source": ["topic"], "query": query}
    return {
        "name": "unfiltered",
        "url": {"index": index, "body": body},
        "format": {"property": "hits.hits"},
    }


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
    return [
        {
            "name": "curves",
            "url": {"index": index, "body": body},
            "format": {"property": "aggregations.topics"},
        },
        {
            "name": "topics",
            "source": "curves",
            "transform": [
                {"type": "flatten", "fields": ["buckets"], "as": ["found"]},
                *formulas(
                    topic="datum.found.key",
                    width_s="datum.found.widest.value",
                    dated="datum.found.dated.doc_count > 0",
                ),
            ],
        },
        {
            "name": "buckets",
            "source": "topics",
            "transform": [
                {"type": "flatten", "fields": ["found.curve.buckets"], "as": ["bucket"]},
                *formulas(
                    start="datum.bucket.start.value",
                    end="datum.bucket.end.value",
                    activation="datum.bucket.activation.value",
                    hits=scaled.format("hits"),
                    expected=scaled.format("expected"),
                ),
            ],
        },
    ]
