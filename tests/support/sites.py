"""Fixtures for real servers and the command line."""

import json
import os
import subprocess
import sys
import urllib.request
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from burstline import cli
from burstline.backends.base import Backend
from burstline.backends.embedded import EmbeddedBackend
from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-c", "from burstline.cli import main; main()"]
URL_VARIABLES = {
    "elasticsearch": "BURSTLINE_TEST_URL",
    "opensearch": "BURSTLINE_TEST_OPENSEARCH_URL",
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip for a newcomer; fail in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@dataclass(frozen=True)
class Site:
    """One engine. `args` points a command at it."""

    engine: str
    args: tuple[str, ...]
    backend: Backend
    url: str | None
    names: list[str]

    @property
    def connection(self):
        return self.backend.connection

    @property
    def target(self):
        """What the public loader takes: a connection, or the data folder."""
        return self.connection if self.url else self.backend.data_dir

    def new_name(self):
        """A name for an index or a prefix. Indices that start with it are deleted at the end."""
        self.names.append(f"bltest-{uuid.uuid4().hex[:10]}")
        return self.names[-1]


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True, scope="session")
def _no_personal_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("BURSTLINE_") and not name.startswith(
                ("BURSTLINE_TEST_", "BURSTLINE_SERVER")
            ):
                patch.delenv(name)
        patch.setenv("BURSTLINE_DATA_DIR", str(tmp_path_factory.mktemp("default-data")))
        yield


@pytest.fixture
def burstline_cli(capsys):
    """Run `burstline ARGS...` in this process."""

    def run(*arguments, limits=None):
        capsys.readouterr()
        code = cli.run([str(argument) for argument in arguments], limits)
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def docker_compose_file():
    return ROOT / "docker" / "compose.test.yaml"


def _docker_runs():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _is_up(url):
    try:
        return urllib.request.urlopen(f"{url}/_cluster/health?wait_for_status=yellow").status == 200
    except OSError:
        return False


def _server_url(engine, request):
    if url := os.environ.get(URL_VARIABLES[engine]):
        return url
    if not _docker_runs():
        unavailable(f"no {engine}: set {URL_VARIABLES[engine]} or start Docker")
    services = request.getfixturevalue("docker_services")
    url = f"http://127.0.0.1:{services.port_for(engine, 9200)}"
    services.wait_until_responsive(check=lambda: _is_up(url), timeout=180, pause=1)
    return url


def _server_site(engine, request):
    url = _server_url(engine, request)
    with Location(ClusterAccess(url=url)).open() as backend:
        site, connection = Site(engine, ("--url", url), backend, url, []), backend.connection
        yield site
        found = connection.request("GET", "/_resolve/index/bltest-*?expand_wildcards=all")
        for index in found["indices"]:
            if index["name"].startswith(tuple(site.names)):
                connection.request("DELETE", f"/{index['name']}")
        for template in connection.request("GET", "/_index_template")["index_templates"]:
            if template["name"].startswith(tuple(site.names)):
                connection.request("DELETE", f"/_index_template/{template['name']}")


@pytest.fixture(scope="session")
def elasticsearch(request):
    yield from _server_site("elasticsearch", request)


@pytest.fixture(scope="session")
def opensearch(request):
    yield from _server_site("opensearch", request)


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    return Site("embedded", ("--data-dir", str(folder)), EmbeddedBackend(folder), None, [])


@pytest.fixture(scope="session", params=["elasticsearch", "opensearch"])
def server(request):
    """Each real server in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=["embedded", "elasticsearch", "opensearch"])
def site(request):
    """Each of the three engines in turn."""
    return request.getfixturevalue(request.param)
