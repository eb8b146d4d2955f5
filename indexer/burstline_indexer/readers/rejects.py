"""The file of rejected rows."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import msgspec

from burstline_indexer.readers.rows import Rejected

SUFFIX = ".rejected.jsonl"


class RejectsFile:
    """One JSON line per rejected row. The file is made when the first one comes."""

    def __init__(self, index: str, wanted: Path | None) -> None:
        self.count = 0
        self.first: str | None = None
        self.path: Path | None = None
        self._index = index
        self._wanted = wanted
        self._file: BinaryIO | None = None

    def add(self, table: str, row: Rejected) -> None:
        if self._file is None:
            self.first = f"{table}, line {row.line}: {row.reason}"
            self.path = self._wanted or self._new_path()
            self._file = self.path.open("wb" if self._wanted else "ab")
        self.count += 1
        record = {"file": table, "line": row.line, "reason": row.reason, "row": row.content}
        self._file.write(msgspec.json.encode(record, enc_hook=str) + b"\n")

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _new_path(self) -> Path:
        """Named by the time, so that a later load does not overwrite it."""
        name = f"{self._index[:100]}-{datetime.now(UTC):%Y%m%dT%H%M%S}{SUFFIX}"
        folder = Path.cwd() if os.access(".", os.W_OK) else Path(tempfile.mkdtemp())
        return folder / name
