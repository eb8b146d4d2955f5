"""What one load knows of its articles so far. It is a temporary file, so that memory stays flat."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import msgspec

from burstline_indexer.core.errors import BurstlineError
from burstline_indexer.storage.schema import Article

_REVISIONS_AT_ONCE = 200


# Plain text and numbers, as SQLite takes several times as long over an enum or a bool.
Fate = Literal["added", "unchanged", "replaced", "rejected"]


class Entry(NamedTuple):
    """An article, as its latest row has it."""

    id: str
    key: str
    fate: Fate
    row_hash: str
    time_ms: int
    is_displaced: int  # Whether it is stored under another id than its row gives.
    shares_id: int
    lacks_text: int


class Totals(NamedTuple):
    fates: Counter[Fate]
    shared_ids: int
    without_text: int
    span_ms: tuple[int, ...]  # The first time and the last, if there are any.


class Journal:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -16000;
            CREATE TABLE articles (
                id TEXT PRIMARY KEY, key, fate, row_hash, time_ms,
                is_displaced, shares_id, lacks_text
            ) WITHOUT ROWID;
            CREATE INDEX displaced ON articles (key) WHERE is_displaced;
            CREATE TABLE equal_rows (row_hash TEXT PRIMARY KEY, count) WITHOUT ROWID;
            CREATE TABLE revisions (id TEXT PRIMARY KEY, input, article);
            CREATE TABLE doubles (id TEXT PRIMARY KEY) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._db.close()

    def start_table(self) -> None:
        self._db.execute("DELETE FROM equal_rows")

    def occurrences(self, row_hashes: Sequence[str]) -> list[int]:
        """For each row, how many equal ones its table has had, itself included."""
        counts = dict(self._where("SELECT * FROM equal_rows WHERE", "row_hash", row_hashes))
        numbers = []
        for row_hash in row_hashes:
            counts[row_hash] = number = counts.get(row_hash, 0) + 1
            numbers.append(number)
        self._db.executemany("REPLACE INTO equal_rows VALUES (?, ?)", counts.items())
        return numbers

    def entries(self, ids: Iterable[str], keys: Iterable[str]) -> list[Entry]:
        """The articles that have these ids, and the displaced ones that have these keys."""
        rows = self._where("SELECT * FROM articles WHERE", "id", ids)
        if self._db.execute("SELECT key FROM articles WHERE is_displaced").fetchone():
            rows += self._where("SELECT * FROM articles WHERE is_displaced AND", "key", keys)
        return list(map(Entry._make, rows))

    def entries_of_rows(self, row_hashes: Iterable[str]) -> dict[str, Entry]:
        """By the hash of their latest row. Few loads need this, so its index is made late."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_row ON articles (row_hash)")
        rows = self._where("SELECT * FROM articles WHERE", "row_hash", row_hashes)
        return {entry.row_hash: entry for entry in sorted(map(Entry._make, rows), reverse=True)}

    def record(self, entries: Iterable[Entry]) -> None:
        self._db.executemany("REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)

    def change_fate(self, ids: Iterable[str], to: Fate, *, only_from: Fate | None = None) -> None:
        self._db.executemany(
            "UPDATE articles SET fate = ? WHERE id = ? AND fate = coalesce(?, fate)",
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

    def note_doubles(self, ids: Iterable[str]) -> None:
        """Note documents that are further copies of an article."""
        self._db.executemany("REPLACE INTO doubles VALUES (?)", ((each,) for each in ids))

    def doubles(self) -> Iterator[list[str]]:
        rows = self._db.execute("SELECT id FROM doubles WHERE id NOT IN (SELECT id FROM articles)")
        while some := rows.fetchmany(_REVISIONS_AT_ONCE):
            yield [row[0] for row in some]

    def has_rejections(self) -> bool:
        rows = self._db.execute("SELECT 1 FROM articles WHERE fate = 'rejected'")
        return rows.fetchone() is not None

    def totals(self) -> Totals:
        groups = self._db.execute(
            "SELECT fate, count(*), sum(shares_id), sum(lacks_text), min(time_ms), max(time_ms) "
            "FROM articles WHERE fate != 'rejected' GROUP BY fate"
        ).fetchall()
        times_ms = [time_ms for group in groups for time_ms in group[4:]]
        return Totals(
            Counter({group[0]: group[1] for group in groups}),
            sum(group[2] for group in groups),
            sum(group[3] for group in groups),
            (min(times_ms), max(times_ms)) if times_ms else (),
        )

    def _where(self, select: str, column: str, values: Iterable[str]) -> list[Any]:
        wanted = list(values)
        places = ",".join("?" * len(wanted))
        return self._db.execute(f"{select} {column} IN ({places})", wanted).fetchall()


@contextmanager
def open_journal() -> Iterator[Journal]:
    journal = Journal()
    try:
        yield journal
    except sqlite3.OperationalError as error:
        raise BurstlineError(
            f"The load's temporary file cannot be written: {error}",
            hint="Free some space, or point TMPDIR at a larger disk.",
        ) from error
    finally:
        journal.close()
