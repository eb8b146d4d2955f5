from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from burstline.app.detect import detect
from burstline.app.discover import discover
from burstline.detection.opening import open_stream
from burstline.discovery.pipeline import discover_stories
from burstline.domain.commands import DiscoverOptions, Saving
from burstline.domain.options import NO_CAUSES, ModelOptions, Scope, Search, Syntax
from burstline.domain.results import Status
from tests.support import corpora
from tests.support.indices import index_rows
from tests.support.lines import (
    FROZEN,
    INCIDENTS,
    NAMES,
    PANIC,
    QUOTA,
    RETRY,
    SMALL,
    START,
    STORM,
    Planted,
    entries,
    loaded,
    rows_of,
)


def found_in(log, limits=SMALL, top=20, scope=None, **options):
    scope = Scope(**log.scope, **scope or {})
    options |= {"explain": NO_CAUSES}
    return discover_stories(log.backend(limits), scope, DiscoverOptions(top=top), **options)[0]


def told(discovery):
    stories = sorted(discovery.bursts, key=lambda story: story.start)
    return [(it.patterns[0].template, it.patterns[0].new) for it in stories]


def test_each_burst_of_a_pattern_is_a_story_and_the_nightly_job_is_none(any_log):
    planted = sorted(INCIDENTS, key=lambda it: it.hour)
    if any_log.kind == "match_only_text":
        planted = [it for it in planted if it.template != FROZEN]
    discovery = found_in(any_log)
    assert discovery.is_log
    assert told(discovery) == [(it.template, it not in (STORM, INCIDENTS[1])) for it in planted]
    for story, incident in zip(
        sorted(discovery.bursts, key=lambda it: it.start), planted, strict=True
    ):
        assert abs(story.start - incident.start) < timedelta(minutes=2)
        assert story.patterns[0].hits == pytest.approx(incident.lines, rel=0.01)


def test_a_storys_query_finds_its_burst_in_detect(log_of):
    log = log_of("elasticsearch:text")
    for story in found_in(log).bursts:
        bursts = detect(
            log.backend(), Search(index=log.index, query=story.query), ModelOptions()
        ).bursts
        [same] = [it for it in bursts if it.span == story.span]
        assert same.hits == story.hits
        assert same.patterns[0].template == story.patterns[0].template
        assert same.p_value <= story.p_value


def test_a_clean_log_has_no_story(request):
    discovery = found_in(loaded(request, "embedded:own", rows_of(entries(()))))
    assert (discovery.bursts, discovery.terms_tried) == ((), 6)


def test_a_pattern_that_hides_in_a_common_one_is_found_by_its_burst(request):
    hidden = Planted(FROZEN, 60, 4, 60)
    log = loaded(request, "opensearch:match_only_text", rows_of(entries((hidden,))))
    assert told(found_in(log)) == [(FROZEN, True)]


def test_the_result_says_when_not_all_lines_were_read(log_of):
    discovery = found_in(log_of("embedded:own"), replace(SMALL, most_lines=150))
    assert QUOTA not in dict(told(discovery))
    assert "rare patterns from before 2025-06-0" in discovery.notes[0]


def test_a_few_new_lines_at_the_very_end_are_an_ongoing_story(request):
    late = Planted("Certificate <*> has expired", 160, 1, 4)
    log = loaded(request, "embedded:own", rows_of(entries((*INCIDENTS, late))))

    def at(minutes):
        now = late.start + timedelta(minutes=minutes)
        scope, after = {"start": "now-30d", "end": "now"}, now - timedelta(hours=2)
        [story] = found_in(log, top=1, scope=scope, now=now, ending_after=after).bursts
        return story.patterns[0].template, story.patterns[0].new, story.status

    assert at(1) == (late.template, True, Status.ONGOING)
    assert at(60) == (late.template, True, Status.ENDED)
    whole_window = found_in(log, scope={"start": "now-30d"}, now=START + timedelta(days=7))
    assert len(whole_window.bursts) == len(INCIDENTS) + 1  # Though the index is only a week old.
    assert told(found_in(log, top=1)) == [(RETRY, False)]


def test_a_pattern_that_bursts_often_leaves_room_for_a_smaller_one(request):
    storms = [Planted(RETRY, hour, 10, 150) for hour in (9, 37, 66, 95, 124, 151)]
    log = loaded(request, "embedded:own", rows_of(entries((*storms, Planted(PANIC, 50, 1, 12)))))
    assert PANIC in dict(told(found_in(log, top=5)))


def test_a_patterns_bursts_are_saved_as_one_topic_and_a_rerun_doubles_none(log_of):
    log = log_of("embedded:own")
    backend, saving = log.backend(), Saving(save=True, prefix=log.site.new_name())
    first, second = (discover(backend, Scope(**log.scope), DiscoverOptions(), saving) for _ in "ab")
    store = backend.store(saving.prefix)
    assert [it.id for it in first.bursts] == [it.id for it in second.bursts]
    assert {(it.id, it.topic, it.hits) for it in store.bursts()} == {
        (it.id, it.topic, it.hits) for it in second.bursts
    }
    assert (len(second.bursts), len({it.topic for it in second.bursts})) == (6, 5)
    assert {run.result.syntax for run in store.latest_runs()} == {Syntax.SEARCH}


def is_log(site, rows, **scope):
    scope = Scope(index=index_rows(site, rows), **scope)
    with open_stream(site.backend, scope, with_history=True) as stream:
        return stream.is_log


def lines_at(hours, messages, **fields):
    pairs = zip(hours, messages, strict=True)
    return [{"time": START + timedelta(hours=h), "message": it, **fields} for h, it in pairs]


def test_a_young_log_is_known_by_its_fields(embedded):
    assert is_log(embedded, lines_at(range(9), NAMES, log={"level": "INFO"}))
    assert not is_log(embedded, lines_at(range(9), NAMES))


def test_errors_that_each_come_only_once_in_a_bunch_are_a_log(embedded):
    random = Random(1)
    bunches = [
        (100 * n + random.random(), f"{it} lost {random.random()}")
        for n, it in enumerate(NAMES)
        for _ in range(6)
    ]
    strays = [(50 + 100 * n, f"{it}wood") for n, it in enumerate(NAMES)]
    assert is_log(embedded, lines_at(*zip(*bunches, *strays, strict=True)))


def test_a_few_lines_are_judged_by_their_history(embedded):
    rows = lines_at(range(100), ["Cache refreshed"] * 100) + lines_at(range(100, 109), NAMES)
    assert is_log(embedded, rows, start=START + timedelta(hours=100))


@pytest.mark.parametrize("name", ["crisislex_t26", "nyt_headlines"])
def test_tweets_and_headlines_are_no_log(embedded, name):
    rows = corpora.rows_of(name)
    assert not any(is_log(embedded, rows[at : at + 300]) for at in (0, 600, 1200))
