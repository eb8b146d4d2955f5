"""Expands paths, folders, wildcards and standard input into files."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, BinaryIO, NamedTuple

from burstline_indexer.core.addresses import expanded
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import printable
from burstline_indexer.readers import rejects

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".js", ".xlsx", ".xlsm")
_PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
REFERENCE_SUFFIXES = (".ris", ".bib", ".bibtex")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
_DATA_SUFFIXES = (*_SUFFIXES, *_PARQUET_SUFFIXES, *REFERENCE_SUFFIXES, *_ARCHIVE_SUFFIXES)
_COMPRESSION_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_EARLIEST_CHANGE_S = 347_155_200  # The start of 1981.
# With any number or date that rotation has added: app.log.1, syslog.2.gz, access_log-20240301.
_LOG_NAME = re.compile(
    r"(?:[._-]log|\.out|\.err|^(?:(?:sys|mail)?log|messages|secure|cron|debug))"
    r"(?:[._-](?:\d[\d_-]{0,24}+|old|gz|zstd?|bz2|xz)){0,5}$"
)


class Member(NamedTuple):
    """A file inside an archive."""

    name: str
    size: int
    changed_s: float  # Since 1970.
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class InputFile:
    name: str  # For messages.
    path: Path  # A regular file, which can be read more than once.
    is_from_folder: bool = False  # Or from an archive of several files.
    member: Member | None = None  # If there is one, `path` is the archive that holds it.

    @property
    def size(self) -> int:
        return self.member.size if self.member else self.path.stat().st_size

    @property
    def changed_s(self) -> float:
        """When it was last changed. Some archives give every member a day of 1970 or 1980."""
        on_disk = self.path.stat().st_mtime
        is_stated = self.member and _EARLIEST_CHANGE_S < self.member.changed_s < on_disk
        return self.member.changed_s if self.member and is_stated else on_disk

    @property
    def suffix(self) -> str:
        """In lower case, and under that of any compression: ".csv" for news.CSV.gz."""
        name = PurePath(self.name.lower())
        return (PurePath(name.stem) if name.suffix in _COMPRESSION_SUFFIXES else name).suffix

    @property
    def is_log(self) -> bool:
        """Whether it is named like one."""
        return bool(_LOG_NAME.search(PurePath(self.name.lower()).name))

    def open(self) -> IO[bytes]:
        """The bytes as they are stored. See `compression.open_bytes`."""
        return self.member.open() if self.member else self.path.open("rb")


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
        folders[:] = sorted(filter(is_shown, folders))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(filter(is_shown, names)) + links):
            files.append(InputFile(printable(str(path)), path, is_from_folder=True))
    return data_files(files, skipped)


def data_files(files: Iterable[InputFile], skipped: list[str]) -> list[InputFile]:
    """Those of a folder's or an archive's files that are named like data."""
    kept = []
    for file in files:
        # A dump may be named for its compression alone, as RC_2024-03.zst is.
        is_dump = not file.suffix and file.name.lower().endswith(_COMPRESSION_SUFFIXES)
        if file.path.is_file() and (is_dump or file.is_log or file.suffix in _DATA_SUFFIXES):
            kept.append(file)
        else:
            skipped.append(f"{file.name} is not named like a data file.")
    return kept


def is_shown(name: str) -> bool:
    """Not hidden, not Excel's lock file, and not the rejects of an earlier load."""
    return not name.startswith((".", "~$", "__MACOSX")) and not name.endswith(rejects.SUFFIX)


def temporary_path(cleanup: ExitStack) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="burstline-")), "input")


def _copy_of(stream: BinaryIO, name: str, cleanup: ExitStack) -> InputFile:
    path = temporary_path(cleanup)
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return InputFile(name, path)
