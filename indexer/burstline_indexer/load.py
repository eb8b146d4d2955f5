"""Loads files or rows into an index."""

import gzip
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from burstline_indexer import schema
from burstline_indexer.cluster import ClusterTarget
from burstline_indexer.connection import Connection
from burstline_indexer.embedded import EmbeddedTarget
from burstline_indexer.stems import Analyzer


@dataclass(frozen=True)
class LoadOptions:
    language: str | None = None


@dataclass(frozen=True)
class Summary:
    indexed: int
    rejected: int
    first: datetime | None
    last: datetime | None


def load_files(
    backend: Connection | Path,
    index: str,
    files: Sequence[Path],
    options: LoadOptions | None = None,
) -> Summary:
    def rows() -> Iterable[Any]:
        for file in files:
            with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as lines:
                yield from map(orjson.loads, lines)

    return load_rows(backend, index, rows(), options)


def load_rows(
    backend: Connection | Path,
    index: str,
    rows: Iterable[Mapping[str, Any]],
    options: LoadOptions | None = None,
) -> Summary:
    analyzer = Analyzer((options and options.language) or "english")
    target = (
        EmbeddedTarget(backend, index)
        if isinstance(backend, Path)
        else ClusterTarget(backend, index)
    )
    times: list[datetime] = []
    columns: set[str] = set()

    def article(line: int, given: Mapping[str, Any]) -> schema.Article:
        row = {key: value for key, value in given.items() if value not in (None, "", [])}
        time = row.pop("time")
        time = datetime.fromisoformat(time) if isinstance(time, str) else time
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        times.append(time)
        columns.update(row.keys() - set(schema.OWN_FIELDS))
        row[schema.TIME] = time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        row[schema.STEMS] = analyzer.joined_stems(f"{row.get('title', '')} {row.get('body', '')}")
        return schema.Article(
            str(row.get("id", line)), round(time.timestamp() * 1000), row, line, ""
        )

    with closing(target):
        if existing := target.inspect():
            columns.update(existing.columns)
        target.begin(analyzer)
        articles = (article(line, row) for line, row in enumerate(rows, 1))
        while batch := list(islice(articles, 2000)):
            target.write(batch, overwrite=False)
        target.finish(columns)
    return Summary(len(times), 0, min(times, default=None), max(times, default=None))
