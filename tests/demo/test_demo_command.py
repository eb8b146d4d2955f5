import re
import shlex

import pytest

from burstline.backends.location import Location
from burstline.demo.logs import generate_logs
from burstline.demo.news import PLANTED, generate_rows
from burstline.demo.tour import next_steps
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.load import load_rows
from tests.support.sites import ROOT

OWN = [{"id": str(n), "time": f"2024-01-0{n}", "body": "my own notes"} for n in range(1, 4)]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURSTLINE_DATA_DIR", str(tmp_path / "data"))


def count(burstline_cli, index, site):
    return burstline_cli("detect", "--index", index, "--format", "json", *site.args).json()["hits"]


def test_with_no_arguments_it_finds_the_strike_and_every_planted_story(burstline_cli, tmp_path):
    outcome = burstline_cli("demo")
    assert outcome.code == 0, outcome.err
    assert "One burst of “harbour strike”: it ran from 25 Mar to 28 Mar 2025" in outcome.out
    assert "peaks on 16 Apr" in outcome.out
    queries = [set(line.split()) for line in outcome.out.splitlines() if "Query:" in line]
    assert len(queries) == len(PLANTED)
    for story in PLANTED:
        assert sum(set(story.query.split()) <= query for query in queries) == 1
    assert "harbour strike" in (tmp_path / "burstline-demo.html").read_text(encoding="utf-8")


def test_a_rerun_says_the_same_and_its_advice_runs(burstline_cli, site):
    index = site.new_name()
    first, second = (burstline_cli("demo", "--index", index, *site.args) for _ in range(2))
    assert (first.code, first.out) == (0, second.out)
    assert count(burstline_cli, index, site) == len(generate_rows())
    advice = [line for line in first.out.partition("# Next")[2].splitlines()[1:] if line[0] != "#"]
    outcomes = [burstline_cli(*shlex.split(line)[1:]) for line in advice]
    assert [outcome.code for outcome in outcomes] == [0] * 4
    assert outcomes[0].out.startswith("One burst of “river flood”")
    assert outcomes[1].out.startswith("No ")


def test_it_leaves_an_index_of_the_users_articles_alone(burstline_cli, site):
    index = site.new_name()
    load_rows(site.target, index, OWN)
    outcome = burstline_cli("demo", "--index", index, *site.args)
    assert outcome.code == 2
    assert "not the demo's" in outcome.err
    assert count(burstline_cli, index, site) == len(OWN)


def test_it_leaves_a_foreign_index_alone(burstline_cli, server):
    index = server.new_name()
    server.connection.request("PUT", f"/{index}/_doc/1", {"name": "mine"}, {"refresh": "true"})
    assert burstline_cli("demo", "--index", index, *server.args).code == 2
    assert server.connection.request("GET", f"/{index}/_count")["count"] == 1


def test_a_page_that_cannot_be_written_stops_it_before_loading(burstline_cli, tmp_path):
    assert burstline_cli("demo", "--html", tmp_path / "missing" / "page.html").code == 2
    assert not (tmp_path / "data").exists()


def test_its_advice_holds_no_password_and_starts_as_the_user_did(monkeypatch, tmp_path):
    monkeypatch.setenv("BURSTLINE_COMMAND", "./run burstline")
    location = Location(ClusterAccess(url="https://reader:hunter2@search.example:9200"))
    lines = next_steps("news", location, tmp_path)
    where = "--index news --url https://search.example:9200 --user reader"
    assert f"./run burstline detect residents {where}" in lines
    assert "hunter2" not in "".join(lines)


def test_on_logs_it_names_each_incident_and_its_advice_runs(burstline_cli, tmp_path):
    outcome, planted = burstline_cli("demo", "--logs"), generate_logs().incidents
    assert outcome.code == 0, outcome.err
    reports, _, advice = outcome.out.partition("# Next")
    for name in ("full disk", "usual errors", "deadlock", "outage"):
        assert f"Cause: host.name={planted[name].host}: " in reports
    assert f"in service.name={planted['silence'].service}, with 0 hits" in reports
    lines = [line for line in advice.splitlines()[1:] if line[0] != "#"]
    by_service, watch = (burstline_cli(*shlex.split(line)[1:]) for line in lines)
    assert re.search(rf"{planted['slow rise'].service} +2025-03-1[789]", by_service.out)
    assert f"Would alert. Burst began: host.name={planted['full disk'].host}" in watch.err
    guide = (ROOT / "docs" / "guides" / "logs.md").read_text(encoding="utf-8")
    written = (tmp_path / "burstline-demo-logs.toml").read_text(encoding="utf-8")
    assert written.partition("[topics]")[2] in guide
