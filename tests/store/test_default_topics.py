"""`detect --save` with no --topic never costs another search, or a longer run, its bursts."""

import pytest

from tests.support import field_reports
from tests.support.streams import at, load

TIMES = field_reports.WEAK_THEN_STRONG


@pytest.fixture
def saving(site, burstline_cli):
    prefix = site.new_name()
    lines = [(time, "flood", {"desk": "north"}) for time in TIMES]
    index = load(site, lines + [(time, "flood", {"desk": "south"}) for time in range(0, 3400, 100)])

    def save(*options, query="flood"):
        where = ("--index", index, "--save", "--prefix", prefix, *site.args)
        outcome = burstline_cli("detect", query, *where, *options)
        assert outcome.code == 0, outcome.err
        return outcome.err

    return save, site.backend.store(prefix), index


def test_another_search_gets_a_topic_of_its_own(saving):
    save, store, index = saving
    assert save("--filter", "desk=north") == ""
    first = store.bursts()
    assert f"flood ({index}, desk=south)" in save("--filter", "desk=south")
    save("--filter", "desk=south", "--match", "all")
    save("--filter", "desk=south")
    assert len(first) == 2
    assert store.bursts() == first
    save("--filter", "desk=north", "--beta", "1.2", query=" flood")
    assert {run.topic: run.number for run in store.latest_runs()} == {
        "flood": 2,
        f"flood ({index}, desk=south)": 2,
        f"flood ({index}, desk=south) 2": 1,
    }


def test_a_closer_look_disproves_no_burst(saving):
    save, store, _ = saving
    save("--filter", "desk=north")
    before = {(burst.id, burst.start, burst.end) for burst in store.bursts()}
    for _ in range(2):
        save("--filter", "desk=north", "--from", at(2250).isoformat(), "--to", at(2331).isoformat())
        assert {(burst.id, burst.start, burst.end) for burst in store.bursts()} == before
