"""What can be checked of docker/ with no Docker engine."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from burstline.watch.config import load_config
from tests.support.serving import serving
from tests.support.sites import ROOT, URL_VARIABLES

DOCKER = ROOT / "docker"


def services(name):
    return yaml.safe_load((DOCKER / name).read_text())["services"]


@pytest.mark.parametrize(("name", "count"), [("compose.yaml", 3), ("compose.test.yaml", 2)])
def test_every_port_is_bound_to_loopback(name, count):
    ports = [port for service in services(name).values() for port in service.get("ports", [])]
    assert len(ports) == count
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_the_test_stack_has_the_servers_that_the_fixtures_ask_for():
    assert set(services("compose.test.yaml")) == set(URL_VARIABLES)


def test_the_image_runs_and_checks_the_file_that_compose_mounts(burstline_cli):
    [mount] = services("compose.yaml")["burstline"]["volumes"]
    source, target, _ = mount.split(":")
    assert load_config(DOCKER / source).topics
    found = re.findall(r"CMD (\[.*\])", (DOCKER / "Dockerfile").read_text())
    commands = [json.loads(command)[-2:] for command in found]
    assert commands == [["health", target], ["watch", target]]
    assert all(burstline_cli(command, "--help").code == 0 for command, _ in commands)


def test_the_page_starts_only_when_asked_for_and_then_wants_a_token(burstline_cli):
    service = services("compose.yaml")["serve"]
    assert service["profiles"] == ["serve"]
    assert service["environment"]["BURSTLINE_TOKEN"] == "${BURSTLINE_TOKEN:-}"
    assert "needs a token" in burstline_cli(*service["command"]).err


def test_the_pages_health_check_passes_without_the_token(embedded, monkeypatch):
    monkeypatch.setenv("BURSTLINE_TOKEN", "a-token-for-tests-0123")
    *_, script = services("compose.yaml")["serve"]["healthcheck"]["test"]
    with serving(embedded.backend) as url:
        check = [sys.executable, "-c", script.replace("http://127.0.0.1:8765", url)]
        assert subprocess.run(check).returncode == 0
    assert subprocess.run(check, capture_output=True).returncode == 1


def test_the_build_context_holds_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {project["project"]["readme"], *project["project"]["license-files"]}
    needed |= {package.split("/")[0] for package in packages}
    assert needed <= set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
