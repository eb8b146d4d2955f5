"""A record's own time, among the others that an export gives."""

import pytest

from tests.indexer.readers.test_exports import documents_of

OWN, OTHER = "2024-03-01T10:00:00Z", "2024-04-02T11:07:09Z"
EPOCH = 1709287200


@pytest.mark.parametrize(
    "times",
    [
        {"author_created_utc": 1300000000, "created_utc": EPOCH, "retrieved_on": 1720000000},
        {"user_created_at": OTHER, "created_at": OWN},
        {"author": {"createdAt": OTHER}, "record": {"createdAt": OWN}},
        {"updated_at": OTHER, "closed_at": OTHER, "created_at": OWN},
        {"date_modified": OTHER, "meta": {"published": OWN}},
        {"created": OTHER, "published": OWN},
        {"download_time": OTHER, "crawl": {"date": OTHER}, "item": {"sent": OWN}},
        {"boot_time": 1700000000, "event_time": EPOCH},
        {"fetched_at": OTHER, "author": {"date": OWN}},
        {"received_at": OTHER, "sent_at": OWN},
        {"date": "2024-03-01 15:30:00", "date_unixtime": str(EPOCH)},
        {"date": "2024-03-01 05:00", "created_at": OWN},
        {"date": "2024-03-02", "created_utc": EPOCH},
        {"time_local": "2024-03-01 11:00:00", "time_utc": "2024-03-01 10:00:00"},
        {"created": EPOCH + 8 * 3600, "created_utc": EPOCH},
        # These are times of other events, though they are whole hours away.
        {"time": "2024-03-01 10:00:00", "forecast_utc": "2024-03-01 13:00:00"},
        {"time": "2024-03-01 10:00:00", "updated_at": "2024-03-01T12:00:00Z"},
        {"time": "2024-03-01 10:00:00", "created_at": "2024-03-01T10:07:00Z"},
        *({"ts": kind(EPOCH * 10**digits)} for digits in (0, 3, 6, 9) for kind in (int, str)),
    ],
    ids=" ".join,
)
def test_the_own_time_is_chosen(write, times):
    [document] = documents_of(write([{**times, "text": "A story"}]))
    assert document["@timestamp"] == "2024-03-01T10:00:00.000Z"


def test_an_edit_yields_to_the_time_beside_a_nested_text(write):
    [document] = documents_of(write([{"updated": OTHER, "post": {"created": OWN, "text": "A"}}]))
    assert document["@timestamp"] == "2024-03-01T10:00:00.000Z"


def test_the_year_of_publication_comes_before_the_day_of_an_edit(write):
    [document] = documents_of(write(f"Publication Year,Date Modified,Title\n1998,{OTHER},A work\n"))
    assert document["@timestamp"] == "1998-01-01T00:00:00.000Z"


@pytest.mark.parametrize(
    "names", [("Date received", "Date sent to company"), ("Posted date", "Purchase date")]
)
def test_times_whose_names_do_not_decide_are_listed(load, write, names):
    file = write(f"{','.join(names)},text\n{OWN},{OTHER},A complaint\n")
    assert ", ".join(map(repr, names)) in load.refusal(file)


def test_a_named_local_time_is_used(write):
    file = write([{"date": "2024-03-01 15:30:00", "date_unixtime": EPOCH, "text": "A story"}])
    [document] = documents_of(file, time_field="date")
    assert document["@timestamp"] == "2024-03-01T15:30:00.000Z"
