"""The rows that a load rejects: their count, and the file that keeps them."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import msgspec

from burstline_indexer.readers.frames import FRAME_NAME
from burstline_indexer.readers.rows import Rejected

SUFFIX = ".rejected.jsonl"


class Rejects:
    """Counts rejected rows, and describes the first."""

    def __init__(self) -> None:
        self.count = 0
        self.first: str | None = None
        self.path: Path | None = None

    def add(self, table: str, row: Rejected) -> None:
        unit = "row" if table == FRAME_NAME else "line"
        self.first = self.first or f"{table}, {unit} {row.line}: {row.reason}"
        self.count += 1

    def close(self) -> None:
        """Nothing is held open unless the rows are kept."""


class RejectsFile(Rejects):
    """One JSON line per rejected row. The file is made when the first one comes."""

    def __init__(self, index: str, wanted: Path | None) -> None:
        super().__init__()
        self._index = index
        self._wanted = wanted
        self._file: BinaryIO | None = None

    def add(self, table: str, row: Rejected) -> None:
        super().add(table, row)
        if self._file is None:
            self.path = self._wanted or self._new_path()
            self._file = self.path.open("wb" if self._wanted else "ab")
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
