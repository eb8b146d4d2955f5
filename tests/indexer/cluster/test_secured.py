"""A secured Elasticsearch, with the very role that docs/guides/cluster.md gives."""

import hashlib
import json
import re
import ssl

import pytest

from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.load import load_rows
from tests.support.made_up import at
from tests.support.nodes import PASSWORD, secured_node
from tests.support.serving import client_of, refusal
from tests.support.sites import ROOT
from tests.support.watching import news

READ_NEWS = {"names": ["news"], "privileges": ["read"]}


def documented_role():
    manual = (ROOT / "docs" / "guides" / "cluster.md").read_text()
    return json.loads(re.search(r"```json file=role.json\n(.*?)```", manual, re.S)[1])


@pytest.fixture(scope="module")
def node():
    role = documented_role()
    roles = {
        "service": role,
        "no-templates": {"indices": role["indices"]},
        "reader": {"indices": [READ_NEWS]},
    }
    with secured_node(roles) as started, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURSTLINE_PASSWORD", PASSWORD)
        access = ClusterAccess(url=started.url, user="superuser", ca_certs=started.ca_certs)
        with Location(access).open() as backend:
            load_rows(backend.connection, "news", news())
        yield started


@pytest.fixture
def run(burstline_cli):
    def checked(*arguments):
        outcome = burstline_cli(*arguments)
        assert "not-so-secret" not in outcome.out + outcome.err
        return outcome

    return checked


@pytest.fixture
def watch_file(tmp_path):
    file = tmp_path / "watch.toml"
    file.write_text('[topics.floods]\nindex = "news"\nquery = "flood"')
    return file


def signed_in(node, user):
    return "--url", node.url, "--ca-certs", str(node.ca_certs), "--user", user


def test_detect_needs_only_read(node, run):
    found = run(
        "detect", "flood", "--index", "news", "--format", "json", *signed_in(node, "reader")
    )
    assert len(found.json()["bursts"]) == 2


def test_a_read_only_server_needs_only_read(node):
    access = ClusterAccess(url=node.url, user="reader", ca_certs=node.ca_certs)
    with client_of(Location(access), read_only=True) as client:
        assert [it["name"] for it in client.get("/api/indices").json()["indices"]] == ["news"]
        assert len(client.get("/api/detect?index=n*&query=flood").json()["bursts"]) == 2
        assert "reader" not in refusal(client.get("/api/detect?index=other"), 502)


@pytest.mark.parametrize("user", ["no-templates", "service"])
def test_the_documented_role_is_enough_for_the_whole_service(node, run, watch_file, user):
    where = (*signed_in(node, user), "--prefix", "burstline")
    checked = run("doctor", watch_file, *where)
    assert (checked.code, "warning" in checked.out) == (0, False), checked.out
    assert f"As {user}, with a password" in checked.out
    watched = run("watch", watch_file, "--once", "--now", at(203).isoformat(), *where)
    assert watched.code == 0, watched.err
    assert len(run("report", "--format", "json", *where).json()["bursts"]) == 2
    assert "last ran" in run("health", watch_file, *where).out
    assert run("delete", "--topic", "floods", *where).code == 0


def test_doctor_names_the_privileges_that_are_missing(node, run, watch_file):
    reader = signed_in(node, "reader")
    assert run("doctor", "--index", "news", *reader).code == 0
    for_watch = run("doctor", watch_file, *reader)
    assert for_watch.code == 1
    assert "Grant `create_index`, `read`, `write` on burstline-bursts" in for_watch.out
    assert "Grant `read` on mail." in run("doctor", "--index", "mail", *reader).out
    saving = run("detect", "flood", "--index", "news", "--save", *reader)
    assert (saving.code, "burstline doctor" in saving.err) == (1, True)


def test_a_fingerprint_and_a_password_file_serve_too(node, run, tmp_path, monkeypatch):
    monkeypatch.delenv("BURSTLINE_PASSWORD")
    (tmp_path / "password").write_text(PASSWORD + "\n")
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(node.ca_certs.read_text())).digest()
    where = ("--url", node.url, "--user", "reader", "--password-file", tmp_path / "password")
    for written in (digest.hex(), f"sha256 Fingerprint={digest.hex(':').upper()}"):
        assert "As reader" in run("doctor", *where, "--ca-fingerprint", written).out
    wrong = run("doctor", *where, "--ca-fingerprint", "ab" * 32)
    assert (wrong.code, "Fingerprints did not match" in wrong.out) == (1, True)


def test_doctor_says_how_to_mend_each_way_of_not_getting_in(node, run, monkeypatch):
    def complaint(*where):
        outcome = run("doctor", *where)
        assert outcome.code == 1
        return outcome.out

    trusted = ("--ca-certs", node.ca_certs)
    assert "--ca-certs" in complaint("--url", node.url, "--user", "reader")
    assert "mismatch" in complaint("--url", node.url.replace("127.0.0.1", "localhost"), *trusted)
    assert "scheme" in complaint("--url", node.url.replace("https", "http"))
    assert "BURSTLINE_PASSWORD" in complaint("--url", node.url, *trusted)
    assert "unable to authenticate user [nobody]" in complaint(*signed_in(node, "nobody"))
    monkeypatch.setenv("BURSTLINE_API_KEY", "id:not-so-secret")
    assert "BURSTLINE_API_KEY" in complaint("--url", node.url, *trusted)
