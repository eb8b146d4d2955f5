"""What can be checked of docker/ with no Docker engine."""

import json
import re
import tomllib

import pytest
import yaml

from burstline.watch.config import load_config
from tests.support.sites import ROOT, URL_VARIABLES

DOCKER = ROOT / "docker"


def services(name):
    return yaml.safe_load((DOCKER / name).read_text())["services"]


@pytest.mark.parametrize("name", ["compose.yaml", "compose.test.yaml"])
def test_every_port_is_bound_to_loopback(name):
    ports = [port for service in services(name).values() for port in service.get("ports", [])]
    assert len(ports) == 2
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


def test_the_build_context_holds_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {project["project"]["readme"], *project["project"]["license-files"]}
    needed |= {package.split("/")[0] for package in packages}
    assert needed <= set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
