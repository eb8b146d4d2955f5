"""Gives every distinct row of a load an id of its own, and the same one on every run."""

import hashlib
import sqlite3

from burstline_indexer.schema import Article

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
            CREATE TABLE ids (id TEXT PRIMARY KEY, row_hash TEXT) WITHOUT ROWID;
            CREATE TABLE equal_rows (
                row_hash TEXT PRIMARY KEY, last_table INTEGER, in_last INTEGER, most INTEGER
            ) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._db.close()

    def identify(self, article: Article, table_number: int) -> Article | None:
        """The article under its final id, or None if this load has had it already."""
        if not article.id:
            return self._by_content(article, table_number)
        if len(article.id.encode()) > _MAX_ID_BYTES:
            article = article._replace(id=hashlib.sha256(article.id.encode()).hexdigest())
        while not self._db.execute(
            "INSERT OR IGNORE INTO ids VALUES (?, ?)", (article.id, article.row_hash)
        ).rowcount:
            first = self._db.execute("SELECT row_hash FROM ids WHERE id = ?", (article.id,))
            if first.fetchone()[0] == article.row_hash:
                return None
            article = set_beside(article)
        return article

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
