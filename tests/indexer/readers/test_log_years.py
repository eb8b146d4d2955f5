"""The year of a log that writes none."""

import os
from datetime import datetime

import pytest

from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import ignore_progress

# Each file's name, last change and days; the year given; and the year of each line.
CASES = {
    "this year": ([("syslog", "2025-06-01", "Mar 1, May 31")], None, [2025, 2025]),
    "not in the future": ([("syslog", "2025-02-01", "Mar 1, May 31")], None, [2024, 2024]),
    "a zone ahead": ([("syslog", "2024-12-31", "Dec 31, Jan 1")], None, [2024, 2025]),
    "New Year": ([("syslog", "2025-01-05", "Dec 30, Jan 2")], None, [2024, 2025]),
    "a late line": (
        [("syslog", "2025-01-05", "Dec 31, Jan 1, Dec 31, Jan 1")],
        None,
        [2024, 2025, 2024, 2025],
    ),
    "newest first": ([("syslog", "2025-01-05", "Jan 2, Dec 30")], None, [2025, 2024]),
    "two hosts joined": ([("syslog", "2025-07-01", "Mar 1, Jun 1, Mar 2")], None, [2025] * 3),
    "a long silence": ([("syslog", "2025-10-01", "Jan 5, Sep 5")], None, [2025, 2025]),
    "several years": (
        [("syslog", "2025-03-01", "Nov 1, Feb 1, Jul 1, Dec 1, Feb 1")],
        None,
        [2023, 2024, 2024, 2024, 2025],
    ),
    "29 February": ([("syslog", "2027-03-02", "Feb 29, Mar 1")], None, [2024, 2024]),
    "dated name": ([("messages-20220102", "2025-06-01", "Dec 31, Jan 1")], None, [2021, 2022]),
    "rotated": (
        [("syslog", "2025-12-21", "Dec 20"), ("syslog.9", "2025-01-11", "Jan 10")],
        None,
        [2025, 2025],
    ),
    "copied at New Year": (
        [("syslog", "2027-01-02", "Jan 4, Jan 10"), ("syslog.1", "2027-01-02", "Dec 20")],
        None,
        [2026, 2026, 2025],
    ),
    "copied with a leap day": (
        [("syslog", "2026-06-01", "Mar 5"), ("syslog.1", "2026-06-01", "Feb 29")],
        None,
        [2024, 2024],
    ),
    "given": (
        [("syslog", "2025-06-01", "Jan 4"), ("syslog.1", "2025-06-01", "Dec 20")],
        2019,
        [2020, 2019],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_line_gets_its_year(write, case):
    files, given, expected = CASES[case]
    paths = []
    for name, changed, days in files:
        paths.append(write("".join(f"{day} 10:00:00 h a: b\n" for day in days.split(", ")), name))
        os.utime(paths[-1], (datetime.fromisoformat(f"{changed}T12:00Z").timestamp(),) * 2)
    years = []
    with plan_files(paths, LoadOptions(year=given)) as plan:
        for part in plan.parts:
            own = [row.fields["@timestamp"].year for row in part.table.read(ignore_progress)]
            stated = " to ".join(map(str, sorted({min(own), max(own)})))
            assert (f"in {stated} by" if given else f"so {stated} was") in part.table.description
            years += own
    assert years == expected


def test_a_leap_day_is_rejected_in_a_given_year_that_has_none(load, write):
    path = write("Feb 28 10:00:00 h a: b\nFeb 29 10:00:00 h a: b\n")
    summary = load(path, "--year", "2023", code=3)
    assert (summary["first"][:10], summary["indexed"]) == ("2023-02-28", 1)
    assert "1970" in load.refusal(path, "--year", "24")
