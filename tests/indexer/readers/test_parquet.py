import gzip
import io
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.limits import Allowance
from burstline_indexer.readers.parquet_sizes import check_parquet

INSTANT = datetime(2024, 3, 1, 8, 30, tzinfo=UTC)
LOCAL = datetime.fromisoformat("2024-03-01 09:30")


def saved(columns, **options):
    content = io.BytesIO()
    parquet.write_table(pa.table(columns), content, **options)
    return content.getvalue()


def stories(count=3, **options):
    times = [INSTANT + timedelta(hours=number) for number in range(count)]
    return saved({"date": times, "text": [f"Story {n}" for n in range(count)]}, **options)


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "brotli", "lz4"])
def test_every_row_of_every_group_is_read(load, write, codec):
    summary = load(write(stories(1300, compression=codec, row_group_size=600)))
    assert load.stored.values("body") == [f"Story {n}" for n in range(1300)]
    assert summary["first"] == INSTANT.isoformat()


def test_it_loads_on_every_engine_and_inside_compression(load_anywhere, write):
    assert load_anywhere(write(stories()))["added"] == 3
    assert load_anywhere(write(gzip.compress(stories())))["unchanged"] == 3


@pytest.mark.parametrize(
    ("column", "options", "expected"),
    [
        (pa.array([INSTANT], pa.timestamp("ms", "Asia/Tokyo")), {}, "2024-03-01T08:30"),
        (pa.array([INSTANT], pa.timestamp("us", "+05:30")), {}, "2024-03-01T08:30"),
        (pa.array([1709281800_000_000_123], pa.timestamp("ns", "UTC")), {}, "2024-03-01T08:30"),
        (pa.array([LOCAL], pa.timestamp("ns")), {}, "2024-03-01T08:30"),
        (pa.array([date(2024, 3, 1)]), {}, "2024-03-01T00:00"),
        (pa.array([INSTANT]), {"flavor": "spark", "store_schema": False}, "2024-03-01T08:30"),
        (pa.array([INSTANT.replace(year=1600)]), {"flavor": "spark"}, "1600-03-01T08:30"),
        (
            pa.array(
                [{"date": 1709281800_000_000_123}], pa.struct({"date": pa.timestamp("ns", "UTC")})
            ),
            {},
            "2024-03-01T08:30",
        ),
        (pa.array([1709281800]), {}, "2024-03-01T08:30"),
    ],
    ids=["zone", "offset", "nanos", "local", "day", "int96", "old int96", "in a struct", "epoch"],
)
def test_a_typed_time_keeps_its_meaning(load, write, column, options, expected):
    file = write(saved({"date": column, "text": ["A story"]}, **options))
    assert load(file, "--timezone", "Europe/Berlin")["first"] == f"{expected}:00+00:00"


def test_nested_and_typed_values_are_kept_readable(load, write):
    columns = {
        "date": [INSTANT],
        "text": ["Café opens".encode()],
        "user": [{"name": "Ana", "since": date(2020, 1, 2)}],
        "tags": [["food", "city"]],
        "links": [[{"host": "a.example"}, {"host": "b.example"}]],
        "labels": pa.array([[("desk", "news")]], pa.map_(pa.string(), pa.string())),
        "kind": pa.array(["brief"]).dictionary_encode(),
        "price": [Decimal("1.50")],
        "opens": pa.array([time(9, 5)], pa.time64("ns")),
        "score": [float("nan")],
    }
    load(write(saved(columns)))
    [document] = load.stored.documents().values()
    assert {name: document[name] for name in document if name not in ("@timestamp", "stems")} == {
        "body": "Café opens",
        "user.name": "Ana",
        "user.since": "2020-01-02",
        "tags": ["food", "city"],
        "links.host": ["a.example", "b.example"],
        "labels.desk": "news",
        "kind": "brief",
        "price": "1.50",
        "opens": "09:05:00",
    }


def test_a_folder_of_parts_takes_columns_from_its_folders_names(load, write):
    write("", "table/_SUCCESS")
    for day in (1, 2):
        write(saved({"text": [f"Story {day}"]}), f"table/date=2024-03-0{day}/part-0.snappy.parquet")
    write(saved({"text": pa.array([], pa.string())}), "table/date=2024-03-02/part-1.parquet")
    load("table")
    assert [each[:10] for each in load.stored.values("@timestamp")] == ["2024-03-01", "2024-03-02"]


def test_a_time_that_python_cannot_hold_costs_only_its_row(load, write):
    times = pa.array([0, 2**60, 1000], pa.timestamp("ms"))
    outcome = load.run(write(saved({"date": times, "text": ["One", "Two", "Three"]})))
    assert (outcome.code, load.stored.values("body")) == (3, ["One", "Three"])
    assert "line 2: a value cannot be read" in outcome.err


def test_a_csv_file_may_start_with_the_same_letters(load, write):
    assert load(write("PAR1,date,text\n5,2024-03-01,A story\n"))["indexed"] == 1


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, count), [text])


def with_a_late_page_damaged():
    content = stories(3000, row_group_size=1500, write_page_checksum=True, compression="none")
    return content.replace(b"Story 2900", b"Story 29o0")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: stories()[:-30], "damaged or incomplete Parquet"),
        (with_a_late_page_damaged, "damaged or incomplete Parquet"),
        (lambda: b"PARE" + stories()[4:-4] + b"PARE", "is encrypted"),
        (lambda: saved({"text": repeated("a", 2_000_000)}), "rows for each byte"),
        (lambda: saved({"text": repeated("flood " * 10**6, 5000)}), "500 times"),
        (
            lambda: saved(
                {"a": pa.ListArray.from_arrays([0, 10**5], repeated("flood " * 10**6, 10**5))}
            ),
            "500 times",
        ),
        (lambda: saved({"date": [INSTANT], "text": ["x" * 10_000_001]}), "a record is past"),
    ],
    ids=["cut", "damaged", "encrypted", "rows", "one string", "one list", "one record"],
)
def test_what_cannot_be_read_is_refused_before_anything_is_written(load, write, make, cause):
    assert cause in load.refusal(write(make()))
    assert not (load.site.target / "indices" / load.name).exists()


def test_no_changed_byte_of_the_footer_ends_the_process(write):
    content = stories(store_schema=False)
    refused = 0
    for place in range(len(content) - int.from_bytes(content[-8:-4], "little") - 8, len(content)):
        file = InputFile("input", write(content[:place] + b"\0" + content[place + 1 :]))
        try:
            check_parquet(file, Allowance(file.name, file.size))
        except UsageError:
            refused += 1
    assert refused > 50


def test_a_csv_file_loads_none_of_the_heavy_libraries(write):
    file = write("date,text\n22 Jul 2024,Café opens\n")
    script = "import sys; from burstline import cli; print(cli.run(sys.argv[1:]), *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "index", file, "--dry-run"])
    code, *modules = output.decode().splitlines()[-1].split()
    assert (code, {"pyarrow", "babel", "ftfy"} & set(modules)) == ("0", set())
