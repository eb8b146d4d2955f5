"""`burstline detect` as a user meets it."""

import json
import socket
import subprocess
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

import burstline
from burstline.domain.times import parse_when
from tests.support import field_reports
from tests.support.streams import load


@pytest.fixture(scope="module")
def index(site):
    return load(site, [(time, "flood") for time in field_reports.WEAK_THEN_STRONG])


def test_json_has_the_promised_shape(site, index, burstline_cli):
    options = ("--index", index, "--timezone", "Asia/Tokyo", "--format", "json", *site.args)
    result = burstline_cli("detect", "flood", *options).json()
    assert (result["query"], result["hits"], result["complete"]) == ("flood", 88, True)
    assert result["from"] == "2024-01-01T09:00:00+09:00"
    assert {"method", "relevance", "baseline", "beta", "gamma", "delta"} <= set(
        result["parameters"]
    )
    assert set(result["bursts"][0]) >= {
        *("id", "start", "end", "peak", "status", "level", "score", "p_value"),
        *("hits", "expected", "lift", "parent", "documents", "terms"),
        *("headline", "missing_words", "everything_rose"),
    }
    assert set(result["bursts"][0]["documents"][0]) == {
        *("id", "time", "title", "relevance", "quote", "marks", "url")
    }
    assert set(result["activation"][0]) == {
        *("time", "activation", "hits", "expected", "burst_hits", "burst_expected"),
        *("documents", "share"),
    }


def test_explicit_options_win_over_the_papers(site, index, burstline_cli):
    options = ("--index", index, "--paper", "--beta", "1.5", "--format", "json", *site.args)
    assert burstline_cli("detect", "flood", *options).json()["parameters"] == {
        "direction": "up",
        **{"method": "corrected", "relevance": "cosine", "baseline": "uniform", "copies": "all"},
        **{"beta": 1.5, "gamma": 0.01, "delta": 5, "alpha": 1, "fetch": "hits", "paper": True},
    }


def test_the_hits_file_holds_the_decoded_states(site, index, burstline_cli, tmp_path):
    file = tmp_path / "hits.jsonl"
    options = ("--index", index, "--paper", "--hits-file", file, *site.args)
    assert burstline_cli("detect", "flood", *options).code == 0
    states = [json.loads(line)["state"] for line in file.read_text().splitlines()]
    assert states[:-1] == burstline.decode(field_reports.WEAK_THEN_STRONG).tolist()


def test_saving_again_keeps_the_ids(site, index, burstline_cli):
    where = ("--prefix", site.new_name(), "--format", "json", *site.args)
    early = burstline_cli(
        "detect", "flood", "--index", index, "--save", "--to", "2024-01-01T00:38:30", *where
    )
    late = burstline_cli("detect", "flood", "--index", index, "--save", *where).json()["bursts"]
    saved = burstline_cli("report", *where).json()["bursts"]
    assert early.json()["bursts"][0]["id"] == late[0]["id"]
    assert [(b["topic"], b["id"]) for b in saved] == [("flood", b["id"]) for b in late]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["flood", "--beta", "1"], "beta"),
        (["flood", "--delta", "nan"], "delta"),
        (["flood", "--alpha", "0"], "alpha"),
        (["flood", "--method", "best"], "best"),
        (["flood", "--colour"], "--colour"),
        (["flood", "--from", "soon"], "'soon'"),
        (["flood", "--from", "2025", "--to", "2024"], "after"),
        (["flood", "--timezone", "Mars/Base"], "Mars/Base"),
        (["flood", "--filter", "desk"], "FIELD=VALUE"),
        (["flood", "--filter", "desk=\udcff"], "UTF-8"),
        (["flood", "--time-field", "when"], "'when'"),
        (["flood", "--paper", "--fetch", "buckets"], "cosine"),
        (["flood", "--hits-file", "absent/hits.jsonl"], "absent"),
        (["flood", "--save", "--topic", " "], "topic"),
        (["the of"], "stop words"),
        (["flood " * 300], "200 words"),
    ],
)
def test_a_mistake_gives_one_line_a_hint_and_exit_2(site, index, burstline_cli, arguments, cause):
    outcome = burstline_cli("detect", *arguments, "--index", index, *site.args)
    error, hint = outcome.err.splitlines()
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in error
    assert hint.startswith("Hint: ")


def test_an_unreachable_server_fails_without_showing_the_password(burstline_cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}"
        outcome = burstline_cli("detect", "flood", "--index", "news", "--url", url)
    assert (outcome.code, len(outcome.err.splitlines())) == (1, 2)
    assert "No answer" in outcome.err
    assert "hunter2" not in outcome.err


def test_help_imports_neither_numba_nor_a_client():
    script = (
        "import sys; from burstline.cli import run; run(['--help']); run(['detect', '--help']);"
        "sys.exit(str({'numba', 'numpy', 'elasticsearch', 'elastic_transport', 'tantivy'}"
        " & set(sys.modules) or ''))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "--baseline" in done.stdout
    assert done.stderr.strip() == ""


@pytest.mark.parametrize(
    ("text", "round_up", "expected"),
    [
        ("2024-03-10", False, "2024-03-10T05:00:00"),
        ("2024-03-10", True, "2024-03-11T03:59:59.999"),
        ("2024/3/9", False, "2024-03-09T05:00:00"),
        ("2024-02", True, "2024-03-01T04:59:59.999"),
        ("2024-03-11 14:30", True, "2024-03-11T18:30:00"),
        ("2024-03-11T14:30Z", False, "2024-03-11T14:30:00"),
        ("now-48h", False, "2024-03-09T12:00:00"),
        ("now-1M/M", False, "2024-02-01T05:00:00"),
        ("now/w", False, "2024-03-11T04:00:00"),
    ],
)
def test_times_are_read_in_the_users_zone(text, round_up, expected):
    now = datetime(2024, 3, 11, 12, tzinfo=UTC)
    found = parse_when(text, ZoneInfo("America/New_York"), now, round_up=round_up)
    assert found == datetime.fromisoformat(expected).replace(tzinfo=UTC)


def test_a_hits_file_is_written_through_a_link(site, index, burstline_cli, tmp_path):
    target, link = tmp_path / "target.jsonl", tmp_path / "link.jsonl"
    target.touch(0o600)
    link.symlink_to(target)
    options = ("--index", index, "--hits-file", link, *site.args)
    assert burstline_cli("detect", "flood", *options).code == 0
    assert (link.is_symlink(), len(target.read_text().splitlines())) == (True, 88)
    assert target.stat().st_mode & 0o777 == 0o600
