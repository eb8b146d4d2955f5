"""Gives every distinct row of a load an id of its own, and the same one on every run."""

import hashlib
import sqlite3

from burstline_indexer.errors import BurstlineError
from burstline_indexer.schema import BODY, TITLE, Article

# One id over 512 bytes would make a server refuse its whole request. This leaves room to derive.
_MAX_ID_BYTES = 480


class IdLedger:
    """Remembers the ids of one load in a temporary file, so that memory stays flat."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -16000;
            CREATE TABLE ids (id TEXT PRIMARY KEY, content INTEGER) WITHOUT ROWID;
            CREATE TABLE equal_rows (
                row_hash TEXT PRIMARY KEY, last_table INTEGER, in_last INTEGER, most INTEGER
            ) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._db.close()

    def identify(self, article: Article, table_number: int) -> Article | None:
        """The article under its final id, or None if this load has had it already."""
        try:
            return self._by_id(article) if article.id else self._by_content(article, table_number)
        except sqlite3.OperationalError as error:
            raise BurstlineError(
                f"The temporary file of ids cannot be written: {error}",
                hint="Free some space, or point TMPDIR at a larger disk.",
            ) from error

    def _by_id(self, article: Article) -> Article | None:
        if len(article.id.encode()) > _MAX_ID_BYTES:
            article = article._replace(id=hashlib.sha256(article.id.encode()).hexdigest())
        # Overlapping exports hold one article twice, often with a newer count in some column.
        content = hash((article.time_ms, article.source.get(TITLE), article.source.get(BODY)))
        if self._is_new(article.id, content):
            return article
        first = self._db.execute("SELECT content FROM ids WHERE id = ?", (article.id,)).fetchone()
        if first[0] != content and self._is_new(f"{article.id}\n{content}", content):
            return set_beside(article)
        return None

    def _is_new(self, key: str, content: int) -> bool:
        added = self._db.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, content))
        return added.rowcount > 0

    def _by_content(self, article: Article, table_number: int) -> Article | None:
        """Equal rows in one file all count. In two files they are an overlap of two exports."""
        key = article.row_hash
        occurrence, most = 1, 0
        if not self._db.execute(
            "INSERT OR IGNORE INTO equal_rows VALUES (?, ?, 1, 1)", (key, table_number)
        ).rowcount:
            last_table, in_last, most = self._db.execute(
                "SELECT last_table, in_last, most FROM equal_rows WHERE row_hash = ?", (key,)
            ).fetchone()
            occurrence = in_last + 1 if last_table == table_number else 1
            self._db.execute(
                "REPLACE INTO equal_rows VALUES (?, ?, ?, ?)",
                (key, table_number, occurrence, max(most, occurrence)),
            )
        return article._replace(id=f"{key}-{occurrence}") if occurrence > most else None


def set_beside(article: Article) -> Article:
    """The article under the id that it gets when a different one holds its own."""
    return article._replace(id=f"{article.id}~{article.row_hash}")


def is_beside(article: Article) -> bool:
    return article.id.endswith(f"~{article.row_hash}")


def is_made_from_row(article: Article) -> bool:
    return article.row_hash in article.id
