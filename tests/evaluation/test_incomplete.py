"""A result that leaves an index out says so, in every command that reads labels or compares."""

import json

import pytest

from tests.support.indices import DYNAMIC, foreign
from tests.support.labelled import labelled_news


@pytest.fixture(scope="module")
def pattern(server):
    name, rows = server.new_name(), labelled_news()
    foreign(server, rows[::2], DYNAMIC, name=f"{name}-open")
    foreign(server, rows[1::2], DYNAMIC, name=f"{name}-closed")
    server.connection.request("POST", f"/{name}-closed/_close")
    return f"{name}-*"


@pytest.mark.parametrize(
    "command", [["keywords"], ["sweep", "flood", "--beta=1.1,2"], ["evaluate", "--label=flood"]]
)
def test_a_closed_index_in_a_pattern_gives_exit_3(server, pattern, burstline_cli, command):
    outcome = burstline_cli(*command, "--index", pattern, "--format=json", *server.args)
    assert outcome.code == 3, outcome.err
    assert json.loads(outcome.out)["complete"] is False
    assert "Closed indices were left out" in outcome.out
