"""An answer with no hits says why, on every engine."""

import pytest

from tests.support.indices import foreign
from tests.support.streams import DAY, at, detect, load

LINES = [
    (
        "Database deadlock detected",
        {"level": "ERROR", "desk": "North Sea", "note": "Call Jürgen now"},
    ),
    ("Request served", {"level": "INFO", "desk": "Baltic"}),
]


@pytest.fixture(
    scope="module",
    params=[
        "embedded",
        "elasticsearch",
        "opensearch",
        "elasticsearch foreign",
        "opensearch foreign",
    ],
)
def indexed(request):
    site = request.getfixturevalue(request.param.split()[0])
    timed = [(day * DAY + 61, *LINES[day % 2]) for day in range(10)]
    if "foreign" not in request.param:
        return site, load(site, timed)
    lines = [{"@timestamp": at(t).isoformat(), "body": text, **more} for t, text, more in timed]
    kinds = {"@timestamp": "date", "body": "text", "note": "text", "level": "keyword"}
    return site, foreign(site, lines, {name: {"type": kind} for name, kind in kinds.items()})


@pytest.mark.parametrize(
    ("search", "said"),
    [
        ({"query": "dedlock"}, ["No document has 'dedlock' in ", "body.", "mean 'deadlock'?"]),
        ({"query": "detectde"}, ["Did you mean 'detected'?"]),
        ({"query": "database zebra", "match": "all"}, ["No document has 'zebra' in "]),
        ({"query": "jürgen"}, ["It stands in note, which is not searched"]),
        ({"query": "level=zebra"}, ["use --filter FIELD=VALUE"]),
        ({"query": "database served", "match": "all"}, ["body", "no document has them all"]),
        ({"filters": {"level": "error"}}, ["level=error matches no", "mean level=ERROR?"]),
        ({"filters": {"level": "EROR"}}, ["Did you mean level=ERROR?"]),
        ({"filters": {"desk": "North"}}, ["Did you mean desk=North Sea?"]),
        ({"filters": {"level": "Baltic"}}, ["'Baltic' stands in desk."]),
        ({"filters": {"level": "INFO"}}, ["body", "passes level=INFO"]),
        (
            {"filters": {"level": "INFO", "desk": "North Sea"}},
            ["No document in this span passes level=INFO, desk=North Sea."],
        ),
        ({"start": at(9 * DAY)}, ["body", "outside this span"]),
        ({"start": "2025"}, ["in this span", "from 2024-01-01 00:01 to 2024-01-10 00:01"]),
    ],
    ids=str,
)
def test_the_first_note_names_the_cause(indexed, search, said):
    result = detect(*indexed, **{"query": "deadlock"} | search)
    assert result.hits == 0
    assert [part for part in said if part not in result.notes[0]] == [], result.notes


@pytest.mark.parametrize(
    ("query", "syntax", "said"),
    [
        ("level:error AND deadlock", "lucene", "matches level:error. Did you mean level:ERROR?"),
        ("level:ERROR AND dedlock", "lucene", "Did you mean 'deadlock'?"),
        ('{"term": {"level": "error"}}', "dsl", "Did you mean level:ERROR?"),
        ("level:INFO AND deadlock", "lucene", "as a whole in body"),
    ],
)
def test_a_part_of_a_lucene_or_dsl_query_is_named(server, query, syntax, said):
    lines = [{"@timestamp": "2024-01-01", "body": text, **more} for text, more in LINES]
    index = foreign(server, lines, {"@timestamp": {"type": "date"}, "level": {"type": "keyword"}})
    assert said in detect(server, index, query, syntax=syntax).notes[0]


@pytest.mark.parametrize("output", ["table", "markdown", "csv", "json"])
@pytest.mark.parametrize("command", ["detect", "discover", "sweep"])
def test_every_command_and_format_shows_it(embedded, burstline_cli, command, output):
    index = load(embedded, [(0, *LINES[0])])
    query = () if command == "discover" else ("deadlock",)
    options = ("--index", index, "--filter", "level=error", "--format", output, *embedded.args)
    outcome = burstline_cli(command, *query, *options)
    assert "Did you mean level=ERROR?" in " ".join((outcome.out + outcome.err).split())
