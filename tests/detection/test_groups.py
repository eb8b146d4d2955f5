"""`by` and `direction` on every engine."""

import csv
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from burstline.detection import groups, splitting
from burstline.domain.results import BurstKind, FieldValue, Status
from burstline.query.discover_link import discover_link
from burstline.store.documents import FIELDS
from burstline.store.indices import index_definition
from burstline.store.tables import Kind
from burstline_indexer.core.errors import UsageError
from tests.support.indices import LOG_FIELDS, foreign, index_rows
from tests.support.links import decoded, found_by_link
from tests.support.streams import DAY, HOUR, at, detect, periods, prose, seconds

DAYS = 8
SURGE, SILENCE = (5 * DAY, 5 * DAY + 600), (2 * DAY + 9 * HOUR, 2 * DAY + 17 * HOUR)
HOSTS = ["web-1", "web-2", "web *3", "db-1"]


def line(time, host, **more):
    time = at(time).isoformat(timespec="milliseconds")
    return {"@timestamp": time, "message": "call served", "host": host, **more}


def steady(random, host, count, start=0, end=DAYS * DAY, **more):
    return [line(time, host, **more) for time in random.uniform(start, end, count)]


def service_lines():
    """One host surges, and at another time another is silent."""
    random = np.random.default_rng(1)
    rows = [row for host in HOSTS for row in steady(random, host, 1200, code=200, ok=True)]
    silent = [at(time).isoformat() for time in SILENCE]
    rows = [
        it for it in rows if it["host"] != "db-1" or not silent[0] < it["@timestamp"] < silent[1]
    ]
    return rows + steady(random, "web *3", 25, *SURGE, code=500, ok=False)


@pytest.fixture(scope="module")
def index(site):
    if not site.url:
        return index_rows(site, service_lines())
    kinds = {"host": "keyword", "code": "long", "ok": "boolean", "load": "float"}
    fields = LOG_FIELDS | {name: {"type": kind} for name, kind in kinds.items()}
    return foreign(site, service_lines(), fields, shards=2)


def found(result):
    return [(burst.kind, burst.group and burst.group.value) for burst in result.bursts]


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
def test_each_host_is_analysed_in_the_direction_asked_for(site, index, fetch):
    up, down, both = (
        detect(site, index, "", by="HOST", model={"direction": direction, "fetch": fetch})
        for direction in ("up", "down", "both")
    )
    assert (found(up), found(down)) == ([("burst", "web *3")], [("drop", "db-1")])
    assert {burst.id for burst in both.bursts} == {up.bursts[0].id, down.bursts[0].id}
    assert periods(up) == [pytest.approx(SURGE, abs=300)]
    assert periods(down) == [pytest.approx(SILENCE, abs=HOUR)]
    assert (down.bursts[0].hits, down.bursts[0].lift, down.bursts[0].status) == (0, 0, "ended")
    assert (up.by.field, up.by.values, up.notes) == ("host", 4, ())
    assert up.hits == sum(point.hits for point in up.activation) == len(service_lines())
    assert not any(point.activation for point in down.activation)
    assert sum(point.expected for point in down.activation) == pytest.approx(up.hits, rel=0.05)


@pytest.mark.parametrize("query", ["", "served"])
def test_a_group_has_the_burst_of_its_filter_with_a_p_value_that_allows_for_the_others(
    site, index, query
):
    [grouped] = detect(site, index, query, by="host").bursts
    [alone] = detect(site, index, query, filters={"host": r"web \*3"}).bursts
    for name in ("start", "end", "hits", "expected", "score", "documents"):
        assert getattr(grouped, name) == getattr(alone, name)
    assert grouped.p_value == pytest.approx(4 * alone.p_value, rel=0.01)


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
@pytest.mark.parametrize(("field", "value"), [("code", "500"), ("ok", "false")])
def test_numbers_and_booleans_are_spelt_as_a_filter_takes_them(site, index, field, value, fetch):
    [burst] = detect(site, index, "", by=field, model={"fetch": fetch}).bursts
    assert (burst.group, burst.hits) == (FieldValue(field, value), 25)


def test_a_field_that_cannot_be_counted_is_refused(site, index):
    with pytest.raises(UsageError, match="no field 'hots'") as caught:
        detect(site, index, "nothing", by="hots")
    assert "host" in caught.value.hint
    for field in ("message", "load") if site.url else ("body",):
        with pytest.raises(UsageError, match="cannot be counted"):
            detect(site, index, "", by=field)


def test_the_link_opens_the_groups_hits_and_offers_the_cause(server):
    rows = [row | {"id": str(number)} for number, row in enumerate(service_lines())]
    fields = LOG_FIELDS | {"host": {"type": "keyword"}, "code": {"type": "long"}}
    index = foreign(server, rows, fields, dynamic=False)
    result = detect(server, index, "", by="host", model={"direction": "both"})
    pills = [(it["meta"]["alias"], it["meta"]["disabled"]) for it in decoded(result)[1]["filters"]]
    assert pills == [("host=web *3", False), ("code=500", True)]
    assert found_by_link(server, index, result) == {
        it["id"] for it in rows if it["host"] == "web *3"
    }
    drop = result.bursts[1]
    before = (drop.start - (drop.end - drop.start)).strftime("%Y-%m-%dT%H:%M")
    assert f"from:'{before}" in discover_link(result, drop)


def test_hits_with_several_values_count_for_each_and_those_with_none_are_noted(site):
    random = np.random.default_rng(2)
    rows = [*steady(random, "a", 300), *steady(random, "b", 300), *steady(random, None, 40)]
    fields = LOG_FIELDS | {"host": {"type": "keyword"}}
    for extra, expected in (([], []), (steady(random, ["a", "b"], 20, *SURGE), ["a", "b"])):
        index = foreign(site, rows + extra, fields) if site.url else index_rows(site, rows + extra)
        result = detect(site, index, "", by="host")
        assert sorted(value for _, value in found(result)) == expected
        assert result.notes == ("Hits with no host were left out: 40.",)


@pytest.fixture(scope="module")
def fleet(embedded):
    """400 hosts. Ten surge at times of their own, and all do in an outage."""
    random = np.random.default_rng(3)
    rows = [row for n in range(400) for row in steady(random, f"h{n}", 40)]
    rows += [row for n in range(400) for row in steady(random, f"h{n}", 30, DAY, DAY + 900)]
    for n in range(10):
        rows += steady(random, f"h{n}", 10, 3 * DAY + 9 * n * HOUR, 3 * DAY + 9 * n * HOUR + 300)
    return index_rows(embedded, rows)


def test_false_discoveries_are_controlled_across_hundreds_of_hosts(embedded, fleet):
    result = detect(embedded, fleet, "", by="host", start=at(2 * DAY), model={"direction": "both"})
    planted = {("burst", f"h{n}") for n in range(10)}
    assert planted <= set(found(result))
    assert len(result.bursts) <= 11  # At a rate of 5%, half a false one is to be expected.


def test_an_outage_of_every_host_crowds_out_no_other_burst(embedded, fleet, monkeypatch):
    monkeypatch.setattr(groups, "MOST_ANALYSED", 25)
    result = detect(embedded, fleet, "", by="host")
    later = {burst.group.value for burst in result.bursts if burst.start > at(2 * DAY)}
    assert later >= {f"h{n}" for n in range(10)}
    listed = {burst.group.value for burst in result.bursts}
    assert (len(listed), len(listed | set(result.by.left_out))) == (25, 400)
    assert result.notes[0].startswith("More values of host stand out than are listed: 375, ")


def test_a_host_that_fails_again_soon_after_an_outage_of_all_is_not_left_out(embedded, monkeypatch):
    monkeypatch.setattr(groups, "MOST_ANALYSED", 20)
    random, outage, now = np.random.default_rng(8), (7 * DAY, 7 * DAY + 2700), 7 * DAY + 3 * HOUR
    rows = [it for n in range(100) for it in steady(random, f"h{n}", 50, end=now)]
    rows += [it for n in range(100) for it in steady(random, f"h{n}", 160 - n, *outage)]
    rows += steady(random, "h99", 20, now - 240, now)
    result = detect(embedded, index_rows(embedded, rows), "", by="host")
    [latest] = [burst for burst in result.bursts if burst.start > at(outage[1] + HOUR)]
    assert (latest.group.value, latest.hits) == ("h99", pytest.approx(20, abs=1))


def test_past_the_limit_on_values_the_rarest_are_left_out(embedded, fleet, monkeypatch):
    monkeypatch.setattr(splitting, "MOST_VALUES", 10)
    result = detect(embedded, fleet, "", by="host")
    assert {burst.group.value for burst in result.bursts} == {f"h{n}" for n in range(10)}
    assert (result.by.values, result.by.hits_left_out) == (10, 390 * 70)
    assert result.notes == (
        "Only the 10 commonest values of host were tested, which leaves out 27,300 hits.",
    )


def test_a_host_that_replaces_another_is_no_burst_but_one_that_floods_is(embedded):
    random = np.random.default_rng(4)
    rows = [
        it for n in range(DAYS) for it in steady(random, f"pod-{n}", 400, n * DAY, (n + 1) * DAY)
    ]
    rows += steady(random, "pod-x", 40, *SURGE)
    assert found(detect(embedded, index_rows(embedded, rows), "", by="host")) == [
        ("burst", "pod-x")
    ]


def test_a_few_strong_hits_of_one_source_are_found_among_its_weak_ones(embedded):
    random = np.random.default_rng(5)
    story = 40 * DAY, 41 * DAY

    def articles(source, count, period, *words):
        times = random.uniform(*period, count)
        return [line(it, source, message=prose(random, *words)) for it in times]

    rows = [it for name in "ab" for it in articles(name, 900, (0, 60 * DAY))]
    rows += [it for name in "ab" for it in articles(name, 900, (0, 60 * DAY), "strike")]
    rows += articles("b", 9, story, "harbour", "strike")
    result = detect(embedded, index_rows(embedded, rows), "harbour strike", by="host")
    assert found(result) == [("burst", "b")]
    assert result.bursts[0].min_relevance > 0


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
def test_all_ingest_stopping_is_a_drop_up_to_now_but_an_archive_just_ends(site, index, fetch):
    model, last = {"direction": "down", "fetch": fetch}, at(DAYS * DAY)
    for start in (None, "now-1h"):
        now = last + timedelta(hours=3)
        [drop] = detect(site, index, "", now=now, start=start, model=model).bursts
        assert (drop.kind, drop.status, drop.hits) == (BurstKind.DROP, Status.ONGOING, 0)
        assert seconds(drop.end) == pytest.approx(seconds(now), abs=1)
        assert drop.expected == pytest.approx(25 * (1 if start else 3), rel=0.3)
    assert detect(site, index, "", now=last + timedelta(days=3), model=model).bursts == ()


def test_an_outage_shorter_than_a_bucket_is_found(embedded):
    random, pause = np.random.default_rng(6), (30 * HOUR + 100, 30 * HOUR + 800)
    times = np.concatenate([[-20 * DAY], random.uniform(0, 2 * DAY, 40_000)])
    rows = [line(time, "a") for time in times if not pause[0] < time < pause[1]]
    model = {"direction": "down", "fetch": "buckets"}
    result = detect(embedded, index_rows(embedded, rows), "", model=model)
    assert periods(result) == [pytest.approx(pause, abs=30)]


def test_todays_date_is_no_drop_while_its_documents_are_still_coming(embedded):
    dates = [
        at(day * DAY).date().isoformat() for day in range(40) for _ in range(3 if day == 39 else 80)
    ]
    rows = [{"id": number, "time": date, "body": "report"} for number, date in enumerate(dates)]
    index, model = index_rows(embedded, rows), {"direction": "down"}
    assert detect(embedded, index, "", now=at(39 * DAY + 20 * HOUR), model=model).bursts == ()
    [drop] = detect(embedded, index, "", now=at(40 * DAY + HOUR), model=model).bursts
    assert (drop.start, drop.hits) == (at(39 * DAY), 3)


def test_saved_groups_and_drops_keep_apart_and_keep_their_ids(site, index, burstline_cli):
    where = (*site.args, "--prefix", site.new_name())

    def saved(*options):
        arguments = "--index", index, "--save", "--format=json", *where, *options
        return burstline_cli("detect", *arguments).json()["bursts"]

    [drop], [burst] = saved("--by=host", "--direction=down"), saved("--by=host")
    assert {it["id"] for it in saved("--by=host", "--direction=both")} == {drop["id"], burst["id"]}
    saved()
    stored = site.backend.store(where[-1]).bursts(f"{index} by host")
    assert {it.id: (it.kind, str(it.group)) for it in stored} == {
        drop["id"]: ("drop", "host=db-1"),
        burst["id"]: ("burst", "host=web *3"),
    }


def test_the_report_says_which_group_is_quiet_now(embedded, burstline_cli):
    now = seconds(datetime.now(UTC))
    random = np.random.default_rng(7)
    rows = steady(random, "web", 2000, now - 3 * DAY, now) + steady(
        random, "db", 2000, now - 3 * DAY, now - 3 * HOUR
    )
    where = (*embedded.args, "--prefix", embedded.new_name())
    options = "--by=host", "--direction=down", "--save", "--topic=hosts"
    assert not burstline_cli("detect", "--index", index_rows(embedded, rows), *options, *where).code
    assert burstline_cli("report", *where).out.startswith("Quiet now: “hosts” (host=db).\n")
    [record] = csv.DictReader(io.StringIO(burstline_cli("report", "--format=csv", *where).out))
    assert (record["kind"], record["group"], record["hits"]) == ("drop", "host=db", "0")


def test_an_older_result_index_learns_to_search_the_new_fields(server, burstline_cli):
    prefix, definition = server.new_name(), index_definition(Kind.BURSTS)
    known = {
        name: it for name, it in FIELDS[Kind.BURSTS].items() if name in ("format", "topic", "key")
    }
    definition["mappings"]["properties"] = known
    server.connection.request("PUT", f"/{prefix}-bursts", definition)
    index = index_rows(server, service_lines())
    assert not burstline_cli(
        "detect", "--index", index, "--by=host", "--save", "--prefix", prefix, *server.args
    ).code
    query = {"query": {"term": {"group.value": "web *3"}}}
    assert server.connection.request("POST", f"/{prefix}-bursts/_count", query)["count"] == 1


def test_a_young_index_is_no_burst_in_a_span_that_counts_back_from_now(site, index):
    result = detect(
        site, index, "", now=at(DAYS * DAY), start="now-30d", filters=(("code", "200"),)
    )
    assert (result.bursts, seconds(result.start)) == ((), pytest.approx(0, abs=HOUR))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(15))
def test_any_small_log_gives_findings_that_agree_with_its_lines(embedded, seed):
    random = np.random.default_rng(seed)
    tick = random.choice([0.001, 1, 300, DAY, 7 * DAY])
    length, rows = tick * random.choice([1, 5, 200, 3000]), []
    for host in range(random.choice([1, 3, 35])):
        for _ in range(random.integers(1, 4)):
            times = random.uniform(
                *np.sort(random.uniform(0, length, 2)), random.choice([1, 4, 60])
            )
            rows += [line(time // tick * tick, f"h{host}") for time in times]
    index = index_rows(embedded, [row | {"id": n} for n, row in enumerate(rows)])
    model = {"direction": "both", "fetch": str(random.choice(["hits", "buckets"])), "alpha": 1.0}
    for by in (None, "host"):
        for each in detect(embedded, index, "", now=at(length + HOUR), by=by, model=model).bursts:
            own = [it for it in rows if not by or it["host"] == each.group.value]
            inside = [
                each.start <= datetime.fromisoformat(it["@timestamp"]) <= each.end for it in own
            ]
            assert each.hits == sum(inside)
            assert 0 < each.p_value <= 1
            assert each.expected > 0
            assert each.kind == "burst" or each.lift < 1
