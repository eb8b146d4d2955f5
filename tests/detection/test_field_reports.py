"""Inputs on which other burst detectors are reported to fail."""

import json
import math

import pytest

from tests.support import field_reports as inputs
from tests.support.indices import foreign
from tests.support.streams import at, detect, load, logged, periods


def floods(site, times):
    return load(site, [(time, "flood") for time in times])


@pytest.mark.parametrize(
    ("times", "bursts"),
    [
        (inputs.TIED, [(1000, 1010)]),
        (inputs.LONG_SILENCE, [(0, 799), (10_000_000, 10_000_010)]),
        (inputs.WEAK_THEN_STRONG, [(2250, 2330), (1000, 1150)]),
        (inputs.PAST_TEN_THOUSAND, [(600_000, 601_000)]),
        (inputs.OUT_OF_SILENCE, [(7200, 7258)]),
        (inputs.OFFICE_HOURS, []),
        (inputs.NIGHT_SURGE, [(871_200, 878_400)]),
    ],
    ids=["ties", "silence", "ranking", "many", "surge", "mornings", "night"],
)
def test_every_hit_is_read_and_bursts_end_where_they_should(site, times, bursts):
    result = detect(site, floods(site, times))
    assert result.hits == sum(point.hits for point in result.activation) == len(times)
    assert periods(result) == [pytest.approx(burst, abs=1) for burst in bursts]
    assert all(math.isfinite(burst.lift + burst.score) for burst in result.bursts)


def test_wall_time_takes_every_morning_for_a_burst(embedded):
    index = floods(embedded, inputs.OFFICE_HOURS)
    assert detect(embedded, index).parameters.baseline == "rhythm"
    mornings = detect(embedded, index, model={"paper": True, "relevance": "bm25"})
    assert len(mornings.bursts) == 14


def test_hits_keep_their_scores_in_time_order(site, burstline_cli, tmp_path):
    texts = ["flood flood flood", "flood warning today", "a long note with a flood once in passing"]
    index = load(site, zip((0, 60, 120), texts, strict=True))
    file = tmp_path / "hits.jsonl"
    assert (
        burstline_cli("detect", "flood", "--index", index, "--hits-file", file, *site.args).code
        == 0
    )
    hits = [json.loads(line) for line in file.read_text().splitlines()]
    scores = [hit["score"] for hit in hits]
    assert [hit["id"] for hit in hits] == ["d0", "d1", "d2"]
    assert scores[0] > scores[1] > scores[2] > 0
    assert [hit["relevance"] for hit in hits] == pytest.approx([s / scores[0] for s in scores])
    if site.url:
        body = {"query": {"match": {"stems": "flood"}}}
        unsorted = site.connection.request("POST", f"/{index}/_search", body)["hits"]["hits"]
        assert scores == pytest.approx([hit["_score"] for hit in unsorted])


def test_the_same_text_is_equally_relevant_in_every_index(server, burstline_cli, tmp_path):
    name = server.new_name()
    foreign(server, logged([0]) + logged(range(1, 10), "calm"), name=f"{name}-a")
    foreign(server, logged(range(100, 109)) + logged([109], "calm"), name=f"{name}-b")
    file = tmp_path / "hits.jsonl"
    burstline_cli("detect", "flood", "--index", f"{name}-*", "--hits-file", file, *server.args)
    assert [json.loads(line)["relevance"] for line in file.read_text().splitlines()] == [1.0] * 10


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
def test_dates_stay_on_their_day_west_of_greenwich(site, fetch):
    index = floods(site, inputs.MARCH_DATES)
    west = {"timezone": "America/Los_Angeles", "model": {"fetch": fetch}}
    (burst,) = detect(site, index, **west).to_dict()["bursts"]
    assert (burst["start"][:10], burst["end"][:10], burst["hits"]) == (
        "2024-03-11",
        "2024-03-12",
        24,
    )
    assert detect(site, index, start="2024-03-11", end="2024-03-11", **west).hits == 12


@pytest.mark.parametrize("fetch", ["hits", "buckets"])
@pytest.mark.parametrize("times", [[], [5], [5, 65], [0, 1, 100], [7, 7, 7]])
def test_a_handful_of_hits_is_no_failure_and_no_burst(site, times, fetch):
    index = load(site, [(time, "flood") for time in times] or [(5, "calm")])
    result = detect(site, index, model={"fetch": fetch})
    assert (result.hits, result.bursts, result.complete) == (len(times), (), True)
    assert any("too little data" in note for note in result.notes) == (len(times) < 2)
    if times:
        assert (result.start, result.end) == (at(times[0]), at(times[-1]))
