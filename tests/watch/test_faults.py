"""The service against a real server that misbehaves, restarts, or sees its client killed."""

import multiprocessing
import random
from collections import Counter

from burstline import cli
from burstline.app.detect import detect_in
from burstline.backends.location import Location
from burstline.query.parse import Query
from burstline.store.records import Outcome
from burstline.store.tables import Kind
from burstline.watch.alerting import advance
from burstline.watch.config import load_config
from burstline.watch.survey import Survey
from burstline.watch.window import Windows
from burstline_indexer.cluster.access import ClusterAccess
from tests.support import proxy as faults
from tests.support.indices import index_rows
from tests.support.made_up import at, saved_result, sqlite_store
from tests.support.nodes import private_node
from tests.support.proxy import Proxy, refuse
from tests.support.sites import Site
from tests.support.watching import articles

KILLS = 100
ON_A_POINT_IN_TIME = {"pattern": "POST /_search", "body": b'"pit"'}


def open_contexts(watch):
    stats = watch.site.connection.request("GET", f"/{watch.index},{watch.prefix}-*/_stats/search")
    return stats["_all"]["total"]["search"]["open_contexts"]


def test_no_failed_or_partial_read_replaces_a_good_result(watch_on, server):
    watch = watch_on(server)
    watch.once(203)
    good = saved_result(watch.store, "floods")
    cases = [refuse(429), refuse(503), faults.drop, faults.lose_shard, faults.time_out]
    with Proxy(server.url) as proxy:
        for skip, fault in enumerate([*cases, faults.expire_point_in_time], start=3):
            proxy.rules.clear()
            rule = proxy.on(fault=fault, skip=skip, **ON_A_POINT_IN_TIME)
            watch.once(230, url=proxy.url, code=1)
            assert rule.fired
            assert saved_result(watch.store, "floods") == good
            assert watch.store.latest_runs()[0].outcome is Outcome.FAILED
    assert watch.events() == ["began"]
    watch.once(230)
    assert watch.events() == ["began", "ended"]
    assert open_contexts(watch) == 0


def test_passing_faults_on_every_request_change_nothing(watch_on, server):
    calm, rough = watch_on(server), watch_on(server)
    chance = random.Random(1)
    tried = set()

    def fail_first_try(request, forward):
        if request.path + str(request.body) in tried:
            return forward(request)
        tried.add(request.path + str(request.body))
        fault = chance.choice([refuse(429), refuse(503), faults.drop, faults.lose_answer])
        return fault(request, forward)

    with Proxy(server.url) as proxy:
        proxy.on("", fail_first_try)
        for watch, url in ((calm, None), (rough, proxy.url)):
            watch.configure()
            for hour in (203, 230):
                watch.once(hour, url=url)
    assert rough.store.bursts() == calm.store.bursts()
    assert rough.store.activation() == calm.store.activation()
    assert rough.events() == ["began", "ended"] * 2


def test_a_closed_index_in_a_pattern_does_not_disprove_its_bursts(watch_on, server):
    watch = watch_on(server)
    name = server.new_name()
    steady = [*articles(0, 200, 3), *articles(0, 200, 0.2, "flood")]
    index_rows(server, steady, f"{name}-a")
    index_rows(server, articles(100, 103, 10, "flood"), f"{name}-b")
    watch.index = f"{name}-*"
    watch.configure()
    watch.once(200)
    good = saved_result(watch.store, "floods")
    server.connection.request("POST", f"/{name}-b/_close")
    watch.once(201, code=3)
    assert len(good.bursts) == 1
    assert saved_result(watch.store, "floods") == good


def test_a_server_that_restarts_in_the_middle_of_a_write_loses_nothing(watch_on):
    with private_node() as node, Location(ClusterAccess(node.url)).open() as backend:
        watch = watch_on(Site(node.name, ("--url", node.url), backend, node.url, []))
        watch.once(195)
        [past] = watch.store.bursts()

        def stop_the_server(request, forward):
            forward(request)
            node.stop()

        with Proxy(node.url) as proxy:
            proxy.on("bursts/_bulk", stop_the_server, times=1)
            watch.once(203, url=proxy.url, code=1)
        watch.once(204, code=1)
        node.start()
        watch.once(205)
        detected = sorted(burst.detected_at for burst in watch.store.bursts())
        assert detected == [past.detected_at, at(203)]
        assert watch.events() == ["began"]


def test_after_a_kill_at_any_moment_the_next_run_leaves_all_in_order(
    watch_on, elasticsearch, tmp_path
):
    """Beside each repaired run, an SQLite store that is never interrupted gets the same result."""
    watch = watch_on(elasticsearch)
    watch.index = elasticsearch.new_name()
    watch.configure(window="60h")
    hours = range(60, 60 + 3 * KILLS, 3)
    rows = [*articles(0, hours[-1], 2), *articles(0, hours[-1], 0.1, "flood")]
    rows += [row for hour in hours[4::12] for row in articles(hour - 2, hour + 1, 8, "flood")]
    on_the_hour = [row | {"time": row["time"][:14] + "00:00Z"} for row in rows]
    index_rows(elasticsearch, on_the_hour, watch.index)
    [topic] = load_config(watch.file).topics
    twin, ledger, expected, unrecorded = sqlite_store(tmp_path), None, [], Counter()
    with Killer(watch) as killer:
        for hour in hours:
            unrecorded += killer.run_and_kill(hour)
            watch.once(hour)
            with Windows(elasticsearch.backend).stream(topic, at(hour)) as stream:
                result = detect_in(stream, Query("flood"), None, topic.model, topic.explain).result
            survey = Survey(twin.save("floods", result, now=at(hour)))
            ledger, alerts = advance(ledger, topic, survey, at(hour))
            expected += [alert.id for alert in alerts]
            assert watch.store.bursts() == twin.bursts()
            assert watch.store.activation() == twin.activation()
    assert killer.kills == KILLS
    assert len(expected) >= 12
    assert Counter(alert["alert_id"] for alert in watch.alerts()) == Counter(expected) + unrecorded
    elasticsearch.connection.request("POST", f"/{watch.prefix}-runs/_refresh")
    runs = elasticsearch.connection.request("GET", f"/{watch.prefix}-runs/_count")["count"]
    assert runs == watch.store.count("floods")[Kind.RUNS] == watch.store.latest_runs()[0].number


class Killer(Proxy):
    """Sends SIGKILL to a watch just before or just after a randomly chosen request."""

    def __init__(self, watch):
        super().__init__(watch.site.url)
        self.watch, self.chance, self.kills = watch, random.Random(7), 0
        # A warm parent spares each victim the imports.
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(
            ["burstline.cli", "burstline.watch.scheduler", "elasticsearch", "apprise"]
        )

    def run_and_kill(self, hour):
        """Gives any alert that was sent while its record was not, which must be sent again."""
        victim = self.processes.Process(target=cli.run, args=[self.watch.arguments(hour, self.url)])
        # Most requests only read, so half of the kills aim at the writes.
        pattern, most = self.chance.choice([("", 30), ("_bulk|^PUT|^DELETE /[^_]", 6)])
        forwarded = self.chance.random() < 0.5
        unrecorded, recorded = Counter(), len(self.watch.alerts())

        def kill(request, forward):
            if forwarded:
                note(request, forward)
            self.kills += 1
            unrecorded.update(alert["alert_id"] for alert in self.watch.alerts()[recorded:])
            victim.kill()

        def note(request, forward):
            nonlocal recorded
            recorded = len(self.watch.alerts())
            return forward(request)

        self.rules.clear()
        self.on(pattern, kill, skip=self.chance.randrange(most), times=1)
        self.on("DELETE .*/lease-", kill, times=1)  # The last moment.
        self.on("", note)
        victim.start()
        victim.join(120)
        assert victim.exitcode == -9
        return unrecorded
