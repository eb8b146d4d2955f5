"""A row to the document that is stored for it."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import msgspec

from burstline_indexer.columns.joined import with_lists
from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.time import time_value
from burstline_indexer.core.times import to_ms, utc_text
from burstline_indexer.dates.values import DateStyle, in_utc, moment_of
from burstline_indexer.ingest.shapes import shape_finder
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, text_of
from burstline_indexer.storage.schema import BODY, STEMS, TIME, TITLE, Article
from burstline_indexer.text.batch_stemmer import BatchStemmer

_TIMES_REMEMBERED = 4096  # Rows often share a date, or a second of a log.
_canonical = msgspec.json.Encoder(order="sorted", enc_hook=str).encode


class ArticleMaker:
    """For the rows of one table. What is the same for all of them is worked out once."""

    def __init__(self, roles: ColumnRoles, kept: KeptColumns) -> None:
        self._roles = roles
        self._kept = kept
        self._shape_of = shape_finder(roles)
        self._time_of_text = lru_cache(_TIMES_REMEMBERED)(partial(_time_of, roles.dates))

    def article_of(self, row: Row | Rejected) -> Article | Rejected:
        """The article carries the row's own id, or "" if it has none. It lacks its stems."""
        if isinstance(row, Rejected):
            return row
        roles, fields = self._roles, row.fields
        written = time_value(fields, roles.time)
        if written is None:
            return Rejected(row.line, f"it has no time in {roles.time[0]!r}", fields)
        try:
            stamp, time_ms, written_ms = (
                self._time_of_text(written)
                if type(written) is str
                else _time_of(roles.dates, written)
            )
        except ValueError as error:
            reason = f"the time {str(written)[:80]!r} is unusable: {error}"
            return Rejected(row.line, reason, fields)

        source: dict[str, Any] = {TIME: stamp}
        shape = self._shape_of(tuple(fields))
        title, body = shape.texts(fields)
        if title:
            source[TITLE] = title
        if body:
            source[BODY] = body
        source[STEMS] = ""
        others = {name: fields[name] for name in shape.others}
        for name in shape.spare:
            if fields[name] == body:
                others.pop(name, None)
        self._kept.add_to(source, with_lists(others, roles.joined))
        cells = row.written or fields
        canonical = _canonical(cells)
        row_hash = numbered_hash = _hash(canonical)
        if roles.row_numbers:
            row_hash = self._unnumbered_hash(cells)
        own_id = text_of(fields[shape.id]) if shape.id else ""
        text_hash = own_id and _hash(_canonical((own_id, title, body)))
        if row.misread:
            # A stored row is sought by the first hash if it has an id, and otherwise by both.
            numbered_hash = self._unnumbered_hash(row.misread)
            row_hash = numbered_hash if own_id else row_hash
        # A log record's trace is not among its hashed cells.
        size = max(len(canonical), len(body))
        return Article(
            own_id, time_ms, source, row.line, size, row_hash, numbered_hash, text_hash, written_ms
        )

    def add_stems(self, articles: Sequence[Article], stemmer: BatchStemmer) -> None:
        sources = [article.source for article in articles]
        texts = [source.get(BODY, "") for source in sources]
        if self._roles.title_is_searched:
            texts = [f"{it.get(TITLE, '')} {body}" for it, body in zip(sources, texts, strict=True)]
        for source, stems in zip(sources, stemmer.joined_stems(texts), strict=True):
            source[STEMS] = stems

    def _unnumbered_hash(self, cells: FlatRow) -> str:
        numbers = self._roles.row_numbers
        return _hash(_canonical({name: it for name, it in cells.items() if name not in numbers}))


def _time_of(style: DateStyle, written: object) -> tuple[str, int, int]:
    """The time as it is stored, in milliseconds, and likewise before `timezone` is applied."""
    moment = moment_of(written, style)
    time = in_utc(moment, style.zone, style.days_only)
    time_ms = written_ms = to_ms(time)
    if isinstance(moment, datetime) and moment.tzinfo is None and style.zone is not UTC:
        written_ms = to_ms(moment)
    return utc_text(time), time_ms, written_ms


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
