"""One short file over a cluster's logs, from the engine to the webhook."""

import random
from datetime import UTC, datetime
from urllib.parse import unquote

import pytest

from burstline.store.tables import Kind
from tests.support.made_up import at, hour_of

TOPICS = """warm-up = "3d"
[topics]
hosts = { filter = "level=ERROR", by = "host" }
silence = { by = "service", direction = "down" }
messages = { filter = "level!=INFO", discover = true }
"""
STORIES = "[topics]\nmessages = { filter = 'level!=INFO', discover = true }"
EARLY, DISK, SILENCE, LAST = 20, 100, 110, 120  # Hours.
FULL = "Cannot write segment <*>: No space left on device"


def lines(start, end, per_hour, text, level="INFO", services=("shop", "auth"), host=None):
    chance = random.Random(f"{start} {text} {services}")
    for _ in range(round((end - start) * per_hour)):
        service = chance.choice(services)
        yield {
            "@timestamp": at(chance.uniform(start, end)).isoformat(timespec="milliseconds"),
            "message": text.replace("<*>", str(chance.randrange(10_000))),
            "level": level,
            "service": service,
            "host": host or f"{service}-{chance.randint(1, 3)}",
        }


def logs():
    rows = [
        *lines(0, LAST, 60, "Served request <*> in time"),
        *lines(0, LAST, 4, "Request <*> timed out upstream", "ERROR"),
        *lines(0, LAST, 4, "Queue of worker <*> is long", "WARN"),
        *lines(EARLY, EARLY + 0.5, 200, "Certificate <*> has expired", "ERROR", ["auth"], "auth-1"),
        *lines(DISK, DISK + 0.5, 200, FULL, "ERROR", ["shop"], "shop-2"),
        *lines(DISK, DISK + 0.5, 200, "Replica <*> lags far behind", "WARN"),
    ]
    quiet = at(SILENCE).isoformat(), at(SILENCE + 2).isoformat()
    return [
        it for it in rows if it["service"] != "auth" or not quiet[0] < it["@timestamp"] < quiet[1]
    ]


@pytest.fixture
def watch_logs(watch_on, loaded_once):
    def made(site, topics=TOPICS, window="30d"):
        watch = watch_on(site)
        watch.index = loaded_once(site, logs)
        watch.configure(topics, window)
        return watch

    return made


def titles(watch):
    return [alert["title"] for alert in watch.alerts()]


@pytest.mark.parametrize("engine", ["embedded", "elasticsearch"])
def test_one_short_file_tells_what_broke_and_what_went_quiet(watch_logs, engine, request):
    watch = watch_logs(request.getfixturevalue(engine))
    log = watch.once(EARLY + 0.2)
    assert [line["topic"] for line in log if line["event"] == "warming-up"] == [
        "hosts",
        "silence",
        "messages",
    ]
    assert "warming-up" not in [line["event"] for line in watch.once(73)]
    assert titles(watch) == []

    for hour in (DISK + 0.1, DISK + 0.3, SILENCE + 1.5, SILENCE + 3):
        watch.once(hour)
    stories = [f"{template} (messages)" for template in (FULL, "Replica <*> lags far behind")]
    assert sorted(titles(watch)) == sorted(
        [
            *(f"Burst {it}: {name}" for it in ("began", "ended") for name in stories),
            *(f"Burst {it}: host=shop-2 (hosts)" for it in ("began", "ended")),
            *(f"{it}: service=auth (silence)" for it in ("Went quiet", "Is back")),
        ]
    )
    story = next(alert for alert in watch.alerts() if FULL in alert["title"])
    assert story["message"].startswith("host=shop-2: ")
    assert f"× {FULL} (new)" in story["message"]
    assert story["burst"]["causes"][0]["value"] == "shop-2"


def test_stories_are_saved_under_their_topic_each_with_its_own_link(watch_logs, site):
    watch = watch_logs(site, STORIES)

    def saved():
        return {it.patterns[0].template.split()[0]: it for it in watch.store.bursts("messages")}

    def command(*words):
        outcome = watch.cli(*words, "--prefix", watch.prefix, *site.args)
        assert outcome.code == 0, outcome.err
        return outcome.out

    watch.once(DISK + 0.2)
    young = saved()
    assert {name: it.status for name, it in young.items()} == {
        "Certificate": "ended",
        "Cannot": "ongoing",
        "Replica": "ongoing",
    }
    for word, story in young.items():
        link = unquote(story.discover_url).lower()
        assert [it for it in young if it.lower() in link] == [word]
    watch.once(DISK + 5)
    watch.once(hour_of(datetime.now(UTC)))
    assert {(it.id, it.detected_at, "ended") for it in young.values()} == {
        (it.id, it.detected_at, it.status) for it in saved().values()
    }
    assert "No space left" in " ".join(command("report").split())
    assert command("health", watch.file, "--strict") == "healthy\n"
    command("delete", "--topic", "messages")
    assert watch.store.count("messages") == dict.fromkeys(Kind, 0)


def test_a_story_in_the_news_alerts_once(watch):
    watch.configure("[topics]\nnews = { discover = true }")
    for hour in (195, 203, 204, 206, 230):
        watch.once(hour)
    assert watch.events() == ["began", "ended"]
    assert "levee" in watch.alerts()[0]["query"]


@pytest.mark.parametrize("by", ["", ", by = 'service'"])
@pytest.mark.parametrize("window", ["1h", "30d"])
def test_all_ingest_stopping_alerts_and_in_the_end_counts_as_usual(
    watch_logs, embedded, by, window
):
    watch = watch_logs(embedded, f"[topics]\nall = {{ direction = 'down'{by} }}", window)
    for hour in (LAST + 3, LAST + 50, LAST + 200, LAST + 700, LAST + 800):
        watch.once(hour)
    count = 2 if by else 1
    said = [title.split(":")[0] for title in titles(watch)]
    assert said == ["Went quiet"] * count + ["No longer reported"] * count


def test_causes_can_be_chosen_or_left_out(watch_logs, embedded):
    topics = "[topics]\na = { explain-field = 'service' }\nb = { no-explain = true }"
    watch = watch_logs(embedded, f"filter = 'level=ERROR'\n{topics}")
    watch.once(DISK + 0.3)
    assert sorted(titles(watch)) == ["Burst began: b", "Burst began: service=shop (a)"]


def test_doctor_checks_the_keys_against_the_index(watch_logs, site):
    watch = watch_logs(
        site,
        "[topics]\na = { by = 'host', explain-field = 'service' }\nb = { by = 'hots' }\n"
        "c = { explain-field = 'hots' }\nd = { warm-up = '5000d', mute = 'Mon-Sun' }",
    )
    outcome = watch.cli("doctor", watch.file, *site.args)
    assert outcome.code == 1
    for line in (
        "ok      Topic a: Values of host among them: 6.",
        "failed  Topic b: The index has no field 'hots'.\n        Hint: Give by one of: host.",
        "failed  Topic c: The index has no field 'hots'.",
        "warning Topic d: It is warming up",
        "warning Topic d: It is muted",
    ):
        assert line in outcome.out
