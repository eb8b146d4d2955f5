"""Private Elasticsearch nodes, for tests that stop a server or need a secured one."""

import json
import os
import socket
import subprocess
import time
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from shutil import rmtree

from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess
from tests.support.sites import ROOT, Site, unavailable

PORTS = range(9210, 9230)
PASSWORD = "not-so-secret: p@ss/wörd%41"


@dataclass
class Node:
    name: str
    folder: Path
    port: int
    settings: list[str] = field(default_factory=list)
    ca_certs: Path | None = None

    @property
    def url(self):
        return f"{'https' if self.ca_certs else 'http'}://127.0.0.1:{self.port}"

    def start(self):
        _servers("start", self.name, self.port, *self.settings)
        if not self.ca_certs:
            _wait_until_yellow(self.url)

    def stop(self):
        _servers("stop", self.name)


@contextmanager
def private_node(*settings, prepare=lambda node: None):
    """A running node with these KEY=VALUE settings. It keeps its data over `stop` and `start`."""
    name = f"private-{uuid.uuid4().hex[:8]}"
    try:
        folder = Path(_servers("prepare", name))
        _servers("tool", name, "elasticsearch-keystore", "create")
    except (OSError, RuntimeError):
        unavailable("no private Elasticsearch: run `.ci/servers install` and the tests as root")
    node = Node(name, folder, _free_port(), list(settings))
    try:
        prepare(node)
        node.start()
        yield node
    finally:
        node.stop()
        rmtree(folder)


@contextmanager
def oldest_opensearch():
    name, port = f"private-{uuid.uuid4().hex[:8]}", _free_port()
    try:
        node = Node(name, Path(_servers("start_oldest_opensearch", name, port)), port)
    except (OSError, RuntimeError):
        unavailable("no OpenSearch 2: run `.ci/servers install` and the tests as root")
    try:
        yield node
    finally:
        node.stop()
        rmtree(node.folder)


@contextmanager
def site_of(node, engine="elasticsearch"):
    with Location(ClusterAccess(url=node.url)).open() as backend:
        yield Site(engine, ("--url", node.url), backend, node.url, [])


def secured_node(roles):
    """TLS from a CA of its own, and for each role a user of that name with `PASSWORD`."""

    def secure(node):
        config = node.folder / "config"
        _make_certificates(config)
        lines = [f"{name}: {json.dumps(role)}\n" for name, role in roles.items()]
        (config / "roles.yml").write_text("".join(lines))
        (config / "users").write_text("")
        _servers("tool", node.name, "elasticsearch-users", "useradd", "seed", "-p", PASSWORD)
        password_hash = (config / "users").read_text().strip().partition(":")[2]
        names = [*roles, "superuser"]
        (config / "users").write_text("".join(f"{name}:{password_hash}\n" for name in names))
        (config / "users_roles").write_text("".join(f"{name}:{name}\n" for name in names))
        node.ca_certs = config / "ca.pem"

    return private_node(
        "xpack.security.enabled=true",
        "xpack.security.http.ssl.enabled=true",
        "xpack.security.http.ssl.key=node.key",
        "xpack.security.http.ssl.certificate=chain.pem",
        prepare=secure,
    )


def _make_certificates(folder):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2"
    for arguments in (
        "-subj /CN=test-ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=test-node -keyout node.key -out node.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(
            f"{request} {arguments}".split(), cwd=folder, check=True, capture_output=True
        )
    chain = (folder / "node.pem").read_text() + (folder / "ca.pem").read_text()
    (folder / "chain.pem").write_text(chain)


def _servers(*arguments):
    done = subprocess.run(
        [ROOT / ".ci" / "servers", *map(str, arguments)],
        env={**os.environ, "BURSTLINE_SERVER_HEAP": "512m", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout.strip()


def _free_port():
    # Each process starts somewhere else, since a node takes a while to claim its port.
    for port in sorted(PORTS, key=lambda port: (port + os.getpid()) % len(PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError(f"no free port in {PORTS}")


def _wait_until_yellow(url, patience_s=120):
    deadline = time.monotonic() + patience_s
    while True:
        try:
            urllib.request.urlopen(f"{url}/_cluster/health?wait_for_status=yellow").close()
            return
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
