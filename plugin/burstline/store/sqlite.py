"""The embedded engine's results: one table of JSON documents in one SQLite file.

Many documents go in one statement and come back in one row. After each statement and each row, a
thread would have to wait its turn for the interpreter.
"""

import sqlite3
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

from burstline.store.tables import FORMAT_VERSION, Kind, NewerFormatError, TimeBound, Version
from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.json import Json, from_json, to_json

_LOCK_TIMEOUT_S = 60.0
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    kind TEXT NOT NULL, key TEXT NOT NULL, topic TEXT, time_s REAL, number INTEGER, saved INTEGER,
    version TEXT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (kind, key)
);
CREATE INDEX IF NOT EXISTS by_time ON documents (kind, topic, time_s);
CREATE INDEX IF NOT EXISTS by_number ON documents (topic, number, saved) WHERE number IS NOT NULL;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_VALUES = ("topic", "time_s", "number", "saved", "version", "document")
# REPLACE would move the row, and so rewrite a page of the keys' index for each one.
_UPDATE = "UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in _VALUES)
_ROWS_AT_ONCE = 120  # Older releases of SQLite take 999 values in a statement.
_SOME = "kind = ? AND key IN (SELECT value FROM json_each(?))"
_ONE = "FROM documents WHERE kind = ? AND key = ?"


class SqliteTables:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._turn = Lock()  # SQLite would make a thread that finds the file busy sleep too long.

    def check(self) -> None:
        self._format()

    def prepare(self, kinds: Sequence[Kind]) -> None:
        if not self._format():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._connect() as database:
                database.executescript(_SCHEMA)

    def read(
        self, kind: Kind, topic: str | None, since: TimeBound = None, until: TimeBound = None
    ) -> dict[str, Json]:
        since_s = since.timestamp() if since else float("-inf")
        until_s = until.timestamp() if until else float("inf")
        return self._by_key(
            f"kind = :kind AND {_of_topic(topic)} AND time_s BETWEEN :since AND :until",
            {"kind": kind, "topic": topic, "since": since_s, "until": until_s},
        )

    def latest_runs(self, topic: str | None, *, saved_only: bool) -> list[Json]:
        runs = f"FROM documents WHERE number IS NOT NULL AND saved >= :saved AND {_of_topic(topic)}"
        # Beside max(), SQLite takes the other columns from the row that holds the maximum.
        latest = (
            f"SELECT id FROM (SELECT rowid AS id, max(number) {runs} GROUP BY topic)"
            if topic is None
            else f"SELECT rowid {runs} ORDER BY number DESC LIMIT 1"
        )
        statement = f"SELECT document FROM documents WHERE rowid IN ({latest})"
        rows = self._select(statement, {"topic": topic, "saved": saved_only})
        return [from_json(document) for (document,) in rows]

    def write(self, kind: Kind, upserts: Mapping[str, Json], deletes: Sequence[str]) -> None:
        version = uuid.uuid4().hex
        rows = [_row(kind, *item, version) for item in upserts.items()]
        with self._connect() as database:
            _insert(database, _UPDATE, rows)
            database.executemany(f"DELETE {_ONE}", [(kind, key) for key in deletes])

    def get(self, kind: Kind, key: str) -> tuple[Json, Version] | None:
        rows = self._select(f"SELECT document, version {_ONE}", (kind, key))
        return (from_json(rows[0][0]), rows[0][1]) if rows else None

    def get_many(self, kind: Kind, keys: Sequence[str]) -> dict[str, Json]:
        return self._by_key(_SOME, (kind, to_json(keys).decode()))

    def create(self, kind: Kind, documents: Mapping[str, Json]) -> set[str]:
        version = uuid.uuid4().hex
        rows = [_row(kind, *item, version) for item in documents.items()]
        with self._connect() as database:
            _insert(database, "NOTHING", rows)
            statement = f"SELECT json_group_array(key) FROM documents WHERE {_SOME} AND version = ?"
            values = kind, to_json(list(documents)).decode(), version
            return set(from_json(database.execute(statement, values).fetchone()[0]))

    def swap(
        self,
        kind: Kind,
        key: str,
        expected: Version | None,
        document: Json | None,
        *,
        at_once: bool = False,
    ) -> Version | None:
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            row = database.execute(f"SELECT version {_ONE}", (kind, key)).fetchone()
            if (row[0] if row else None) != expected:
                return None
            version = uuid.uuid4().hex
            if document is None:
                database.execute(f"DELETE {_ONE}", (kind, key))
            else:
                _insert(database, _UPDATE, [_row(kind, key, document, version)])
            return version

    def _format(self) -> int:
        """The file's format version, or 0 if it has no schema yet."""
        if not self._file.exists():
            return 0
        with self._connect() as database:
            return self._format_in(database)

    def _format_in(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise NewerFormatError(str(self._file), version)
        return version

    def _by_key(self, condition: str, values: Any) -> dict[str, Json]:
        pairs = "group_concat(json_quote(key) || ':' || document)"
        rows = self._select(
            f"SELECT '{{' || {pairs} || '}}' FROM documents WHERE {condition}", values
        )
        return dict(from_json(rows[0][0])) if rows and rows[0][0] else {}

    def _select(self, statement: str, values: Any) -> list[Any]:
        if not self._file.exists():
            return []
        with self._connect() as database:
            return (
                database.execute(statement, values).fetchall() if self._format_in(database) else []
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """One transaction on a connection of its own, so that threads share nothing."""
        try:
            with (
                self._turn,
                closing(sqlite3.connect(self._file, _LOCK_TIMEOUT_S)) as database,
                database,
            ):
                yield database
        except sqlite3.Error as error:
            raise BurstlineError(
                f"The results in {self._file} cannot be used: {error}.",
                hint="Check the file's permissions and the free space, or give another `prefix`.",
            ) from error


def _insert(database: sqlite3.Connection, on_conflict: str, rows: Sequence[Sequence[Any]]) -> None:
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        places = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * len(some))
        rule = f"ON CONFLICT (kind, key) DO {on_conflict}"
        statement = f"INSERT INTO documents VALUES {places} {rule}"
        database.execute(statement, list(chain(*some)))


def _of_topic(topic: str | None) -> str:
    return "topic IS NOT NULL" if topic is None else "topic = :topic"


def _row(kind: Kind, key: str, document: Json, version: str) -> tuple[Any, ...]:
    time = document.get(kind.time_field)
    time_s = datetime.fromisoformat(time).timestamp() if time else None
    topic, number, saved = map(document.get, ("topic", "number", "saved"))
    return (
        kind,
        key,
        topic,
        time_s,
        number,
        saved,
        version,
        to_json(document).decode(),
    )
