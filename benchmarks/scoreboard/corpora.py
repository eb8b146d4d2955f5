"""The shared files, read in place, and the indices that are made from them on first use."""

import csv
import gzip
import json
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.scoreboard import made_up
from benchmarks.scoreboard.scoring import ms_of
from burstline.domain.spans import Span
from burstline.model.arrays import Ints
from burstline_indexer.core.json import Json
from burstline_indexer.load import load_files, load_rows
from burstline_indexer.storage.embedded_index import list_indices

ROOT = Path(__file__).parents[2]
_CASE_FILES = {"dst": "dst.jsonl.gz", "gap": "gap.jsonl.gz", "office_hours": "office_hours.csv.gz"}


@dataclass(frozen=True)
class Corpora:
    shared: Path
    data_dir: Path

    def read_json(self, name: str) -> Any:
        return json.loads((self.shared / "data" / name).read_bytes())

    def records(self, corpus: str) -> Iterator[Json]:
        with gzip.open(self._file(corpus)) as lines:
            yield from map(json.loads, lines)

    def times_ms(self, corpus: str) -> Ints:
        return np.sort([ms_of(record["time"]) for record in self.records(corpus)])

    @cached_property
    def incidents(self) -> dict[str, Span]:
        """What is planted in the index `ops`, by name."""
        _, truth = self._ops()
        return {each["name"]: Span(ms_of(each["start"]), ms_of(each["end"])) for each in truth}

    def ensure(self, index: str) -> None:
        """Load an index unless it is there. After changing its source, delete its folder."""
        if index in list_indices(self.data_dir):
            return
        print(f"Loading {index} ...", file=sys.stderr)
        if (rows := self._made_rows(index)) is None:
            load_files(self.data_dir, index, [self._file(index)])
        else:
            load_rows(self.data_dir, index, rows)

    def _made_rows(self, index: str) -> list[Json] | None:
        if index in ("ops", "ops_tenfold"):
            lines = [line for _, line in self._ops()[0]]
            return lines if index == "ops" else made_up.with_tenfold_night(lines)
        if index == "office_hours_1970":
            with gzip.open(self._file("office_hours"), "rt", newline="") as file:
                return [*csv.DictReader(file), {"time": "1970-01-01 00:00:00", "body": "served"}]
        return made_up.INDICES[index]() if index in made_up.INDICES else None

    def _file(self, index: str) -> Path:
        if index in _CASE_FILES:
            return self.shared / "cases" / "files" / _CASE_FILES[index]
        return self.shared / "data" / f"{index}.jsonl.gz"

    def _ops(self) -> tuple[list[tuple[float, Json]], list[Json]]:
        return runpy.run_path(str(self.shared / "cases" / "ops_logs.py"))["generate"](seed=1)
