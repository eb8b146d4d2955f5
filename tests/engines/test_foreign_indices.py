"""Indices that burstline did not make, with the mappings that real ones have."""

import numpy as np
import pytest
from elasticsearch import Elasticsearch

import burstline
from burstline.domain.options import Search
from burstline.domain.spans import ALL_TIME
from burstline.query.parse import Query
from burstline_indexer.core.errors import UsageError
from tests.support import field_reports
from tests.support.indices import add, foreign
from tests.support.streams import DAY, at, detect, load, logged, periods, prose

TIMES = field_reports.WEAK_THEN_STRONG
BURSTS = [(2250, 2330), (1000, 1150)]
DATE, NANOS, TEXT, KEYWORD = ({"type": kind} for kind in ("date", "date_nanos", "text", "keyword"))
FETCHES = pytest.mark.parametrize("model", [{"fetch": "hits"}, {"fetch": "buckets"}])


def test_the_python_api_takes_an_ordinary_client_and_changes_nothing(server):
    index = foreign(server, logged(TIMES))
    before = server.connection.request("GET", f"/{index}")
    with Elasticsearch(server.url) as client:
        result = burstline.detect(client, index=index, query="flood", filters={"message": "flood"})
        assert burstline.detect(client, index, "flood", end=at(999)).hits == 10
    assert periods(result) == BURSTS
    assert result.to_dataframe()["hits"].tolist() == [41, 16]
    assert server.connection.request("GET", f"/{index}") == before


def test_fields_are_found_in_a_dynamic_mapping(server):
    documents = [
        {"created": at(time).isoformat(), "desk": "North Sea", "post": {"title": "Flood warning"}}
        for time in TIMES
    ]
    index = foreign(server, documents, {"created": DATE})
    result = detect(server, index, filters={"desk": "North Sea"})
    assert (result.time_field, result.text_fields) == ("created", ("post.title",))
    assert result.bursts[0].documents[0].title == "Flood warning"
    assert detect(server, index, filters={"desk": "North"}).hits == 0


def test_ambiguous_fields_are_listed(server):
    index = foreign(server, [], {"sent": DATE, "seen": DATE, "left": TEXT, "right": TEXT})
    for search, choices in [({}, "seen, sent"), ({"time_field": "sent"}, "left, right")]:
        with pytest.raises(UsageError, match="several") as refusal:
            detect(server, index, **search)
        assert choices in refusal.value.hint
    assert detect(server, index, time_field="sent", text_fields=("left",)).hits == 0


@FETCHES
def test_a_pattern_may_mix_dates_nanoseconds_and_indices_without_the_field(server, model):
    name = server.new_name()
    foreign(server, logged(TIMES[::2]), name=f"{name}-a")
    foreign(server, logged(TIMES[1::2]), {"@timestamp": NANOS, "message": TEXT}, name=f"{name}-b")
    foreign(server, [{"message": "flood"}] * 3, {"message": TEXT}, name=f"{name}-c")
    add(server, f"{name}-a", [{"message": "flood"}])
    result = detect(server, f"{name}-*", model=model)
    assert (result.hits, periods(result)) == (88, BURSTS)
    assert result.notes == ("Hits with no @timestamp were left out: 4.",)
    assert detect(server, f"{name}-*", start="1900", end="2400", model=model).hits == 88


def test_a_time_field_that_is_text_somewhere_is_named(server):
    name = server.new_name()
    foreign(server, logged([0]), name=f"{name}-a")
    foreign(server, logged([1]), {"@timestamp": KEYWORD, "message": TEXT}, name=f"{name}-b")
    with pytest.raises(UsageError, match=f"keyword, not a date, in {name}-b"):
        detect(server, f"{name}-*")


def test_a_pattern_that_mixes_in_our_own_index_is_searched_unstemmed(server):
    own = load(server, [(0, "floods"), (1, "flood")])
    foreign(server, logged([2]), name=f"{own}-logs")
    result = detect(server, f"{own}*")
    assert (detect(server, own).hits, result.hits) == (2, 2)
    assert "unstemmed" in result.notes[0]


@FETCHES
def test_a_document_with_several_times_counts_once_at_its_earliest(server, model):
    documents = [
        {"@timestamp": [at(time + 500).isoformat(), at(time).isoformat()], "message": "flood"}
        for time in TIMES
    ]
    index = foreign(server, documents)
    result = detect(server, index, model=model)
    assert (result.hits, periods(result)) == (88, BURSTS)
    assert detect(server, index, start=at(2300), model=model).hits == sum(t >= 2300 for t in TIMES)


def test_without_source_there_are_bursts_and_ids(server):
    result = detect(server, foreign(server, logged(TIMES), _source={"enabled": False}))
    assert periods(result) == BURSTS
    assert result.bursts[0].documents[0].title == result.bursts[0].documents[0].id


def test_documents_dated_in_the_future_are_left_out_unless_asked_for(server):
    index = foreign(server, logged([*TIMES, 9000 * DAY]))
    result = detect(server, index, now=at(DAY))
    assert (result.hits, result.end, periods(result)) == (88, at(TIMES[-1]), BURSTS)
    assert "future" in result.notes[0]
    assert detect(server, index, end="2100", now=at(DAY)).hits == 89


def test_a_data_stream_with_an_english_analyzer_and_match_only_text(opensearch):
    name, request = opensearch.new_name(), opensearch.connection.request
    fields = {"message": {"type": "match_only_text"}, "title": {**TEXT, "analyzer": "english"}}
    template = {"mappings": {"properties": fields}}
    request(
        "PUT",
        f"/_index_template/{name}",
        {"index_patterns": [name], "data_stream": {}, "template": template},
    )
    try:
        add(opensearch, name, logged(TIMES[:40]))
        request("POST", f"/{name}/_rollover")
        add(opensearch, name, [{**item, "title": "floods"} for item in logged(TIMES[40:], "water")])
        assert periods(detect(opensearch, name, model={"method": "kleinberg"})) == BURSTS
        assert (
            detect(opensearch, name, "the flooding", match="all", text_fields=("title",)).hits == 48
        )
    finally:
        request("DELETE", f"/_data_stream/{name}")
        request("DELETE", f"/_index_template/{name}")


def test_a_japanese_word_is_a_phrase(server):
    index = foreign(server, logged([0], "東京都の五輪") + logged([1], "五つの輪"))
    assert detect(server, index, "五輪").hits == 1


@pytest.mark.parametrize(
    ("query", "syntax", "hits"),
    [
        ("flo* AND NOT river", "lucene", 88),
        ("NOT river", "lucene", 88),
        ('{"bool": {"filter": {"term": {"message": "flood"}}}}', "dsl", 89),
        ('{"query": {"match_phrase": {"message": "river flood"}}}', "dsl", 1),
    ],
)
def test_lucene_and_dsl_queries_run_even_when_they_score_nothing(server, query, syntax, hits):
    index = foreign(server, logged(TIMES) + logged([50], "river flood"))
    result = detect(server, index, query, syntax=syntax)
    assert result.hits == hits
    assert periods(result) == (BURSTS if hits > 1 else [])


@pytest.mark.parametrize(
    ("query", "syntax"),
    [
        ("(flood", "lucene"),
        ("{", "dsl"),
        ('{"nope": {}}', "dsl"),
        ('{"a":' * 200 + "1" + "}" * 200, "dsl"),
    ],
)
def test_a_broken_query_is_a_usage_error(server, query, syntax):
    with pytest.raises(UsageError):
        detect(server, foreign(server, logged([0])), query, syntax=syntax)


def test_ruling_out_a_whole_index_leaves_the_scores_alone(server):
    name, random = server.new_name(), np.random.default_rng(1)
    foreign(server, logged([0]) + logged(range(1, 40), prose(random)), name=f"{name}-a")
    foreign(server, logged(range(DAY, DAY + 40)), name=f"{name}-b")
    scores = []
    for filters in [(), (("_index", f"{name}-a"),)]:
        with server.backend.open(Search(index=f"{name}-*", filters=filters)) as view:
            for span in (ALL_TIME, ALL_TIME._replace(end_ms=int(at(9).timestamp()) * 1000)):
                scores.append(view.best_hits(Query("flood"), [span], 1).scores[0])
    assert scores == pytest.approx([scores[0]] * 4)


def test_a_low_result_window_only_makes_pages_smaller(server):
    index = foreign(server, logged(TIMES))
    server.connection.request("PUT", f"/{index}/_settings", {"max_result_window": 25})
    assert periods(detect(server, index)) == BURSTS


def test_too_many_buckets_make_them_wider(server):
    index = foreign(server, logged(range(70_000)))
    with server.backend.open(Search(index=index)) as snapshot:
        histogram = snapshot.histogram(Query("flood"), [ALL_TIME], 1000)
    assert (histogram.width_ms, histogram.counts.sum()) == (5000, 70_000)


def test_placeholder_dates_are_left_out(server):
    ends = [{"@timestamp": time, "message": "flood"} for time in ("0001-01-01", "9999-12-31")]
    result = detect(server, foreign(server, logged(TIMES) + ends), timezone="America/Lima")
    assert (result.hits, periods(result), len(result.notes)) == (88, BURSTS, 2)
    assert result.to_dict()["from"] == "2023-12-31T19:00:00-05:00"
