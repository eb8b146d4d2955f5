from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import product
from random import Random

import pytest

from burstline.domain.options import Syntax
from burstline.domain.spans import Span
from burstline.patterns.census import Census
from burstline.patterns.queries import query_text
from burstline.query.parse import EVERYTHING, Query
from burstline_indexer.storage.embedded_index import index_folder
from burstline_indexer.storage.embedded_upgrade import is_outdated
from tests.support.lines import (
    FROZEN,
    KINDS,
    NAMES,
    SMALL,
    START,
    Entry,
    entries,
    loaded,
    rows_of,
)

WEEK = Span.between(START, START + timedelta(days=7))


def counted(census):
    return {census.catalogue.template(key): it.lines for key, it in census.tallies.items()}


def spread(messages, minutes=10_000):
    random = Random(1)
    times = (START + timedelta(minutes=random.randrange(minutes)) for _ in messages)
    return rows_of(Entry(time, "", it, "a") for time, it in zip(times, messages, strict=True))


def test_every_line_is_counted_once_though_few_are_read(any_log):
    expected = Counter(it.template for it in entries())
    if any_log.kind == "match_only_text":  # Neither a score nor an outcome gives these away.
        expected["Cache <*> refreshed"] += expected.pop(FROZEN)
    with any_log.snapshot() as snapshot:
        census = Census(snapshot, EVERYTHING, WEEK)
    assert census.unread is None
    assert counted(census) == expected
    assert sum(len(it.times_ms) for it in census.tallies.values()) < len(entries()) / 10
    if any_log.kind == "format-1":
        assert is_outdated(index_folder(any_log.site.backend.data_dir, any_log.index))


def test_past_the_limit_the_patterns_that_were_seen_are_still_counted_exactly(any_log):
    with any_log.snapshot(replace(SMALL, most_lines=60)) as snapshot:
        census = Census(snapshot, EVERYTHING, WEEK)
        keys = [key for key in census.tallies if key[0] in ("order", "retrying", "accepted")]
        counts = census.counts(keys, WEEK)
    expected = Counter(it.template for it in entries())
    assert census.unread
    assert len(keys) == 3
    assert counts == [expected[census.catalogue.template(key)] for key in keys]


@pytest.mark.parametrize("kind", [it for it in KINDS if "opensearch" not in it])
def test_lines_that_differ_in_an_ending_a_stop_word_or_their_order_are_told_apart(request, kind):
    sizes = {
        "Starting unit 7": 90,
        "Started unit 7": 100,
        "Replica 7 is ready": 110,
        "Replica 7 is not ready": 70,
        "Link 7 went from up to down": 60,
        "Link 7 went from down to up": 50,
    }
    log = loaded(request, kind, spread(list(Counter(sizes).elements())))
    expected = {line.replace("7", "<*>"): size for line, size in sizes.items()}
    with log.snapshot() as snapshot:
        census = Census(snapshot, EVERYTHING, WEEK)
        assert counted(census) == expected
        for key in census.tallies:
            query = Query(query_text(census.catalogue, key), syntax=Syntax.SEARCH)
            assert snapshot.count(query, WEEK) == expected[census.catalogue.template(key)]


def test_one_name_that_fills_the_first_pages_is_not_counted_twice(request):
    rows = spread([f"Session opened for {name} by cron" for name in NAMES * 40], minutes=5000)
    rows += spread(["Session opened for root by cron"] * 600)
    with loaded(request, "embedded:own", rows).snapshot() as snapshot:
        census = Census(snapshot, EVERYTHING, WEEK)
    assert counted(census) == {"Session opened for <*> by cron": 960}
    assert [len(it.sieved) for it in census.tallies.values()] == [2]


def test_lines_of_one_time_that_fill_a_page_are_all_counted(request):
    messages = [f"The {name} queue is {end}" for name in NAMES[:5] for end in ("full", "empty")]
    with loaded(request, "embedded:own", spread(messages * 30, minutes=2)).snapshot() as snapshot:
        assert counted(Census(snapshot, EVERYTHING, WEEK)) == dict.fromkeys(messages, 30)


def test_more_common_patterns_than_a_server_has_clauses_for(request, server):
    words = [name + "X" for name in NAMES]  # Like constants, so that they are not joined.
    tail = " ".join(first + last for first, last in product(NAMES[:4], "abcdef"))
    messages = [f"{a} {b}y {tail}" for a, b in product(words, words[:6])]
    log = loaded(request, f"{server.engine}:text", spread(messages * 50))
    with log.snapshot(replace(SMALL, first_lines=20, most_lines=50_000)) as snapshot:
        census = Census(snapshot, EVERYTHING, WEEK)
        takes_more = snapshot.lines.takes(2000)
    assert counted(census) == dict.fromkeys(messages, 50)
    assert takes_more == (server.engine == "elasticsearch")
