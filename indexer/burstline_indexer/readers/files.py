"""Expands paths, folders, wildcards and standard input into files."""

import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import printable
from burstline_indexer.readers import rejects

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm")


@dataclass(frozen=True)
class InputFile:
    name: str  # For messages.
    path: Path  # A regular file, which can be read more than once.
    is_from_folder: bool = False


def find_files(paths: Sequence[str], cleanup: ExitStack) -> tuple[list[InputFile], list[str]]:
    """Return the files to read, and a message for each file in a folder that was skipped."""
    files: list[InputFile] = []
    skipped: list[str] = []
    for given in dict.fromkeys(paths):
        if given == "-":
            files.append(_copy_of(sys.stdin.buffer, "standard input", cleanup))
            continue
        for path in _matches(given):
            if path.is_dir():
                files += _files_in(path, skipped)
            elif path.is_file():
                files.append(InputFile(printable(str(path)), path))
            else:
                with path.open("rb") as pipe:
                    files.append(_copy_of(pipe, printable(given), cleanup))
    return files, skipped


def _matches(given: str) -> list[Path]:
    for path in (Path(given), expanded(given)):
        if given and path.exists():
            return [path]
    # Windows shells leave wildcards to the program.
    pattern = given and str(expanded(given))
    if found := glob.glob(pattern):  # noqa: PTH207 - Path.glob takes no absolute pattern
        return sorted(map(Path, found))
    raise UsageError(
        f"There is no file {given!r}.", hint="Check the path. Give - to read standard input."
    )


def _files_in(folder: Path, skipped: list[str]) -> list[InputFile]:
    def fail(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(filter(_is_shown, folders))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(filter(_is_shown, names)) + links):
            name = printable(str(path))
            if path.is_file() and path.name.lower().removesuffix(".gz").endswith(_SUFFIXES):
                files.append(InputFile(name, path, is_from_folder=True))
            else:
                skipped.append(f"{name} is not named like a data file.")
    return files


def _is_shown(name: str) -> bool:
    """Not hidden, not Excel's lock file, and not the rejects of an earlier load."""
    return not name.startswith((".", "~$", "__MACOSX")) and not name.endswith(rejects.SUFFIX)


def _copy_of(stream: BinaryIO, name: str, cleanup: ExitStack) -> InputFile:
    path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="burstline-")), "input")
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return InputFile(name, path)
