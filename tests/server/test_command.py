"""`burstline serve` as a process: how it starts, fails to, and stops."""

import re
import signal
import socket
import subprocess

import httpx
import pytest

from tests.support.sites import COMMAND

TOKEN = "a-token-for-tests-0123"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_prints_its_address_answers_and_stops(embedded, news, stop, monkeypatch):
    monkeypatch.setenv("BURSTLINE_TOKEN", TOKEN)
    command = [*COMMAND, "serve", "--port", "0", "--index", news(embedded), *embedded.args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", it.stdout.readline())[0]
            if stop is signal.SIGINT:  # The other comes while it warms up.
                assert it.stderr.readline() == "Warmed up.\n"
            answer = httpx.get(f"{url}/api/indices", headers={"Authorization": f"Bearer {TOKEN}"})
            it.send_signal(stop)
            log = it.communicate(timeout=30)[1]
        finally:
            it.kill()
    assert [each["name"] for each in answer.json()["indices"]] == [news(embedded)]
    assert it.returncode == 0
    assert re.fullmatch(r"GET /api/indices 200 [\d.]+ s\n", log.replace("Warmed up.\n", ""))


@pytest.mark.parametrize(
    ("arguments", "token", "told"),
    [
        ("--host 0.0.0.0", "", "Other machines could reach 0.0.0.0, so it needs a token."),
        ("--host a..b", "", "cannot listen on port 0 of 'a..b'"),
        ("--host 192.0.2.1", TOKEN, "cannot listen on port 0 of '192.0.2.1'"),
        ("--host-name bursts.test", "", "--host-name needs a token."),
        ("--host-name https://bursts.test", TOKEN, "--host-name takes a host's name."),
        ("", "tiny-token", "16 or more"),
        ("--token-file no-such-file", "", "The token file cannot be read"),
        ("--data-dir no-such-folder", "", "There is no folder no-such-folder."),
        ("--index logs-*,-logs-hr", "", "no exclusion"),
        ("--port 70000", "", "from 0 to 65535"),
        ("--port {busy}", "", "is in use"),
    ],
)
def test_a_bad_start_says_why(burstline_cli, monkeypatch, arguments, token, told):
    monkeypatch.setenv("BURSTLINE_TOKEN", token)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        words = arguments.format(busy=busy.getsockname()[1]).split()
        outcome = burstline_cli("serve", "--port", "0", *words)
    assert (outcome.code, outcome.out) == (2, "")
    assert told in outcome.err
    assert not token or token not in outcome.err
