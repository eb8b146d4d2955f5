"""What a load says about input that would mislead a search."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from burstline_indexer.load import load_rows

START = datetime(2024, 3, 1, tzinfo=UTC)


def dated(times):
    return [{"time": str(time), "body": f"Report number {n}"} for n, time in enumerate(times)]


def times_of_day(count=600, days=60):
    random = Random(0)
    return [START + timedelta(seconds=random.randrange(days * 86_400)) for _ in range(count)]


def dates(count=600, days=60):
    return [time.date() for time in times_of_day(count, days)]


@pytest.fixture
def warnings(load, write):
    return lambda rows, *options: load(write(rows), *options)["warnings"]


@pytest.mark.parametrize("usual", [times_of_day, dates])
def test_a_few_dates_far_from_the_rest_are_named(warnings, usual):
    [warning] = warnings(dated([*usual(), "2042-03-09", "1999-01-04", "1999-01-04", "0001-01-01"]))
    assert "4 articles dated 0001-01-01, 1999-01-04, 2042-03-09." in warning


def test_one_stray_among_a_handful_is_named(warnings):
    [warning] = warnings(dated([*times_of_day(6), "1970-01-01"]))
    assert "1 article dated 1970-01-01." in warning


@pytest.mark.parametrize("usual", [times_of_day, dates])
@pytest.mark.parametrize("placeholder", ["1900-01-01", "2024-04-01", "9999-12-31"])
def test_a_pile_on_one_date_is_named_wherever_it_lies(warnings, usual, placeholder):
    rest = [time for time in usual() if str(time) != placeholder]
    [warning] = warnings(dated([*rest, *[placeholder] * 200]))
    assert warning.startswith(f"A pile of 200 articles dated {placeholder}.")


def test_the_first_of_january_may_stand_for_each_year(warnings):
    [warning] = warnings(dated([*dates(900, 1000), *["2025-01-01", "2026-01-01"] * 60]))
    assert "2025-01-01" in warning
    assert "2026-01-01" in warning


def test_a_pile_on_a_local_midnight_is_named_by_its_own_date(warnings):
    rows = dated([*times_of_day(), *["2024-04-01 00:00:00"] * 15])
    [warning] = warnings(rows, "--timezone", "Asia/Tokyo")
    assert "15 articles dated 2024-04-01." in warning


def test_a_pile_on_the_time_of_the_export_is_named(warnings):
    [warning] = warnings(dated([*times_of_day(), *["2024-05-02T09:14:07Z"] * 80]))
    assert "80 articles dated 2024-05-02 09:14:07 UTC." in warning


@pytest.mark.parametrize(
    "times",
    [
        [*dates(), *["2024-04-01"] * 200, *["2024-04-02"] * 90],
        [*times_of_day(), *["2024-04-01T02:00:03Z"] * 25],
        [*dates(300, 10), *(day + timedelta(400) for day in dates(300, 10))],
        [f"{year}-01-01" for year in range(1995, 2024) for _ in range(int(1.2 ** (year - 1995)))],
        ["2024-04-01"] * 50,
    ],
    ids=["an event", "a job", "two collections", "years", "one day"],
)
def test_real_shapes_of_time_get_no_warning(warnings, times):
    assert warnings(dated(times)) == []


def with_a_second_text(column, text_of):
    return [
        {"time": str(time), "text": f"Note {n} on the port", column: text_of(n)}
        for n, time in enumerate(times_of_day(60))
    ]


def story(n):
    return " ".join(Random(n).choices(["harbour", "dockers", "strike", "council", "wages"], k=40))


def test_a_longer_column_that_is_not_searched_is_named(load_anywhere, write):
    outcome = load_anywhere.run(write(with_a_second_text("_transcript", story)))
    assert outcome.code == 0
    assert "Warning: The column '_transcript' holds longer text" in outcome.err
    assert "--text-field" in outcome.err


def test_that_column_gets_no_warning_once_it_is_searched(warnings):
    assert warnings(with_a_second_text("transcript", story), "--text-field", "transcript") == []


@pytest.mark.parametrize(
    "text_of",
    [
        lambda n: story(0),
        lambda n: f"Note {n} on the port " * 9,
        lambda n: f"https://example.org/{story(n).replace(' ', '/')}",
    ],
    ids=["the same on every row", "the text again", "no words"],
)
def test_a_longer_column_with_nothing_to_find_gets_no_warning(warnings, text_of):
    assert warnings(with_a_second_text("other", text_of)) == []


def test_a_long_text_about_the_author_gets_no_warning(warnings):
    assert warnings(with_a_second_text("user", lambda n: {"description": story(n)})) == []


def test_python_gets_the_warnings_too(tmp_path):
    [warning] = load_rows(tmp_path, "notes", dated([*dates(), "1970-01-01"])).warnings
    assert "1970-01-01" in warning
