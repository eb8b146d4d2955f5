"""The metrics of a real process, as Prometheus would read them."""

import json
import socket
import urllib.request
from datetime import UTC, datetime

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.indices import index_rows
from tests.support.made_up import hour_of
from tests.support.proxy import refuse
from tests.support.watching import articles

ODD_NAME = 'odd "name"\n} 1'


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def test_a_running_watch_serves_its_metrics_on_loopback(watch, taken):
    now, port = hour_of(datetime.now(UTC)), taken.getsockname()[1]
    taken.close()
    rows = [*articles(now - 50, now, 6), *articles(now - 2, now, 20, "flood levee")]
    watch.index = index_rows(watch.site, rows)
    urls = json.dumps([watch.alert_url, watch.alert_url + "/down"])
    watch.configure(
        f'[topics.floods]\nquery = "flood"\nseverity = "error"\nalert = {urls}\n'
        f'[topics.{json.dumps(ODD_NAME)}]\nindex = "no-such-index"'
    )
    watch.file.write_text(f"concurrency = 1\n{watch.file.read_text()}")  # The odd one is last.
    accept = watch.hook.rules.pop()
    watch.hook.on("down", refuse(503))
    watch.hook.rules.append(accept)
    with watch.start("watch", watch.file, "--metrics-port", str(port), *watch.site.args) as service:
        try:
            assert any(json.loads(line).get("topic") == ODD_NAME for line in service.stderr)
            text = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
            sockets = psutil.Process(service.pid).net_connections()
        finally:
            service.terminate()
    assert service.returncode == 0
    assert [it.laddr for it in sockets if it.status == "LISTEN"] == [("127.0.0.1", port)]
    assert "hunter2" not in text
    found = {
        (it.name.removeprefix("burstline_"), *it.labels.values()): it.value
        for family in text_string_to_metric_families(text)
        for it in family.samples
    }
    expected = {
        ("runs_total", "ok", "floods"): 1,
        ("runs_total", "failed", "floods"): 0,
        ("runs_total", "ok", ODD_NAME): 0,
        ("run_duration_seconds_count", "floods"): 1,
        ("last_success_timestamp_seconds", ODD_NAME): 0,
        ("hits", "floods"): 40,
        ("ongoing", "burst", "error", "floods"): 1,
        ("ongoing", "drop", "error", "floods"): 0,
        ("alerts_total", "began", "floods"): 1,
        ("deliveries_total", "sent", "floods"): 1,
        ("deliveries_total", "failed", "floods"): 1,
        ("waiting_alerts", "floods"): 1,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["runs_total", "failed", ODD_NAME] >= 1
    assert found["last_success_timestamp_seconds", "floods"] > datetime.now(UTC).timestamp() - 600


def test_a_busy_port_stops_the_service_but_no_single_run(watch, taken):
    port = taken.getsockname()[1]
    watch.file.write_text(f"metrics-port = {port}\n{watch.file.read_text()}")
    outcome = watch.cli("watch", watch.file, *watch.site.args)
    assert outcome.code == 2
    assert f"port {port} of 127.0.0.1: Address already in use" in outcome.err
    assert watch.store.latest_runs() == []
    watch.once(203)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--once", "--metrics-port", "9464"], "A single run is over before"),
        (["--metrics-host", "127.0.0.1"], "--metrics-host needs a port"),
        (["--metrics-port", "0"], "It cannot be 0"),
    ],
)
def test_metrics_that_nobody_could_read_are_refused(watch, flags, message):
    outcome = watch.cli("watch", watch.file, *flags, *watch.site.args)
    assert (outcome.code, message in outcome.err) == (2, True)
