"""Rows handed over from Python."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.json_tables import json_lines_table
from burstline_indexer.readers.text import TextFile
from burstline_indexer.rows import Table


@contextmanager
def table_of(rows: Iterable[Mapping[str, Any]]) -> Iterator[Table]:
    """The rows go to a temporary file, because a column of dates is read before any is used."""
    with tempfile.TemporaryDirectory(prefix="burstline-") as folder:
        path = Path(folder, "rows")
        with path.open("w", encoding="ascii") as file:
            file.writelines(json.dumps(dict(row), default=str) + "\n" for row in rows)
        yield json_lines_table(TextFile(InputFile("The input", path), "ascii"))
