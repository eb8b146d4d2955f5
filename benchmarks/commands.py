"""Whole `burstline` commands, run as a user runs them."""

import json
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil

from burstline.app.load import load
from burstline.backends.location import Location
from burstline.store.tables import Kind
from burstline_indexer.cluster.access import ClusterAccess, build_client
from burstline_indexer.connection import Connection
from burstline_indexer.readers.options import LoadOptions


def command(*arguments: str) -> Any:
    program = [sys.executable, "-m", "burstline"]
    return json.loads(subprocess.check_output([*program, *arguments, "--format", "json"]))


@contextmanager
def scratch_index(url: str | None) -> Iterator[tuple[str, Path]]:
    """A new name and a data folder. The index goes afterwards, with results under its prefix."""
    index = f"benchmark-articles-{uuid.uuid4().hex[:10]}"
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield index, Path(folder)
        finally:
            if url:
                names = ",".join([index, *(f"{index}-{kind.value}" for kind in Kind)])
                with closing(Connection(build_client(ClusterAccess(url=url)))) as connection:
                    connection.request("DELETE", f"/{names}?ignore_unavailable=true")


@contextmanager
def loaded(url: str | None, corpus: Path) -> Iterator[list[str]]:
    """Load a corpus, into the embedded engine if there is no URL, and give the options to it."""
    with scratch_index(url) as (index, folder):
        with Location(ClusterAccess(url=url), folder).open() as backend:
            load(backend, index, [str(corpus)], LoadOptions())
        # An empty --url overrides BURSTLINE_URL.
        yield ["--index", index, "--url", url or "", "--data-dir", str(folder)]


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
