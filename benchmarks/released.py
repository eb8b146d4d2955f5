"""The first release, taken from git's history, to be timed beside today's code."""

import compileall
import io
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_COMMIT = "11e1f81"
_PACKAGE_FOLDERS = ("plugin", "indexer")


@contextmanager
def released() -> Iterator[dict[str, str]]:
    """The environment in which this Python imports that release. Only it needs orjson."""
    command = ["git", "archive", _COMMIT, *_PACKAGE_FOLDERS]
    archive = subprocess.check_output(command, cwd=Path(__file__).parent.parent)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=1)  # As an installed release is.
        paths = (str(Path(folder, name)) for name in _PACKAGE_FOLDERS)
        yield os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
