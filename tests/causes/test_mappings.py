"""Causes on indices that other programs made, and what they cost a cluster."""

from random import Random

import pytest

from burstline_indexer.core.errors import UsageError
from tests.support.fleet import burst_on, incident, named, usual_lines
from tests.support.indices import DYNAMIC, LOG_FIELDS, foreign
from tests.support.proxy import Proxy, refuse
from tests.support.streams import detect

KEYWORD, DAY = {"type": "keyword"}, 4.5
PLAIN = LOG_FIELDS | {"host": KEYWORD, "service": KEYWORD, "status": {"type": "long"}}


def lines(**fields):
    return [*usual_lines(), *incident(DAY, 60, "shop", 2, **fields)]


def causes_in(server, index, **options):
    return named(burst_on(detect(server, index, "", **options), DAY))


def test_twins_booleans_and_lists_are_named_as_a_filter_takes_them(server):
    usual = {"cached": True, "tags": ["eu", "blue"]}
    rows = [usual | row for row in lines(cached=False, tags=["eu", "canary"])]
    index = foreign(server, rows, DYNAMIC, shards=3)
    [cause] = burst_on(detect(server, index, ""), DAY).causes
    values = [cause.leading, *cause.together]
    assert set(map(str, values)) == {"host=shop-2", "service=shop", "cached=false", "tags=canary"}
    for field, value in ((it.field, it.value) for it in values):
        assert detect(server, index, "", filters={field: value}).hits >= 60


def test_measurements_are_no_cause_whatever_their_type(server):
    random = Random(0)
    rows = [
        {"wait": random.randrange(3000), "load": random.random()} | row
        for row in lines(status=502, wait=30_000, load=1.0)
    ]
    index = foreign(server, rows, PLAIN | {"wait": {"type": "long"}, "load": {"type": "double"}})
    assert causes_in(server, index) == [["host=shop-2", "service=shop", "status=502"]]
    assert causes_in(server, index, explain_fields=["wait"]) == [["wait=30000"]]
    with pytest.raises(UsageError, match="'load' cannot be counted: it is mapped as double"):
        causes_in(server, index, explain_fields=["load"])


def test_indices_may_disagree_on_a_fields_type_or_lack_it(server):
    rows, name = lines(status="timeout", zone="west"), server.new_name()
    early = [row for row in rows if row["@timestamp"] < "2024-01-04"]
    foreign(server, early, PLAIN, name=f"{name}-1")
    late = [row for row in rows if row not in early]
    foreign(server, late, {"@timestamp": {"type": "date"}, "status": KEYWORD}, name=f"{name}-2")
    [cause] = burst_on(detect(server, f"{name}-*", ""), DAY).causes
    assert set(map(str, (cause.leading, *cause.together))) == {
        *("host=shop-2", "service=shop", "status=timeout", "zone=west")
    }


def test_a_field_that_only_the_burst_fills_is_found_among_1500(server):
    unused = {f"vendor{n // 50}.field{n % 50}x": KEYWORD for n in range(1500)}
    mapping = PLAIN | unused | {"error.type": KEYWORD}
    settings = {"mapping.total_fields.limit": 2000}
    index = foreign(server, lines(**{"error.type": "DiskFull"}), mapping, settings=settings)
    assert causes_in(server, index) == [["host=shop-2", "error.type=DiskFull", "service=shop"]]


def test_an_index_with_no_source_is_counted_all_the_same(server):
    index = foreign(
        server, lines(), PLAIN | {"title": {"type": "text"}}, _source={"enabled": False}
    )
    assert causes_in(server, index) == [["host=shop-2", "service=shop"]]


@pytest.fixture(scope="module")
def stormy(server):
    storms = [
        incident(day / 4 + Random(day).random() / 5, 40, "shop", day % 3 + 1)
        for day in range(4, 28)
    ]
    return foreign(server, [*usual_lines(), *(row for rows in storms for row in rows)], PLAIN)


def test_many_bursts_share_a_few_requests_and_none_costs_none(server, stormy, burstline_cli):
    def run(*options):
        with Proxy(server.url) as proxy:
            arguments = "--index", stormy, "--url", proxy.url, "--format", "json", *options
            return burstline_cli("detect", *arguments).json()["bursts"], len(proxy.requests)

    bursts, requests = run()
    assert len(bursts) >= 15
    assert all(burst["causes"][0]["field"] == "host" for burst in bursts)
    assert requests - run("--no-explain")[1] <= 6
    quiet = "--filter", "service=cart"
    assert run(*quiet) == run(*quiet, "--no-explain")


def test_a_failure_to_count_keeps_the_bursts_and_says_so(server, stormy, burstline_cli):
    with Proxy(server.url) as proxy:
        proxy.on("/_search", refuse(400, "circuit_breaking_exception"), body=b"execution_hint")
        options = "--index", stormy, "--url", proxy.url, "--format", "json"
        result = burstline_cli("detect", *options).json()
    assert len(result["bursts"]) >= 15
    assert not any(burst["causes"] for burst in result["bursts"])
    assert result["notes"][-1].startswith("No causes are given, as they could not be counted.")
