"""Connection settings, as the server receives them."""

import base64
import time

import pytest

from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.connection import Connection, ServerError, UnreachableError
from burstline_indexer.core.errors import UsageError
from tests.support.proxy import Proxy, drop, refuse, reply

LOCAL = "https://127.0.0.1:1"


@pytest.fixture
def listener():
    with Proxy() as proxy:
        yield proxy


def ask(listener, access=None):
    listener.on("GET", reply(200, {"fine": True}))
    with Location(access or ClusterAccess(listener.url)).open() as opened:
        return opened.connection.request("GET", "/a/_count")


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize("written", [encoded("id-1:key_2"), "id-1:key_2"])
def test_an_api_key_comes_from_the_environment_or_a_file(listener, monkeypatch, tmp_path, written):
    (tmp_path / "key").write_text(f"{written}\r\n", encoding="utf-8-sig")
    ask(listener, ClusterAccess(listener.url, api_key_file=tmp_path / "key"))
    monkeypatch.setenv("BURSTLINE_API_KEY", written)
    ask(listener)
    sent = [request.headers["authorization"] for request in listener.requests]
    assert sent == [f"ApiKey {encoded('id-1:key_2')}"] * 2


def test_only_a_password_inside_the_url_is_percent_decoded(listener, monkeypatch):
    access = ClusterAccess(listener.url.replace("//", "//me:p%40ss@") + "/base/")
    ask(listener, access)
    monkeypatch.setenv("BURSTLINE_PASSWORD", "p%40ss")
    ask(listener, access)  # What is typed wins over the environment.
    ask(listener, ClusterAccess(listener.url + "/base/", user="me"))
    sent = [(request.path, request.headers["authorization"]) for request in listener.requests]
    passwords = ("p@ss", "p@ss", "p%40ss")
    assert sent == [("/base/a/_count", f"Basic {encoded(f'me:{each}')}") for each in passwords]


def test_a_cloud_id_names_an_https_address():
    access = ClusterAccess(cloud_id=f"prod:{encoded('cloud.example$search$kibana')}")
    assert Connection(build_client(access)).address == "https://search.cloud.example:443"


@pytest.mark.parametrize(
    ("settings", "environment", "message"),
    [
        ({"url": "localhost:9200"}, {}, "URL is not valid"),
        ({"url": "http://me:hunter2@"}, {}, "URL is not valid"),
        ({"url": "http://me:hunter2@[::1"}, {}, "URL is not valid"),
        ({"url": "http://me:12/hunter2@127.0.0.1"}, {}, "URL is not valid"),
        ({"url": "http://me:hunter2#1@127.0.0.1"}, {}, "URL is not valid"),
        ({"cloud_id": "hunter2"}, {}, "Cloud ID is not valid"),
        ({"url": LOCAL, "cloud_id": "a:b"}, {}, "Both a URL and a Cloud ID"),
        ({"url": LOCAL, "user": "me"}, {}, "has no password"),
        ({"url": LOCAL}, {"API_KEY": "hunter2\nsecond line"}, "API key is not"),
        ({"url": LOCAL}, {"API_KEY": '{"encoded": "hunter2"}'}, "API key is not"),
        ({"url": LOCAL, "user": "me"}, {"API_KEY": "a2V5", "PASSWORD": "hunter2"}, "Both an API"),
        ({"url": LOCAL, "api_key_file": "missing"}, {}, "cannot be read"),
        ({"url": LOCAL, "api_key_file": "empty"}, {}, "is empty"),
        ({"url": LOCAL, "ca_certs": "missing"}, {}, "No such file"),
        ({"url": LOCAL, "ca_certs": "empty"}, {}, "no PEM certificate"),
        ({"url": LOCAL, "ca_fingerprint": "ab:cd"}, {}, "not a SHA-256"),
        ({"url": "http://127.0.0.1:1", "ca_fingerprint": "ab" * 32}, {}, "does not use TLS"),
    ],
)
def test_unusable_settings_are_named_without_their_secrets(
    settings, environment, message, monkeypatch, tmp_path
):
    (tmp_path / "empty").write_text("\n")
    for name, value in environment.items():
        monkeypatch.setenv(f"BURSTLINE_{name}", value)
    files = {key: tmp_path / name for key, name in settings.items() if name in ("missing", "empty")}
    with pytest.raises(UsageError, match=message) as caught:
        build_client(ClusterAccess(**settings | files))
    assert "hunter2" not in f"{caught.value} {caught.value.hint}"


@pytest.mark.parametrize("fault", [refuse(429), refuse(503), drop])
def test_a_passing_fault_is_retried(listener, fault):
    listener.on("GET", fault, times=2)
    assert ask(listener) == {"fine": True}
    assert len(listener.requests) == 3


@pytest.mark.parametrize("fault", [refuse(401), refuse(503, "too_many_buckets_exception")])
def test_a_lasting_refusal_is_not_retried(listener, fault):
    listener.on("GET", fault, times=1)
    with pytest.raises(ServerError):
        ask(listener)


def test_a_search_that_runs_out_of_time_is_not_sent_again(listener):
    listener.on("GET", lambda request, forward: time.sleep(1), times=1)
    with pytest.raises(UnreachableError, match="in time"):
        ask(listener, ClusterAccess(listener.url, timeout=0.05))


@pytest.mark.parametrize(
    "options",
    [
        ("--url", "http://hunter2@127.0.0.1:1"),
        ("--url", LOCAL, "--user", "me:hunter2"),
        ("--url", LOCAL, "--user", "me", "--password-file", "hunter2"),
        ("--url", LOCAL, "--api-key-file", "hunter2"),
    ],
)
def test_a_secret_in_the_wrong_place_is_not_repeated(burstline_cli, options):
    outcome = burstline_cli("report", *options)
    assert (outcome.code, "hunter2" in outcome.err) == (2, False)


def test_a_password_in_the_url_is_not_sent_for_another_user():
    with pytest.raises(UsageError, match="no password"):
        ClusterAccess("http://ann:hunter2@127.0.0.1:1", user="bob").basic_auth()


def test_a_typed_folder_wins_over_a_cluster_in_the_environment_or_the_file(
    listener, burstline_cli, monkeypatch, tmp_path
):
    monkeypatch.setenv("BURSTLINE_URL", listener.url)
    (tmp_path / "watch.toml").write_text(f'url = "{listener.url}"\n[topics.a]\nindex = "a"')
    outcome = burstline_cli("delete", "--topic", "a", "--data-dir", tmp_path)
    assert "No results are saved" in outcome.err
    outcome = burstline_cli("health", tmp_path / "watch.toml", "--data-dir", tmp_path)
    assert "It has never run" in outcome.out
    assert listener.requests == []


def test_a_typed_url_wins_over_a_cloud_id_in_the_environment(listener, burstline_cli, monkeypatch):
    monkeypatch.setenv("BURSTLINE_CLOUD_ID", "not:valid")
    listener.on("", refuse(401))
    assert "answered 401" in burstline_cli("report", "--url", listener.url).err
