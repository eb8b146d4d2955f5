"""A pandas or Polars frame in the place of an index."""

import gc
import subprocess
import sys
import weakref
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import burstline
from burstline.api.frame_index import index_of
from burstline_indexer.load import LoadOptions, load_rows
from tests.support import field_reports
from tests.support.loading import Stored
from tests.support.streams import at

TEXTS = [f"The river flooded the town of {name} last night" for name in ("Ash", "Elm", "Oak")]
DAYS = ["2024-01-01", "2024-04-01", "2024-07-01"]
TIMES = pd.to_datetime([f"{day} 09:30" for day in DAYS])


@pytest.fixture
def frame():
    return pd.DataFrame({"time": TIMES, "body": TEXTS, "tags": [["a"], ["a", "b"], []]})


def loads_in(*calls):
    """How many of the calls, each of which takes a `progress`, had to load their frame."""
    steps = []
    for call in calls:
        call(steps.append)
    return sum(step.is_finished and step.label == "Loading frame" for step in steps)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_frame_gives_what_an_index_of_its_rows_gives(make, tmp_path):
    rows = [
        {"time": at(time), "body": f"{TEXTS[n % 3]}, {n}.", "size": n / 2}
        for n, time in enumerate(field_reports.WEAK_THEN_STRONG)
    ]
    load_rows(tmp_path, "frame", rows)
    expected = burstline.detect(tmp_path, "frame", "flood")
    assert expected.bursts
    assert burstline.detect(make(rows), "flood") == expected
    assert burstline.detect(make(rows), query="flood") == expected
    assert load_rows(tmp_path, "frame", make(rows)).unchanged == len(rows)


MORNING, MIDNIGHT = datetime(2024, 1, 1, 9, 30, tzinfo=UTC), datetime(2024, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (TIMES, MORNING),
        (TIMES.as_unit("ns") + pd.Timedelta(1, "ns"), MORNING),
        (TIMES.tz_localize("Asia/Tokyo"), MORNING.replace(hour=0)),
        (pd.CategoricalIndex(TIMES), MORNING),
        (TIMES.date, MIDNIGHT),
        (DAYS, MIDNIGHT),
        *((TIMES.to_period(unit), MIDNIGHT) for unit in "DWMQ"),
        (pd.PeriodIndex(["1790", "1865", "1945"], freq="Y"), MIDNIGHT.replace(year=1790)),
    ],
)
@pytest.mark.parametrize("as_index", [False, True])
def test_any_kind_of_time_is_read_from_a_column_or_the_index(times, first, as_index, tmp_path):
    columns = {"text": TEXTS} | ({} if as_index else {"when": times})
    summary = load_rows(tmp_path, "a", pd.DataFrame(columns, index=times if as_index else None))
    assert (summary.indexed, summary.first) == (3, first)


@pytest.mark.parametrize(
    "years", [[2021, 2022, 2023], [2021.0, np.nan, 2023.0], pd.array([2021, pd.NA, 2023])]
)
def test_years_may_be_numbers(years):
    result = burstline.detect(pd.DataFrame({"Year": years, "Abstract": TEXTS}))
    assert (result.start.year, result.end.year, result.resolution) == (2021, 2023, "year")


def test_polars_types_are_stored_as_a_file_would_hold_them(tmp_path):
    frame = pl.DataFrame(
        {
            "day": [date(2024, 3, 1)],
            "body": ["Strikes"],
            "desk": pl.Series(["port"], dtype=pl.Categorical),
            "tags": [["a", None]],
            "user": [{"name": "ann"}],
            "price": [Decimal("1.5")],
            "share": [float("nan")],
            "closed": pl.Series([None], dtype=pl.Datetime),
        }
    )
    load_rows(tmp_path, "news", frame)
    stored = {"@timestamp": "2024-03-01T00:00:00.000Z", "body": "Strikes", "stems": "strike"}
    others = {"desk": "port", "tags": ["a"], "user.name": "ann", "price": "1.5"}
    assert list(Stored(tmp_path, "news").documents().values()) == [stored | others]


def test_a_time_index_wins_over_columns_and_other_levels_are_columns(frame):
    frame = frame.assign(date=["1999-01-01"] * 3, desk=list("aab")).set_index(["desk", "time"])
    result = burstline.detect(frame.rename_axis(["desk", None]), "flood", filters={"desk": "a"})
    assert (result.hits, result.start.year) == (2, 2024)
    assert burstline.detect(frame, time_field="date").start.year == 1999


def test_an_index_that_is_also_a_column_and_a_series_are_read(frame):
    assert burstline.detect(frame.set_index("time", drop=False), "elm").hits == 1
    assert burstline.detect(pd.Series(TEXTS, index=TIMES), "elm").hits == 1


def test_times_with_no_zone_are_in_the_one_asked_for(frame):
    result = burstline.detect(frame, timezone="Asia/Tokyo")
    assert result.to_dict()["from"] == "2024-01-01T09:30:00+09:00"


@pytest.mark.parametrize("labels", [[0, 1, 2], [("a", "x"), ("a", "y"), ("b", "")]])
def test_columns_are_named_by_their_own_labels(frame, labels):
    frame.columns = pd.Index(labels)
    time, body, tags = labels
    named = {"time_field": time, "text_fields": [body], "filters": {tags: np.str_("a")}}
    assert burstline.detect(frame, "flood", **named).hits == 2


def test_the_title_id_and_language_can_be_named(frame):
    frame = frame.assign(head=["Häuser", "Haus", "Baum"], key=[7, 8, 8])
    result = burstline.detect(frame, "haus", title_field="head", id_field="key", language="de")
    assert (result.hits, result.language) == (1, "german")
    assert "Left out 1 of the frame's 3 rows, as a later row is the same article" in result.notes[0]


@pytest.mark.parametrize("missing", [None, np.nan, pd.NaT, pd.NA, "soon"], ids=repr)
def test_rows_with_no_time_are_counted_in_the_notes(frame, missing):
    frame["time"] = pd.Series([TIMES[0], missing, TIMES[2]], dtype=object)
    frame["desk"] = pd.Series([missing, "a", np.int64(3)], dtype=object)
    result = burstline.detect(frame, "flood")
    assert result.hits == 2
    assert result.notes[0].startswith("Left out 1 of the frame's 3 rows. The first is row 1: ")
    assert "Left out 1 of" in burstline.compare(frame, "ash", "oak")._repr_html_()


def test_a_doubtful_language_is_noted(frame):
    assert "language" not in " ".join(burstline.detect(frame).notes)
    assert "english (assumed" in burstline.detect(frame.assign(body="E42 x")).notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame[:0], "has no rows"),
        (lambda frame: frame[["body"]], "no column of dates"),
        (lambda frame: frame[["time"]], "no column of text"),
        (lambda frame: frame[["time", "body", "body"]], "more than one column named 'body'"),
        (lambda frame: frame.assign(tags=[{(1, 2): 3}] * 3), "cannot be stored"),
    ],
)
def test_a_frame_that_cannot_be_read_says_why(frame, change, cause):
    with pytest.raises(burstline.BurstlineError, match=cause):
        burstline.detect(change(frame), "flood")


def test_the_frame_is_not_changed(frame):
    before = frame.set_index("time")
    given = before.copy()
    burstline.detect(given, "flood")
    pd.testing.assert_frame_equal(given, before)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_many_queries_cost_one_load(make):
    frame = make({"time": DAYS, "body": TEXTS})
    calls = (
        lambda progress: burstline.detect(frame, "ash", progress=progress),
        lambda progress: burstline.compare(frame, "elm", "oak", progress=progress),
        lambda progress: burstline.terms(frame, start="2024-02", progress=progress),
    )
    assert loads_in(*calls) == 1
    assert loads_in(lambda progress: burstline.detect(frame, language="de", progress=progress)) == 1


def test_a_changed_frame_gets_a_fresh_answer(frame):
    def hits():
        return burstline.detect(frame, "flood", filters={"tags": "a"}).hits

    assert hits() == 2
    frame["tags"][2].append("a")
    assert hits() == 3
    frame.loc[0, "body"] = "Dry"
    assert hits() == 2


def test_so_does_one_whose_cells_cannot_be_compared(frame):
    frame["hook"] = lambda: None
    assert burstline.detect(frame, "ash").hits == 1
    frame.loc[0, "body"] = "Dry"
    assert burstline.detect(frame, "ash").hits == 0


def test_a_lazy_frame_follows_its_file(tmp_path):
    pl.DataFrame({"time": DAYS, "body": TEXTS}).write_csv(tmp_path / "a.csv")
    lazy = pl.scan_csv(tmp_path / "a.csv")
    assert burstline.detect(lazy, "flood").hits == 3
    pl.DataFrame({"time": DAYS, "body": ["flood", "dry", "dry"]}).write_csv(tmp_path / "a.csv")
    assert burstline.detect(lazy, "flood").hits == 1


def test_the_index_goes_with_its_frame(frame):
    passing = frame.copy()
    backend = weakref.ref(index_of(passing, LoadOptions()).backend)
    assert backend()
    del passing
    gc.collect()
    assert backend() is None


NO_WRITES = """
import os, sys, burstline, {library}
frame = {library}.DataFrame({{"time": ["2024-01-01", None], "body": ["flood", "flood"]}})
burstline.detect(frame.clone() if hasattr(frame, "clone") else frame.copy())  # Imports.
def watch(event, details):
    is_written = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if is_written or event == "os.mkdir" or (event, details) == ("sqlite3.connect", ("",)):
        print(event, details)
sys.addaudithook(watch)
print(burstline.detect(frame, "flood").hits, *{{"pandas", "polars"}} & set(sys.modules))
"""


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_nothing_is_written_and_no_other_frame_library_imported(library, tmp_path):
    command = [sys.executable, "-B", "-c", NO_WRITES.format(library=library)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (f"1 {library}\n", "", [])
