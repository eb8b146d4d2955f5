from tests.support.proxy import Proxy, refuse, reply


def test_a_sound_set_up_passes_and_nothing_is_written_or_sent(watch_on, site):
    watch = watch_on(site)
    outcome = watch.cli("doctor", watch.file, *site.args)
    assert outcome.code == 0
    assert all(line.startswith("ok ") for line in outcome.out.splitlines())
    assert "Topic floods: Matching documents: 128." in outcome.out
    assert (watch.store.latest_runs(), watch.alerts()) == ([], [])


def test_each_broken_topic_is_named_with_its_remedy(watch_on, site):
    watch = watch_on(site)
    watch.configure(
        '[topics.a]\nindex = "no-such-index"\n[topics.b]\ntime-field = "wen"\n'
        '[topics.c]\nquery = "zebra"'
    )
    outcome = watch.cli("doctor", watch.file, *site.args)
    assert outcome.code == 1
    for start in ("failed  Topic a: There is no index", "failed  Topic b:", "warning Topic c:"):
        assert start in outcome.out
    assert outcome.out.count("Hint:") == 3


def test_targets_can_be_tried(watch):
    arguments = ("doctor", watch.file, "--test-alerts", *watch.site.args)
    assert watch.cli(*arguments).code == 0
    assert watch.events() == ["test"]
    watch.hook.rules.clear()
    watch.hook.on("POST", refuse(403))
    outcome = watch.cli(*arguments)
    assert outcome.code == 1
    assert "defaults.alert[1] (JSON) did not take the alert: it answered 403" in outcome.out
    assert "hunter2" not in outcome.out


def test_an_old_server_is_named(elasticsearch, burstline_cli):
    with Proxy(elasticsearch.url) as proxy:
        nodes = {"a": {"version": "8.19.1"}, "b": {"version": "8.9.2"}}
        proxy.on("/_nodes", reply(200, {"nodes": nodes}))
        outcome = burstline_cli("doctor", "--url", proxy.url)
    assert outcome.code == 1
    assert "Elasticsearch 8.9.2 is older" in outcome.out


def test_a_server_that_is_not_there_fails_at_the_first_check(burstline_cli):
    with Proxy() as gone:
        pass
    outcome = burstline_cli("doctor", "--url", gone.url)
    assert outcome.code == 1
    assert outcome.out.startswith("failed  Connection: No answer")
