from datetime import timedelta

import pandas as pd
import pytest

import burstline
from burstline.app.detect import detect
from burstline.demo.news import generate_rows
from burstline.domain.options import NO_CAUSES, Direction, ModelOptions, Search
from burstline.domain.results import BurstKind
from burstline.engines.embedded.snapshot import EmbeddedSnapshot
from tests.support.lines import (
    DEADLOCK,
    FAILED,
    INCIDENTS,
    LOGIN,
    PANIC,
    QUOTA,
    RETRY,
    START,
    STORM,
    Planted,
    entries,
    loaded,
    rows_of,
)


def bursts_of(log, direction=Direction.UP, **search):
    model = ModelOptions(direction=direction)
    return detect(log.backend(), Search(**log.scope, **search), model, explain=NO_CAUSES).bursts


def lines_in(burst, template, lines=None):
    host = burst.group and burst.group.value
    own = (it for it in lines or entries() if it.template == template and host in (None, it.host))
    return sum(burst.start <= it.time <= burst.end for it in own)


def shown(burst):
    return [(it.template, it.hits, it.new) for it in burst.patterns]


def test_a_storm_shows_its_excess_and_the_few_lines_that_set_it_off(any_log):
    storm = bursts_of(any_log)[0]
    assert shown(storm) == [(RETRY, lines_in(storm, RETRY), False), (PANIC, 12, True)]
    assert storm.patterns[0].hits > 0.98 * STORM.lines
    assert 2 < storm.patterns[0].expected < 5  # 1,000 a week are 3 in half an hour.


@pytest.mark.parametrize("kind", ["embedded:format-1", "elasticsearch:text", "opensearch:keyword"])
def test_a_pattern_is_new_only_the_first_time(log_of, kind):
    bursts = sorted(bursts_of(log_of(kind), query="deadlock"), key=lambda it: it.start)
    assert list(map(shown, bursts)) == [[(DEADLOCK, 8, True)], [(DEADLOCK, 9, False)]]


def test_the_history_of_a_narrow_span_counts_as_earlier(log_of):
    start = INCIDENTS[1].start - timedelta(hours=1)
    [burst] = bursts_of(log_of("embedded:own"), query="deadlock", start=start)
    assert shown(burst) == [(DEADLOCK, 9, False)]


@pytest.mark.parametrize("kind", ["embedded:own", "opensearch:text"])
def test_a_groups_burst_counts_only_its_lines(log_of, kind):
    storms = [it for it in bursts_of(log_of(kind), by="host") if it.hits > 100]
    assert len(storms) == 3
    assert all(shown(it)[0] == (RETRY, lines_in(it, RETRY), False) for it in storms)


def test_a_line_is_new_even_if_a_longer_one_had_all_its_words(request):
    plain = Planted("Tenant <*> skipped", 100, 5, 40)
    log = loaded(request, "embedded:own", rows_of(entries((plain,))))
    assert shown(bursts_of(log, query="tenant")[0]) == [(plain.template, 40, True)]


def test_a_line_with_yet_another_name_is_not_new(request):
    logins = Planted(LOGIN, 100, 5, 200)
    rows = rows_of(entries((logins,)))
    for row in rows:
        if row["@timestamp"] < logins.start.isoformat():
            row["message"] = row["message"].replace("for ", "for old")
    [pattern] = bursts_of(loaded(request, "embedded:own", rows))[0].patterns
    assert (pattern.template, pattern.new) == (LOGIN, False)


def test_a_drop_shows_the_usual_patterns_that_went_missing(request):
    start, end = START + timedelta(hours=106), START + timedelta(hours=112)  # A Friday.
    gone = (FAILED, LOGIN, RETRY, "Cache <*> refreshed")
    lines = [it for it in entries(()) if it.template not in gone or not start < it.time < end]
    [drop] = bursts_of(loaded(request, "embedded:own", rows_of(lines)), Direction.DOWN)
    assert drop.kind is BurstKind.DROP
    assert {it.template for it in drop.patterns} == set(gone)
    for pattern in drop.patterns:
        assert pattern.hits == lines_in(drop, pattern.template, lines) < pattern.expected / 5


def test_a_frame_has_patterns_too():
    [burst] = burstline.detect(pd.DataFrame(rows_of(entries())), query="quota").bursts
    assert shown(burst) == [(QUOTA, 8, True)]


def test_articles_have_none_and_no_line_is_asked_for(embedded, loaded_once, monkeypatch):
    monkeypatch.delattr(EmbeddedSnapshot, "lines")
    search = Search(index=loaded_once(embedded, generate_rows), query="harbour strike")
    bursts = detect(embedded.backend, search, ModelOptions()).bursts
    assert bursts
    assert not any(burst.patterns for burst in bursts)
