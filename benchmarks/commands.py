"""Whole `burstline` commands, run as a user runs them."""

import json
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from burstline.app.load import load
from burstline.backends.cluster import ClusterBackend
from burstline.backends.location import Location
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.readers.options import LoadOptions


def command(*arguments: str) -> Any:
    program = [sys.executable, "-m", "burstline"]
    return json.loads(subprocess.check_output([*program, *arguments, "--format", "json"]))


@contextmanager
def loaded(url: str | None, corpus: Path) -> Iterator[list[str]]:
    """Load a corpus, into the embedded engine if there is no URL, and give the options to it."""
    index = f"benchmark-articles-{uuid.uuid4().hex[:10]}"
    with (
        tempfile.TemporaryDirectory() as folder,
        Location(ClusterAccess(url=url), Path(folder)).open() as backend,
    ):
        try:
            load(backend, index, [str(corpus)], LoadOptions())
            # An empty --url overrides BURSTLINE_URL.
            yield ["--index", index, "--url", url or "", "--data-dir", folder]
        finally:
            if isinstance(backend, ClusterBackend):
                backend.connection.request(
                    "DELETE", f"/{index}", params={"ignore_unavailable": "true"}
                )


@contextmanager
def served(arguments: list[str]) -> Iterator[tuple[str, psutil.Process]]:
    """A `burstline serve` of its own: its address and its process."""
    program = [sys.executable, "-m", "burstline", "serve", "--port", "0", *arguments]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(program, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            yield (
                re.findall(r"http://[\d.]+:\d+", process.stdout.readline())[0],
                psutil.Process(process.pid),
            )
        finally:
            process.terminate()
            process.wait()
            log.seek(0)
            sys.stderr.writelines(it for it in log if not it.startswith(("GET", "POST", "Warmed")))
