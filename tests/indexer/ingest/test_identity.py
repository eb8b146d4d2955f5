"""Which rows are one article, on every engine."""

import csv
import io
from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from burstline_indexer.load import LoadOptions, load_files
from burstline_indexer.storage.schema import Article
from burstline_indexer.text.analyzer import Analyzer
from tests.support.loading import Stored, counts

HAMBURG = "id,date,text\n1,2024-03-01,Dockers strike in Hamburg port\n"
GENOA = HAMBURG.replace("Hamburg", "Genoa")
DISK_FULL = "2024-03-01 10:00,disk full\n"


def cities(loader):
    return sorted(text.split()[3] for text in loader.stored.values("body"))


def test_a_guessed_id_never_destroys_a_different_article(load_anywhere, write):
    load_anywhere(write(HAMBURG))
    summary = load_anywhere(write(GENOA))
    assert (counts(summary), summary["shared_ids"]) == ({"added": 1}, 1)
    assert counts(load_anywhere("input")) == {"unchanged": 1}
    assert cities(load_anywhere) == ["Genoa", "Hamburg"]


def test_a_named_id_keeps_the_last_row_and_a_rerun_rewrites_nothing(load_anywhere, write):
    files = write(HAMBURG, "a.csv"), write(GENOA, "b.csv")
    assert counts(load_anywhere(*files, "--id-field", "id")) == {"added": 1, "duplicates": 1}
    assert counts(load_anywhere(*files, "--id-field", "id")) == {"unchanged": 1, "duplicates": 1}
    assert cities(load_anywhere) == ["Genoa"]
    assert "1 row gave way" in load_anywhere.run(*files, "--id-field", "id").err


def test_naming_the_id_afterwards_leaves_one_article(load_anywhere, write):
    load_anywhere(write(HAMBURG, "a.csv"), write(GENOA))
    assert counts(load_anywhere("input", "--id-field", "id")) == {"replaced": 1}
    assert cities(load_anywhere) == ["Genoa"]


def test_a_kibana_export_loaded_again_in_its_own_zone_is_mended(load_anywhere, shared):
    file = shared("data/exports/kibana_discover_logs.csv")
    load_anywhere(file)
    assert counts(load_anywhere(file, "--timezone", "Europe/Istanbul")) == {"replaced": 3}
    times = [f"2024-07-22T07:{minute}:00.000Z" for minute in ("00", "05", "10")]
    assert load_anywhere.stored.values("@timestamp") == times


@pytest.mark.parametrize("first", [(), ("--no-id",), ("--id-field", "url")], ids=str)
@pytest.mark.parametrize(
    "second",
    [(), ("--no-id",), ("--id-field", "url"), ("--text-field", "tag"), ("--time-field", "seen")],
    ids=str,
)
def test_a_file_loaded_again_with_other_options_is_not_doubled(load_anywhere, write, first, second):
    rows = [f"1,/{n},2024-03-0{n} 10:00,2024-04-0{n} 10:00,tag{n},story {n}\n" for n in (1, 2)]
    load_anywhere(write("id,url,time,seen,tag,text\n" + "".join(rows)), *first)
    assert load_anywhere("input", *second)["indexed"] == load_anywhere.stored.count() == 2


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "index"])
def test_a_row_number_tells_no_rows_apart(load_anywhere, write, name):
    header, other = f"{name},time,text\n", "2024-03-02 10:00,link down\n"
    load_anywhere(write(f"{header}0,{other}1,{DISK_FULL}"))
    summary = load_anywhere(write(f"{header}5,{DISK_FULL}6,{DISK_FULL}"))
    assert counts(summary) == {"unchanged": 1, "added": 1}
    assert load_anywhere.stored.count() == 3


@pytest.mark.parametrize("order", [1, -1])
def test_a_row_counts_once_though_only_one_of_its_files_seems_to_have_ids(load, write, order):
    repeating = HAMBURG + "".join(f"1,2024-03-0{day},Talks go on\n" for day in (2, 3))
    files = [write(HAMBURG, "a.csv"), write(repeating, "b.csv")][::order]
    summary = load(*files)
    assert [each["id_field"] for each in summary["inputs"]][::order] == ["id", None]
    assert counts(summary) == {"added": 3, "duplicates": 1}
    assert [counts(load(file)) for file in files][::order] == [{"unchanged": 1}, {"unchanged": 3}]


def test_a_time_is_the_same_in_whatever_zone_it_is_written(load_anywhere, write):
    both = "id,time,text\n1,{0},Strike in Hamburg\n1,{0},Strike in Genoa\n"
    load_anywhere(write(both.format("2024-03-01 19:00")), "--timezone", "Asia/Tokyo")
    assert counts(load_anywhere(write(both.format("2024-03-01T10:00Z")))) == {"unchanged": 2}
    assert counts(load_anywhere(write(both.format("2024-03-01T20:00Z")))) == {"added": 2}


def test_a_first_column_of_numbers_is_data_in_a_table_with_no_header(load, write):
    load(write(f"7,{DISK_FULL}", "a.csv"), write(f"8,{DISK_FULL}", "b.csv"))
    assert load.stored.count() == 2


def test_an_index_without_fingerprints_knows_its_own_rows(load_anywhere, write):
    """These are the documents that commit 11e1f81 stored for the two files below."""

    def document(day, text, **columns):
        stems = " ".join(Analyzer().stems(text))
        time = f"2024-03-0{day}T10:00:00.000Z"
        return {"@timestamp": time, "body": text, "stems": stems, **columns}

    documents = {
        "65673acb609b70abbab61b59-1": document(1, "disk full", column_1="0"),
        "dd565b67605382b1855b63ba-1": document(1, "disk full", column_1="1"),
        "1": document(1, "disk full", id="1"),
        "1~80f13e6ada1585d5e9b90687": document(2, "link down", id="1"),
        "4f9c0a7e1b2d3c58": document(3, "fan broken", id="4f9c0a7e1b2d3c58"),
    }
    site = load_anywhere.site
    target = site.backend.writer(load_anywhere.name)
    target.begin(Analyzer())
    articles = [Article(key, 0, source, 0, 0, "", "", "", 0) for key, source in documents.items()]
    target.write(articles, overwrite=False)
    target.finish(["column_1", "id"])
    target.close()
    numbered = write(f",time,text\n0,{DISK_FULL}1,{DISK_FULL}", "numbered.csv")
    long_id = "4f9c0a7e1b2d3c58,2024-03-03 10:00,fan broken\n"
    with_ids = write(f"id,time,text\n1,{DISK_FULL}1,2024-03-02 10:00,link down\n{long_id}")
    assert counts(load_anywhere(numbered, with_ids)) == {"unchanged": 5}
    in_tokyo = load_anywhere(write(f"id,time,text\n{long_id}"), "--timezone", "Asia/Tokyo")
    assert counts(in_tokyo) == {"replaced": 1}


ROWS = st.tuples(
    st.sampled_from("12"),
    st.sampled_from(["2024-03-01 10:00", "2024-03-01 11:00"]),
    st.sampled_from(["strike in Hamburg port", "strike in Genoa port"]),
    st.sampled_from("56"),
)
FILES = st.lists(ROWS, min_size=1, max_size=4).filter(
    lambda rows: 2 * len({row[0] for row in rows}) >= len(rows)  # Or no id would be guessed.
)
COMMANDS = st.tuples(
    st.lists(FILES, min_size=1, max_size=3), st.sampled_from(["UTC", "Asia/Tokyo"])
)


def model(kind, commands):
    """The rule as the manual gives it: each article's time, text and likes."""
    articles = {}
    for files, zone in commands:
        for rows in files:
            equal = Counter()
            for own_id, written, text, likes in rows:
                equal[written, text, likes] += 1
                key = {
                    "named": own_id,
                    "guessed": (own_id, written, text),
                    "numbered": (written, text, likes, equal[written, text, likes]),
                }[kind]
                time = datetime.fromisoformat(written).replace(tzinfo=ZoneInfo(zone))
                articles[key] = (f"{time.astimezone(UTC):%FT%T}.000Z", text, likes)
    return sorted(articles.values())


@pytest.mark.parametrize("kind", ["named", "guessed", "numbered"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(commands=st.lists(COMMANDS, min_size=1, max_size=3))
def test_any_sequence_of_loads_gives_the_index_that_the_rule_says(site, write, kind, commands):
    def file_of(number, rows):
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["" if kind == "numbered" else "id", "time", "text", "likes"])
        table.writerows((n, *row[1:]) if kind == "numbered" else row for n, row in enumerate(rows))
        return write(text.getvalue(), f"{number}.csv")

    together, apart = site.new_name(), site.new_name()
    for files, zone in commands:
        options = LoadOptions(id_field="id" if kind == "named" else None, timezone=ZoneInfo(zone))
        paths = [file_of(*pair) for pair in enumerate(files)]
        summary = load_files(site.target, together, paths, options)
        assert summary.indexed + summary.duplicates == sum(map(len, files))
        for path in paths:
            load_files(site.target, apart, [path], options)
    assert load_files(site.target, together, paths, options).unchanged == summary.indexed
    documents = Stored(site.target, together).documents()
    found = sorted((each["@timestamp"], each["body"], each["likes"]) for each in documents.values())
    assert found == model(kind, commands)
    assert documents == Stored(site.target, apart).documents()
    if site.url:
        site.connection.request("DELETE", f"/{together},{apart}")
