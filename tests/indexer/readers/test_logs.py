"""Plain logs: their lines, their records, and how they are told from tables."""

import csv
import gzip

import pytest

from burstline_indexer.ingest.preview import preview_files
from burstline_indexer.readers.options import LoadOptions
from tests.support.loading import counts
from tests.support.log_lines import HOST, LEVEL, LINES, STATUS

OPTIONS = LoadOptions(language="english", year=2024)
PYTHON_TRACE = (
    'Traceback (most recent call last):\n  File "a.py", line 1\n    run(a, time)\nKeyError: 1'
)
JAVA_TRACE = (
    "java.io.IOException: stale since 2024-01-01 09:00:00\n\tat a.B.run(B.java:1)\n"
    "Caused by: a.b.Timeout: 5\n\t... 3 more"
)


def documents(path):
    return [row.source for row in preview_files([path], OPTIONS).rows]


def bodies(path):
    return [document.get("body") for document in documents(path)]


@pytest.mark.parametrize("kind", LINES)
def test_a_line_gives_its_time_message_and_fields(write, kind):
    line, message, fields = LINES[kind]
    first, second = documents(write(f"{line}\r\n{line}"))
    assert first == second
    assert (first["@timestamp"][:19], first["body"]) == ("2024-03-13T10:00:00", message)
    assert {name: first.get(name) for name in fields} == fields


def detected(load, cli, *arguments):
    return cli(
        "detect", *arguments, "--index", load.name, *load.site.args, "--format", "json"
    ).json()


def test_the_errors_of_a_python_log_burst(load_anywhere, shared, burstline_cli):
    assert counts(load_anywhere(shared("cases/files/pylog.log"))) == {"added": 260}
    for search in (["deadlock"], ["--filter", f"{LEVEL}=ERROR"]):
        result = detected(load_anywhere, burstline_cli, *search)
        [burst] = result["bursts"]
        assert (result["hits"], burst["peak"][:10]) == (20, "2024-03-31")
        assert "deadlock" in burst["patterns"][0]["template"]


def test_syslog_states_its_year(load_anywhere, shared):
    summary = load_anywhere(shared("cases/files/syslog.log"))
    assert counts(summary) == {"added": 45}
    assert f"{summary['first'][:4]} was assumed" in summary["inputs"][0]["format"]
    assert len(load_anywhere.stored.documents(HOST, "host1")) == 45


def test_an_access_log_has_its_statuses(load_anywhere, shared):
    path = shared("cases/files/nginx.log")
    summary = load_anywhere(path)
    assert (counts(summary), summary["first"]) == ({"added": 45}, "2024-03-01T23:06:29+00:00")
    assert len(load_anywhere.stored.documents(STATUS, "200")) == path.read_text().count('" 200 ')


def test_the_fields_line_of_iis_names_the_columns(load, write):
    load(
        write(
            "#Software: IIS\n#Fields: date time cs-uri-stem sc-status\n2024-03-13 10:00:00 /a 500\n"
            "#Fields: date time sc-status cs-uri-stem\n2024-03-13 10:00:01 404 /b\n2024-03-13 10\n"
        ),
        *("--timezone", "Asia/Tokyo"),
        code=3,
    )
    assert load.stored.values(STATUS) == ["500", "404"]
    assert load.stored.values("@timestamp")[0] == "2024-03-13T10:00:00.000Z"


@pytest.mark.parametrize("trace", [PYTHON_TRACE, JAVA_TRACE], ids=["python", "java"])
@pytest.mark.parametrize(
    ("first", "further"),
    [
        ("2024-03-13 10:00:00,123 ", ""),
        ("web-1  | 2024-03-13 10:00:00,123 ", "web-1  | "),
        ("2024-03-13T10:00:00.1Z stderr F ",) * 2,
        ("2024-03-13T10:00:00.1Z ",) * 2,
        ("Mar 13 10:00:00 web-1 app[1]: ",) * 2,
    ],
    ids=["bare", "compose", "cri", "docker", "syslog"],
)
def test_a_trace_stays_in_its_record(write, trace, first, further):
    lines = [f"{first}ERROR lost", *(further + line for line in trace.split("\n"))]
    assert bodies(write("\n".join([*lines, f"{first}INFO fine"]))) == [f"lost\n{trace}", "fine"]


def test_the_traces_of_two_containers_do_not_mix(write):
    text = "a | 2024-03-13 10:00:00 one\nb | 2024-03-13 10:00:01 two\na |  at x\nb |  at y\nc | up"
    assert sorted(bodies(write(f"{text}\nc | down"))) == ["down", "one\n at x", "two\n at y", "up"]


def test_a_later_crash_is_a_record_of_its_own(write):
    text = "Mar 13 10:00:00 h app[1]: fine\nMar 13 11:00:00 h app[1]: Caused by: a"
    assert bodies(write(text)) == ["fine", "Caused by: a"]


def test_a_line_that_a_runtime_has_cut_is_joined(write):
    text = "2024-03-13T10:00:00.1Z stdout P dead\n2024-03-13T10:00:00.1Z stdout F lock\n"
    assert bodies(write(text)) == ["deadlock"]


def test_a_file_that_starts_inside_a_trace_loses_nothing(load, write):
    cut = PYTHON_TRACE.partition("line 1\n")[2]
    summary = load(write(f"{cut}\n2024-03-13 10:00:00,123 INFO a, b\n", "app.log"))
    assert sorted(load.stored.values("body")) == ["a, b", cut.strip()]
    assert set(load.stored.values("@timestamp")) == {"2024-03-13T10:00:00.123Z"}
    assert "above its first time" in summary["inputs"][0]["format"]


def test_the_zeros_that_truncation_leaves_are_no_text(write):
    assert bodies(write(bytes(5000) + b"2024-03-13 10:00:00 INFO fine\n")) == ["fine"]


def test_a_line_may_be_longer_than_a_cell_of_the_csv_module(write):
    csv.field_size_limit(131_072)  # Its default, which an earlier test may have raised.
    assert bodies(write(f"2024-03-13 10:00:00 {'a' * 200_000}")) == ["a" * 200_000]


def test_a_grown_log_adds_only_its_new_lines(load_anywhere, write):
    line = "Mar 13 10:00:00 web-1 app[1]: lost\n"
    assert counts(load_anywhere(write(2 * line))) == {"added": 2}
    assert counts(load_anywhere(write(3 * line, "rotated"))) == {"added": 1, "unchanged": 2}
    assert counts(load_anywhere(write(f"{3 * line}\tat a\n"))) == {"replaced": 1, "unchanged": 2}
    assert counts(load_anywhere("input", "--year", "2001")) == {"replaced": 3}
    assert load_anywhere.stored.values("@timestamp") == ["2001-03-13T10:00:00.000Z"] * 3


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", "|"])
@pytest.mark.parametrize(
    "time",
    ["2024-03-13 10:00:00", "2024-03-13T10:00:00.123Z", "13/03/2024 10:00", "3/13/24 10:00 AM"],
)
def test_a_table_that_starts_with_a_time_stays_one(write, header, separator, time):
    rows = [["time", "level", "code", "message"]] * header
    rows += [[time, "WARN", "404", "the job is lost"]] * 4
    preview = preview_files([write("\n".join(map(separator.join, rows)), "app.log")], OPTIONS)
    assert preview.plan.parts[0].table.description.startswith("CSV")
    assert [row.source["body"] for row in preview.rows] == ["the job is lost"] * 4


@pytest.mark.parametrize(
    "text",
    [
        "time,message\n" + "2024-03-13 10:00:00,404 not found\n" * 3,
        "message,date\n" + "2024-03-13 10:00:00 ERROR lost,2024-03-14\n" * 3,
        "2024-03-13 10:00:00,123,the job is lost\n" * 3,
        "web-1\t2024-03-13 10:00:00\tthe job is lost\n" * 3,
        "web-1 | 2024-03-13 10:00:00 | the job is lost\n" * 3,
        "the job is lost\t2024-03-13 10:00:00\n" * 3,
        '2024-03-13,"Seen:\n2024-03-13 10:00:00 ERROR a\n2024-03-13 10:00:01 ERROR b"\n' * 3,
        '2024-03-13 10:00:00\tWARN\t"the job is lost for good\n' * 3,
        "Exported 2024-03-13 10:00:00 by hand\nyear,text\n2020,a\n2021,b\n2022,c\n",
    ],
    ids=range(9),
)
def test_a_table_with_the_look_of_a_log_stays_one(write, text):
    preview = preview_files([write(text)], OPTIONS)
    assert (preview.plan.parts[0].table.description[:3], len(preview.rows)) == ("CSV", 3)


def test_a_logger_that_writes_tabs_is_known_by_its_traces(write):
    text = "2024-03-13T10:00:00Z\terror\tlost\nmain.run\n\t/a/main.go:1\n" * 2
    assert bodies(write(text)) == ["lost\nmain.run\n\t/a/main.go:1"] * 2


@pytest.mark.parametrize(("plain", "objects"), [("2024-03-13 10:00:00 starting", 4), ("#\n#", 2)])
def test_json_lines_stay_so_beside_a_plain_line(write, plain, objects):
    text = f"{plain}\n" + '{"time": "2024-03-13 10:00:00", "text": "a"}\n' * objects
    table = preview_files([write(text, "app.log")], OPTIONS).plan.parts[0].table
    assert table.description.startswith("JSON Lines")


def test_a_folder_of_logs_is_read_and_what_has_no_dates_is_named(load, write):
    names = "app.log app.log.1 syslog messages-20240317 access_log access.log.2.gz catalina.out"
    for name in names.split():
        line = f"2024-03-13 10:00:00 in {name}\n".encode()
        write(gzip.compress(line) if name.endswith(".gz") else line, f"logs/{name}")
    write(bytes(range(256)), "logs/lastlog")
    write("About\nThe lines look like this:\n2024-03-13 10:00:00 a\nThe end\n", "logs/README.txt")
    summary = load(write("[  OK  ] Started, at last\n" * 3, "logs/boot.log").parent)
    assert sorted(load.stored.values("body")) == sorted(f"in {name}" for name in names.split())
    assert len(summary["skipped"]) == 3
    assert any("boot.log has no date" in each for each in summary["skipped"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10:00:00.123 [main] INFO a, b\n" * 3, "no date at the start"),
        ("01/03/2024 10:00:00 INFO a\n" * 3, "day or the month"),
        ("2024-03-13 10:00:00 a\n" + ("b" * 99_999 + "\n") * 101, "past the limit"),
    ],
    ids=range(3),
)
def test_a_log_that_cannot_be_read_is_refused_with_its_cause(load, write, text, cause):
    assert cause in load.refusal(write(text))


def test_a_time_that_does_not_exist_is_rejected_alone(load, write):
    text = "2024-02-29 10:00:00 a\n2024-02-30 10:00:00 b\n2024-03-01 10:00:00 c\n"
    assert counts(load(write(text), "--timezone", "Asia/Tokyo", code=3))["rejected"] == 1
    assert [time[5:13] for time in load.stored.values("@timestamp")] == ["02-29T01", "03-01T01"]
