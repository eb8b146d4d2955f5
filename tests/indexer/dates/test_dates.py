from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burstline_indexer.dates.values import DateStyle, instant_of

TOKYO = DateStyle(ZoneInfo("Asia/Tokyo"))


def table(*times):
    return "date\ttext\n" + "".join(f"{time}\tstory {n}\n" for n, time in enumerate(times))


@pytest.mark.parametrize(
    "value",
    [
        "2024-07-22T01:10:00Z",
        "2024-07-22t01:10:00z",
        "2024-07-22 06:40:00+05:30",
        "2024-07-22 01:10:00 +0000",
        "2024-07-22 01:10:00 UTC",
        "2024-07-22T01:10:00.000000000Z",
        "2024-07-22T03:10:00+02:00[Europe/Paris]",
        "20240722T011000Z",
        "2024-07-22 10:10:00,000",
        "2024-07-22 10:10 AM",
        "Sun, 21 Jul 2024 20:10:00 EST",
        "Mon, 22 Jul 2024 01:10:00 GMT",
        "Mon, 22 Jul 2024 03:10:00 +0200 (CEST)",
        "Mon Jul 22 01:10:00 +0000 2024",
        "Mon Jul 22 2024 03:10:00 GMT+0200 (Central European Summer Time)",
        "Jul 22, 2024 @ 10:10:00.000",
        "July 22nd 2024, 10:10:00.000",
        "July 22, 2024 at 10:10\u202fAM",
        "21/Jul/2024:18:10:00 -0700",
        "7/22/24 10:10",
        "22.07.2024, 10:10",
        "22.7.2024 10.10",
        "2024/7/22 10:10 JST",
        "2024年7月22日(月) 10時10分",
        "2024. 7. 22. 오전 10:10",
        "20240722101000",
        "202407221010",
        1721610600,
        "1721610600.0",
        1721610600000,
        "1721610600000000",
        1721610600000000000,
        45495.42361111,
        ["2024-07-22T01:10:00Z"],
    ],
)
def test_one_instant_in_every_spelling(value):
    assert instant_of(value, TOKYO).isoformat() == "2024-07-22T01:10:00+00:00"


@pytest.mark.parametrize(
    ("value", "day"),
    [
        ("2024-03-11", "2024-03-11"),
        ("1-Jan-96", "1996-01-01"),
        ("1-Jan-68", "1968-01-01"),
        ("21-Sep-04", "2004-09-21"),
        ("March 4, 1793", "1793-03-04"),
        ("1790-01-08", "1790-01-08"),
        ("20240311", "2024-03-11"),
        ("2024-03", "2024-03-01"),
        ("OCT 2021", "2021-10-01"),
        ("2024年3月", "2024-03-01"),
        ("1865", "1865-01-01"),
        (2021, "2021-01-01"),
        ("2021.0", "2021-01-01"),
    ],
)
def test_a_date_alone_is_midnight_utc_in_any_zone(value, day):
    assert instant_of(value, TOKYO).isoformat() == f"{day}T00:00:00+00:00"


@pytest.mark.parametrize(
    "value",
    [
        "Mar  3 10:00:00",
        "10:30",
        "2024-02-30",
        "31/31/2024",
        "n/a",
        "12",
        "1.72E+12",
        "2024-07-22 10:10 IST",
        "2024-07-22 or so",
        "0001-01-01T00:00:00+09:00",
        "9" * 30,
        True,
        ["2024-01-01", "2024-01-02"],
    ],
)
def test_what_is_not_one_whole_date_is_refused(value):
    with pytest.raises(ValueError, match=r"\w"):
        instant_of(value, TOKYO)


def test_the_timezone_settles_ambiguous_letters():
    india = DateStyle(ZoneInfo("Asia/Kolkata"))
    assert instant_of("22 Jul 2024 06:40 IST", india).isoformat() == "2024-07-22T01:10:00+00:00"


@given(
    st.lists(st.sampled_from([*"0129 -/.:T+Z,e", "2024", "Jan", "PM", "EST", "99999"]), max_size=14)
)
def test_any_text_gives_an_instant_or_a_value_error(parts):
    try:
        instant = instant_of("".join(parts), TOKYO)
    except ValueError:
        return
    assert instant.utcoffset().total_seconds() == 0


@pytest.mark.parametrize(
    ("last", "first_day"), [("25/12/2024", "2024-04-03"), ("12/25/2024", "2024-03-04")]
)
def test_one_late_date_decides_the_order_of_the_whole_column(load, write, last, first_day):
    assert load(write(table(*["03/04/2024"] * 1500, last)))["first"].startswith(first_day)


@pytest.mark.parametrize(
    "times",
    [
        ("03/04/2024", "05/06/2024"),
        ("25/12/2024", "12/25/2024"),
        ("24/03/01", "24/03/02", "24/03/15"),
    ],
)
def test_an_undecided_order_stops_the_load(load, write, times):
    message = load.refusal(write(table(*times)))
    assert "--date-format" in message
    assert f"'{times[0]}'" in message
    assert not (load.site.target / "indices" / load.name).exists()


def test_an_open_date_after_many_iso_dates_is_not_guessed(load, write):
    assert load(write(table(*["2024-01-01"] * 1100, "03/04/2024")), code=3)["rejected"] == 1


@pytest.mark.parametrize(
    ("date_format", "value", "expected"),
    [
        ("day-first", "03/04/2024", "2024-04-03T00:00:00"),
        ("month-first", "03/04/2024 09:00", "2024-03-04T00:00:00"),
        ("%d/%m/%Y", "03/04/2024", "2024-04-03T00:00:00"),
        ("%y/%m/%d %H:%M", "24/03/01 10:00", "2024-03-01T01:00:00"),
        ("epoch_second", "2000", "1970-01-01T00:33:20"),
        ("epoch_millis", "-1000", "1969-12-31T23:59:59"),
    ],
)
def test_date_format_settles_it(load, write, date_format, value, expected):
    summary = load(write(table(value)), "--date-format", date_format, "--timezone", "Asia/Tokyo")
    assert summary["first"] == f"{expected}+00:00"


@pytest.mark.parametrize("date_format", ["dd/MM/yyyy", "%d/%m", "%Q", "%Y %Y"])
def test_a_wrong_date_format_is_named(load, write, date_format):
    assert date_format in load.refusal(write(table("2024-01-01")), "--date-format", date_format)


def test_a_file_borrows_the_order_that_its_siblings_prove(load, write):
    write(table("03/04/2024"), "days/3.tsv")
    assert load(write(table("13/04/2024"), "days/13.tsv").parent)["first"].startswith("2024-04-03")


def test_milliseconds_stay_milliseconds_across_1970(load, write):
    load(write(table(-631152000000, 86400000, 1721610600000)))
    assert [time[:10] for time in load.stored.values("@timestamp")] == [
        "1950-01-01",
        "1970-01-02",
        "2024-07-22",
    ]


def test_a_column_of_midnights_is_a_column_of_dates(load, write):
    summary = load(write(table("2024-03-11 00:00:00")), "--timezone", "Asia/Tokyo")
    assert summary["first"] == "2024-03-11T00:00:00+00:00"


def test_a_log_that_starts_with_many_midnights_is_still_local(load, write):
    file = write(table(*["2024-03-11 00:00:00"] * 1100, "2024-03-11 00:00:01"))
    assert load(file, "--timezone", "Asia/Tokyo")["first"] == "2024-03-10T15:00:00+00:00"


def test_midnight_among_clock_times_is_local():
    assert instant_of(date(2024, 3, 11), TOKYO) == datetime.fromisoformat("2024-03-10T15:00Z")
