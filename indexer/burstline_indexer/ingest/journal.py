"""The articles that a load has seen so far, in a temporary SQLite file to keep memory flat."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, starmap
from typing import Any, Literal, NamedTuple

import msgspec

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.core.times import from_ms
from burstline_indexer.storage.schema import Article

_REVISIONS_AT_ONCE = 200
_ROWS_A_STATEMENT = 100

# Plain text and numbers, as SQLite takes several times as long over an enum or a bool.
LoadStatus = Literal["added", "unchanged", "replaced", "rejected"]


class Entry(msgspec.Struct, frozen=True):
    """The journal's record of one article, from its latest row."""

    id: str
    key: str
    status: LoadStatus
    row_hash: str
    time_ms: int
    is_displaced: int  # Whether it is stored under another id than its row gives.
    shares_id: int
    lacks_text: int


class TimeCount(NamedTuple):
    time_ms: int
    articles: int


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -16000;
            CREATE TABLE articles (
                id TEXT PRIMARY KEY, key, status, row_hash, time_ms,
                is_displaced, shares_id, lacks_text
            );
            CREATE INDEX displaced ON articles (key) WHERE is_displaced;
            CREATE TABLE equal_rows (row_hash TEXT PRIMARY KEY, count) WITHOUT ROWID;
            CREATE TABLE revisions (id TEXT PRIMARY KEY, input, article);
            CREATE TABLE redundant (id TEXT PRIMARY KEY) WITHOUT ROWID;
            """
        )

    def start_table(self) -> None:
        self._db.execute("DELETE FROM equal_rows")

    def occurrences(self, row_hashes: Sequence[str]) -> list[int]:
        """For each row, how many equal ones its table has had, itself included."""
        counts = dict(self._where("SELECT * FROM equal_rows WHERE", "row_hash", row_hashes))
        numbers = []
        for row_hash in row_hashes:
            counts[row_hash] = number = counts.get(row_hash, 0) + 1
            numbers.append(number)
        self._replace("equal_rows", list(counts.items()))
        return numbers

    def entries(self, ids: Iterable[str], keys: Iterable[str]) -> list[Entry]:
        """The articles that have these ids, and the displaced ones that have these keys."""
        rows = self._where("SELECT * FROM articles WHERE", "id", ids)
        if self._db.execute("SELECT key FROM articles WHERE is_displaced").fetchone():
            rows += self._where("SELECT * FROM articles WHERE is_displaced AND", "key", keys)
        return list(starmap(Entry, rows))

    def entries_of_rows(self, row_hashes: Iterable[str]) -> dict[str, Entry]:
        """Entries by the hash of their latest row. Few loads need this, so it is indexed lazily."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_row ON articles (row_hash)")
        rows = self._where("SELECT * FROM articles WHERE", "row_hash", row_hashes)
        return {entry.row_hash: entry for entry in starmap(Entry, sorted(rows, reverse=True))}

    def record(self, entries: Iterable[Entry]) -> None:
        self._replace("articles", list(map(msgspec.structs.astuple, entries)))

    def set_status(self, ids: Iterable[str], to: LoadStatus, only_from: LoadStatus | None) -> None:
        self._db.executemany(
            "UPDATE articles SET status = ? WHERE id = ? AND status = coalesce(?, status)",
            ((to, each, only_from) for each in ids),
        )

    def revise(self, input_name: str, article: Article) -> None:
        """Keep the latest version of an article that is stored already."""
        row = article.id, input_name, msgspec.json.encode(article)
        self._db.execute("REPLACE INTO revisions VALUES (?, ?, ?)", row)

    def revisions(self) -> Iterator[list[tuple[str, Article]]]:
        rows = self._db.execute("SELECT input, article FROM revisions")
        while some := rows.fetchmany(_REVISIONS_AT_ONCE):
            yield [(name, msgspec.json.decode(article, type=Article)) for name, article in some]

    def mark_redundant(self, ids: Iterable[str]) -> None:
        """Mark stored documents that duplicate an article, to be deleted at the end."""
        self._db.executemany("REPLACE INTO redundant VALUES (?)", ((each,) for each in ids))

    def redundant_ids(self) -> Iterator[list[str]]:
        select = "SELECT id FROM redundant WHERE id NOT IN (SELECT id FROM articles)"
        rows = self._db.execute(select)
        while some := rows.fetchmany(_REVISIONS_AT_ONCE):
            yield [row[0] for row in some]

    def has_rejections(self) -> bool:
        rows = self._db.execute("SELECT 1 FROM articles WHERE status = 'rejected'")
        return rows.fetchone() is not None

    def totals(self) -> dict[str, Any]:
        """The counts and the time range of the stored articles, by the field names of `Summary`."""
        *counts, first_ms, last_ms = self._db.execute(
            "SELECT total(status = 'added'), total(status = 'unchanged'), "
            "total(status = 'replaced'), total(shares_id), total(lacks_text), "
            "min(time_ms), max(time_ms) FROM articles WHERE status != 'rejected'"
        ).fetchone()
        names = "added", "unchanged", "replaced", "shared_ids", "without_text"
        first, last = (None if each is None else from_ms(each) for each in (first_ms, last_ms))
        return dict(zip(names, map(int, counts), strict=True), first=first, last=last)

    def count_times(self) -> tuple[int, int]:
        """How many different times and articles are stored. The next three methods need this."""
        self._db.executescript(
            """
            CREATE TABLE times (time_ms INTEGER PRIMARY KEY, articles);
            INSERT INTO times
            SELECT time_ms, count() FROM articles WHERE status != 'rejected' GROUP BY time_ms;
            """
        )
        times, articles = self._db.execute("SELECT count(), total(articles) FROM times").fetchone()
        return times, int(articles)

    def outermost_times(self, count: int) -> tuple[list[TimeCount], list[TimeCount]]:
        """The earliest and the latest, each from its end inward."""
        earliest = self._times("ORDER BY time_ms LIMIT ?", count)
        return earliest, self._times("ORDER BY time_ms DESC LIMIT ?", count)

    def crowded_times(self, fewest_articles: float) -> list[TimeCount]:
        return self._times("WHERE articles >= ? ORDER BY articles DESC", fewest_articles)

    def times_beside(self, time_ms: int, count: int) -> list[TimeCount]:
        before = self._times("WHERE time_ms < ? ORDER BY time_ms DESC LIMIT ?", time_ms, count)
        return before + self._times("WHERE time_ms > ? ORDER BY time_ms LIMIT ?", time_ms, count)

    def _times(self, clauses: str, *values: float) -> list[TimeCount]:
        rows = self._db.execute(f"SELECT * FROM times {clauses}", values)
        return list(map(TimeCount._make, rows))

    def _replace(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        """A statement for many rows takes half the time of `executemany`."""
        for first in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[first : first + _ROWS_A_STATEMENT]
            places = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
            self._db.execute(f"REPLACE INTO {table} VALUES {places}", list(chain(*some)))

    def _where(self, select: str, column: str, values: Iterable[str]) -> list[Any]:
        wanted = list(values)
        places = ",".join("?" * len(wanted))
        return self._db.execute(f"{select} {column} IN ({places})", wanted).fetchall()


@contextmanager
def open_journal(in_memory: bool = False) -> Iterator[Journal]:
    with closing(sqlite3.connect(":memory:" if in_memory else "")) as database:
        journal = Journal(database)
        try:
            yield journal
        except sqlite3.OperationalError as error:
            raise BurstlineError(
                f"The load's temporary file cannot be written: {error}",
                hint="Free some space, or point TMPDIR at a larger disk.",
            ) from error
