"""Logs as Elastic's integrations and older templates map them give the bursts of plain text."""

import json

import pytest

from burstline_indexer.core.errors import UsageError
from tests.support.indices import add, foreign
from tests.support.logs import INCIDENT, QUERY, service_logs
from tests.support.nodes import private_node, site_of
from tests.support.streams import DAY, at, detect, logged, periods

LOGS = service_logs()
DATE, TEXT, KEYWORD = ({"type": kind} for kind in ("date", "text", "keyword"))
MODELS = [{}, {"fetch": "buckets"}, {"relevance": "cosine"}]


def flat(server):
    """The test Elasticsearch lacks `match_only_text`. This too scores 1 and calls itself text."""
    if server.engine == "opensearch":
        return {"type": "match_only_text"}
    return {"type": "text", "similarity": "boolean"}


def with_message(server, mapping, documents=LOGS, **options):
    return foreign(server, documents, {"@timestamp": DATE, "message": mapping}, **options)


@pytest.fixture(scope="module")
def plain(server):
    return with_message(server, TEXT)


@pytest.fixture(scope="module")
def flat_index(server):
    return with_message(server, flat(server), shards=2)


def assert_incident(result):
    [(start, end)] = periods(result)
    assert INCIDENT[0] <= start < end <= INCIDENT[1]
    assert "deadlock" in result.bursts[0].documents[0].title


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_match_only_text_gives_the_bursts_of_text(server, plain, flat_index, model):
    results = [detect(server, index, QUERY, model=model) for index in (plain, flat_index)]
    assert_incident(results[0])
    assert (periods(results[1]), results[1].hits) == (periods(results[0]), results[0].hits)


@pytest.mark.parametrize(
    ("query", "syntax"),
    [
        (QUERY, "lucene"),
        (f"message:({QUERY})", "lucene"),
        (json.dumps({"match": {"message": QUERY}}), "dsl"),
    ],
)
def test_match_only_text_weighs_the_words_of_any_syntax(server, flat_index, query, syntax):
    assert_incident(detect(server, flat_index, query, syntax=syntax))


def test_words_are_found_in_a_keyword(server, plain):
    kinds = [KEYWORD, *[{"type": "wildcard"}] * (server.engine == "opensearch")]
    for mapping in kinds:
        index = with_message(server, mapping)
        result = detect(server, index, "Database DEADLOCK error")
        assert_incident(result)
        assert result.hits == detect(server, plain, QUERY).hits
        assert "message is mapped as keyword" in result.notes[0]
        assert [detect(server, index, word).hits for word in ("dead", "found", ".*")] == [0, 8, 0]
        with pytest.raises(UsageError, match="message is mapped as keyword"):
            detect(server, index, QUERY, model={"relevance": "cosine"})


def test_a_keyword_message_is_searched_beside_other_text_fields(server):
    fields = {"@timestamp": DATE, "message": KEYWORD, "stack_trace": TEXT}
    assert detect(server, foreign(server, LOGS, fields), "deadlock").hits == 8


@pytest.mark.parametrize("older", ["keyword", "flat", "unindexed", "absent"])
def test_a_mapping_that_changed_makes_no_burst(server, older):
    name, cut = server.new_name(), at(11 * DAY).isoformat()
    before = [line for line in LOGS if line["@timestamp"] < cut]
    if older == "absent":
        foreign(server, before, {"@timestamp": DATE}, name=f"{name}-1", dynamic=False)
    else:
        mappings = {"keyword": KEYWORD, "flat": flat(server), "unindexed": TEXT | {"index": False}}
        with_message(server, mappings[older], before, name=f"{name}-1")
    with_message(server, TEXT, LOGS[len(before) :], name=f"{name}-2")
    result = detect(server, f"{name}-*", "upstream")
    searchable = LOGS if older in ("keyword", "flat") else LOGS[len(before) :]
    assert result.hits == sum("upstream" in line["message"] for line in searchable)
    assert result.bursts == ()
    assert older == "flat" or f"{name}-1" in result.notes[0]
    if older == "keyword":
        with pytest.raises(UsageError, match=f"as keyword in {name}-1"):
            detect(server, f"{name}-*", "message:upstream", syntax="lucene")


def test_nested_text_is_refused_by_name(server):
    fields = {"@timestamp": DATE, "log": {"type": "nested", "properties": {"message": TEXT}}}
    index = foreign(server, [{"@timestamp": "2024-01-01", "log": {"message": "flood"}}], fields)
    for search in (
        {},
        {"text_fields": ("log.message",)},
        {"query": "", "filters": {"log.message": "flood"}},
        {"query": "log.message:flood", "syntax": "lucene"},
    ):
        with pytest.raises(UsageError, match="'log', which is mapped as nested"):
            detect(server, index, **search)
    nested = {"nested": {"path": "log", "query": {"match": {"log.message": "flood"}}}}
    assert detect(server, index, json.dumps(nested), syntax="dsl").hits == 1


def test_the_cosine_works_on_a_time_field_of_another_format(server):
    fields = {"@timestamp": DATE | {"format": "epoch_second"}, "message": TEXT}
    index = foreign(server, [{"@timestamp": 10**9, "message": "flood"}], fields)
    assert detect(server, index, model={"relevance": "cosine"}).hits == 1


def test_data_streams_and_logsdb_give_the_bursts_of_a_plain_index():
    # A private node, as this build cannot delete a data stream.
    with private_node() as node, site_of(node) as site:
        plain = with_message(site, TEXT)
        logsdb = {"index.mode": "logsdb"}
        site.connection.request(
            "PUT", "/logsdb", {"settings": logsdb, "mappings": {"properties": {"message": TEXT}}}
        )
        for name, settings, message in (("stream", {}, TEXT), ("logs", logsdb, flat(site))):
            template = {"settings": settings, "mappings": {"properties": {"message": message}}}
            body = {"index_patterns": [name], "data_stream": {}, "template": template}
            site.connection.request("PUT", f"/_index_template/{name}", body)
        for name in ("logsdb", "stream", "logs"):
            add(site, name, LOGS)
            for model in (*MODELS, {"paper": True}):
                expected = detect(site, plain, QUERY, model=model)
                assert expected.bursts
                assert periods(detect(site, name, QUERY, model=model)) == periods(expected)


@pytest.mark.parametrize(
    ("query", "syntax"),
    [
        ("log.levl:ERROR", "lucene"),
        ("flood AND NOT (log.levl : [a TO b])", "lucene"),
        ("_exists_:log.levl", "lucene"),
        ('{"bool": {"filter": [{"term": {"log.levl": "ERROR"}}]}}', "dsl"),
        ('{"multi_match": {"query": "flood", "fields": ["log.levl^2"]}}', "dsl"),
        ('{"query_string": {"query": "log.levl:ERROR"}}', "dsl"),
    ],
)
def test_a_misspelt_field_is_named(server, levels, query, syntax):
    with pytest.raises(UsageError, match=r"no field 'log\.levl'") as refusal:
        detect(server, levels, query, syntax=syntax)
    assert "log.level" in refusal.value.hint


@pytest.fixture(scope="module")
def levels(server):
    return foreign(server, [logged([0], "flood at 10:30")[0] | {"log": {"level": "ERROR"}}])


@pytest.mark.parametrize(
    "query",
    [
        '"at 10:30"',
        r"10\:30",
        r"log.\*:ERROR",
        "*:*",
        "_exists_:log",
        "+flood -log.level:(WARN OR INFO)",
        "@timestamp:[2023-01-01T10:00:00Z TO *] && flood^2",
        "message:/flo{2}d|a:b/",
    ],
)
def test_a_colon_that_names_no_missing_field_is_let_through(server, levels, query):
    assert detect(server, levels, query, syntax="lucene").hits == 1
