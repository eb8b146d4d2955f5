import re
from datetime import timedelta
from pathlib import Path

import pytest
import typer

from burstline import cli
from burstline.backends.location import Location
from burstline.domain.options import NO_CAUSES, Baseline, ExplainOptions, ModelOptions, Search
from burstline.watch.config import load_config
from burstline.watch.keys import TOP_KEYS, TOPIC_KEYS
from burstline.watch.targets import targets_by_topic
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.errors import UsageError
from tests.support.sites import ROOT

TOPIC = '[topics.floods]\nindex = "news"\n'
FULL = """
url = "https://search.example:9200"
user = "ops"
password-file = "secrets/password"

[defaults]
index = "news"
window = "7d"
baseline = "volume"
alert = "json://127.0.0.1/a"

[topics.floods]
query = "洪水 flood"

[topics."Disk errors"]
index = "logs-*"
filter = ["level=error", "level=fatal"]
text_field = "message"
from = 2024-03-01
delay = "2m"
delta = inf
beta = 2
alert = []
"""


@pytest.fixture
def load(tmp_path):
    def written(text, *arguments):
        file = tmp_path / "watch.toml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(file, *arguments)

    return written


def test_topics_lie_over_the_defaults(load, tmp_path):
    config = load(FULL)
    floods, disks = config.topics
    assert config.location.access.password_file == tmp_path / "secrets" / "password"
    assert floods.window == timedelta(days=7)
    assert (floods.search.index, len(floods.alert_sources)) == ("news", 1)
    search = disks.search
    assert (search.start, disks.delay) == ("2024-03-01", timedelta(minutes=2))
    assert search.filters == (("level", "error"), ("level", "fatal"))
    assert (search.text_fields, disks.alert_sources) == (("message",), ())
    assert disks.model == ModelOptions(baseline=Baseline.VOLUME, beta=2, delta=float("inf"))


def test_a_topic_takes_from_the_defaults_only_what_suits_it(load):
    defaults = '[defaults]\nindex = "a"\nquery = "b"\nby = "c"\ndirection = "down"\nalpha = 0.01\n'
    own = 'no-explain = true\n[topics]\na = {discover = true}\nb = {explain-field = "host"}'
    stories, plain = load(defaults + own).topics
    assert (stories.search, stories.model) == (Search(index="a"), ModelOptions(alpha=0.01))
    assert (plain.search.by, plain.model.direction) == ("c", "down")
    assert (stories.explain, plain.explain) == (NO_CAUSES, ExplainOptions(explain_fields=("host",)))


def test_a_file_from_windows_reads_the_same(load):
    assert load(FULL.replace("\n", "\r\n").encode("utf-8-sig")) == load(FULL)


def test_options_win_and_take_no_credentials_to_another_cluster(load):
    other = load(FULL, Location(ClusterAccess(url="http://127.0.0.1:1")), "mine")
    assert other.location.access == ClusterAccess(url="http://127.0.0.1:1")
    assert other.prefix == "mine"
    same = load(FULL, Location(ClusterAccess(user="me"))).location.access
    assert (same.url, same.user, same.password_file.name) == (
        "https://search.example:9200",
        "me",
        "password",
    )


@pytest.mark.parametrize(
    ("text", "message", "hint"),
    [
        (TOPIC + 'windw = "7d"', "topics.floods.windw: There is no such key", "window?"),
        (TOPIC + "window = 7", "topics.floods.window: It must be a length", "7d"),
        (TOPIC + 'window = "a week"', "topics.floods.window: 'a week' is not", "7d"),
        (TOPIC + 'window = "999999w"', "topics.floods.window: It must be at most", ""),
        (TOPIC + 'interval = "0s"', "topics.floods.interval: It must be longer", ""),
        (TOPIC + "beta = 1", "topics.floods.beta: It cannot be 1", "above 1"),
        (TOPIC + "alpha = true", "topics.floods.alpha: It must be a number", ""),
        (
            TOPIC + "alert-alpha = nan",
            "floods.alert-alpha: It cannot be nan",
            "alert-alpha to a number above 0",
        ),
        (TOPIC + 'method = "best"', "topics.floods.method: It must be one of corrected", ""),
        (TOPIC + 'paper = "yes"', "topics.floods.paper: It must be true or false", ""),
        (TOPIC + "query = 1987", "topics.floods.query: It must be text", "quotes"),
        (TOPIC + 'filter = "error"', "topics.floods.filter: The filter 'error'", ""),
        (TOPIC + "filter = {a = 1}", "topics.floods.filter: It must be text or a list", ""),
        (TOPIC + 'timezone = "Mars"', "topics.floods.timezone: There is no time zone", ""),
        (TOPIC + 'from = "soon"', "topics.floods.from: 'soon' is not a date", ""),
        (TOPIC + 'from = "2024"\nwindow = "1d"', "topics.floods: It has both", ""),
        (TOPIC + 'syntax = "dsl"\nquery = "{"', "topics.floods.query: The query is not JSON", ""),
        (TOPIC + 'time-field = "a"\ntime_field = "b"', "time_field: It is given twice", ""),
        (TOPIC + 'discover = true\nquery = "a"', "floods.query: A topic that discovers", "filter"),
        (TOPIC + 'discover = true\nby = "host"', "floods.by: A topic that discovers", ""),
        (TOPIC + 'discover = true\ndirection = "both"', "floods.direction: A topic that", ""),
        (
            "[defaults]\ndiscover = true\n" + TOPIC + "beta = 2",
            "floods.beta: A topic that discovers",
            "discover = false",
        ),
        (TOPIC + 'explain-field = "a"\nno-explain = true', "topics.floods: It has both", ""),
        (TOPIC + "min-lift = 0.5", "topics.floods.min-lift: It cannot be 0.5", "from 1 up"),
        (TOPIC + "min-hits = 1.5", "topics.floods.min-hits: It must be a whole number", ""),
        (TOPIC + 'severity = "high"', "topics.floods.severity: It must be one of info", ""),
        (TOPIC + 'mute = "nights"', "topics.floods.mute: 'nights' is not a mute", "Sat,Sun"),
        ("metrics-port = 70000\n" + TOPIC, "metrics-port: It cannot be 70000", "65535"),
        (TOPIC + 'url = "http://a"', "topics.floods.url: There is no such key", "top of the file"),
        ('[topics."a b"]\nquery = "x"', 'topics."a b": It has no index', "[defaults]"),
        ('[topics.""]\nindex = "x"', "topic's name", ""),
        ("[defaults]\ngamma = -1\n" + TOPIC, "defaults.gamma: It cannot be", ""),
        ('index = "news"\n' + TOPIC, "index: There is no such key", "[defaults]"),
        ('password = "hunter2"\n' + TOPIC, "password: There is no such key", "password-file"),
        ('kibana-url = "localhost"\n' + TOPIC, "kibana-url: The URL is not valid", "https://"),
        ('prefix = "My Results"\n' + TOPIC, "prefix: The prefix", ""),
        ('[[topic]]\nquery = "x"', "topic: There is no such key", "topics?"),
        ('[[topics]]\nquery = "x"', "topics: No topic is named", "[topics.floods]"),
        ('[topics]\nfloods = "flood"', "topics.floods: It must be a table", ""),
        ("", "topics: No topic is named", ""),
        (TOPIC + TOPIC, "line 3", ""),
        (TOPIC + "query = flood", "line 3", "quotes"),
        (TOPIC.encode("utf-16"), "It is not UTF-8", ""),
        pytest.param("a = " + "[" * 5000, "nest", "", id="deep"),
        pytest.param("#" * 10_000_001, "larger than", "", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_key(load, text, message, hint):
    with pytest.raises(UsageError, match=r"watch\.toml: .*" + re.escape(message)) as caught:
        load(text)
    assert hint in caught.value.hint
    assert "hunter2" not in str(caught.value)


def test_alert_urls_come_from_the_environment_or_a_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK", "json://127.0.0.1/hunter2")
    (tmp_path / "hooks").write_text("# ops\r\nform://127.0.0.1/b\r\n\r\njson://127.0.0.1/hunter2")
    config = load(TOPIC + 'alert = "${HOOK}"\nalert-file = "hooks"')
    targets = targets_by_topic(config.topics)["floods"]
    assert [target.url for target in targets] == ["json://127.0.0.1/hunter2", "form://127.0.0.1/b"]
    assert "hunter2" not in repr([config, targets])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('alert = "${NO_SUCH_HOOK}"', "floods.alert: The environment variable NO_SUCH_HOOK"),
        ('alert = ["json://127.0.0.1", "slak://hunter2"]', "floods.alert[2]: It is not a URL"),
        ('alert = "slack://hunter2/x"', "floods.alert[1]: It is not a URL"),
        ('alert = "https://bad host/hunter2"', "floods.alert[1]: It is not a URL"),
        ('alert-file = "https://127.0.0.1/hunter2"', "floods.alert-file: It must be the path"),
        ('alert-file = "hooks.example/hunter2"', "floods.alert-file: No URL can be read"),
        ('alert-file = "missing"', "floods.alert-file: No URL can be read"),
    ],
)
def test_a_bad_target_stops_the_watch_without_being_shown(tmp_path, burstline_cli, line, message):
    (tmp_path / "watch.toml").write_text(TOPIC + line)
    outcome = burstline_cli("watch", tmp_path / "watch.toml", "--once", "--data-dir", tmp_path)
    assert outcome.code == 2
    assert message in outcome.err
    assert "hunter2" not in outcome.err
    assert [file.name for file in tmp_path.iterdir()] == ["watch.toml"]


def test_a_missing_file_is_a_usage_error():
    with pytest.raises(UsageError, match="No such file"):
        load_config(Path("no-such-watch.toml"))


def test_every_option_of_what_and_where_to_search_is_a_documented_key():
    options = typer.main.get_command(cli.app).commands["detect"].params
    panels = ("Where", "Documents", "Model", "Causes")
    flags = {item.opts[0][2:] for item in options if getattr(item, "rich_help_panel", "") in panels}
    assert flags - {*TOP_KEYS, *TOPIC_KEYS} == {"to"}
    manual = (ROOT / "docs" / "reference" / "watch-file.md").read_text()
    assert [key for key in (*TOP_KEYS, *TOPIC_KEYS) if f"`{key}`" not in manual] == []
