"""A row to the document that is stored for it."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import msgspec

from burstline_indexer.columns.full_text import fullest, is_full_form
from burstline_indexer.columns.joined import with_lists
from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.text import is_beside
from burstline_indexer.columns.time import time_value
from burstline_indexer.core.times import to_ms, utc_text
from burstline_indexer.dates.values import DateStyle, in_utc, moment_of
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, spelling_in, text_of
from burstline_indexer.storage.schema import BODY, STEMS, TIME, TITLE, Article
from burstline_indexer.text import column_names
from burstline_indexer.text.analyzer import Analyzer

_TIMES_REMEMBERED = 4096  # Rows often share a date, or a second of a log.
_canonical = msgspec.json.Encoder(order="sorted", enc_hook=str).encode


class ArticleMaker:
    """For the rows of one table. What is the same for all of them is worked out once."""

    def __init__(self, roles: ColumnRoles, analyzer: Analyzer, kept: KeptColumns) -> None:
        self._roles = roles
        self._analyzer = analyzer
        self._kept = kept
        self._not_kept = (roles.time[0], *(["_id"] if roles.id == "_id" else ()))
        self._time_of_text = lru_cache(_TIMES_REMEMBERED)(partial(_time_of, roles.dates))

    def article_of(self, row: Row | Rejected) -> Article | Rejected:
        """The article carries the row's own id, or "" if it has none."""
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
        title, body, text_columns = _texts(fields, roles)
        if title:
            source[TITLE] = title
        if body:
            source[BODY] = body
        searched = f"{title} {body}" if roles.title_is_searched else body
        source[STEMS] = self._analyzer.joined_stems(searched)
        others = fields.copy()
        for name in (*self._not_kept, *text_columns):
            others.pop(name, None)
        self._kept.add_to(source, with_lists(others, roles.joined))
        cells = row.written or fields
        canonical = _canonical(cells)
        row_hash = numbered_hash = _hash(canonical)
        if roles.row_numbers:
            row_hash = self._unnumbered_hash(cells)
        id_column = roles.id and spelling_in(fields, roles.id)
        own_id = text_of(fields[id_column]) if id_column else ""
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


def texts_of(fields: FlatRow, roles: ColumnRoles) -> tuple[str, str]:
    """A row's title and body."""
    return _texts(fields, roles)[:2]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _texts(fields: FlatRow, roles: ColumnRoles) -> tuple[str, str, list[str]]:
    """This row's title and body, and the columns that they are from."""
    title = roles.title and spelling_in(fields, roles.title)
    body, spare = [], []
    for wanted in roles.body:
        if wanted in roles.stand_ins:
            spare += [wanted] if wanted in fields else []
        elif column := spelling_in(fields, wanted):
            body.append(column)
    # A title or a text may first turn up, by its name, long after the sample.
    if roles.sampled is not None and not roles.sampled.issuperset(fields):
        late = [name for name in fields if name not in roles.sampled and name not in roles.body]
        title = title or next((name for name in late if _is_late_title(name, roles)), None)
        spare += [name for name in late if is_full_form(name)]
        if not body and not spare:
            body = [name for name in late if _is_late_body(name)]
    if spare and not body:
        body = [max(spare, key=lambda name: (column_names.is_body_name(name), -name.count(".")))]
    text = text_of(fields[body[0]]) if body else ""
    for column in body[1:]:
        text += "\n\n" + text_of(fields[column])
    if spare:
        text = fullest(text, fields, spare)
        body += [name for name in spare if fields[name] == text]
    if not title:
        return "", text, body
    is_kept = column_names.key_of(title) == column_names.EVENT_NAME
    return text_of(fields[title]), text, body if is_kept else [title, *body]


def _is_late_title(name: str, roles: ColumnRoles) -> bool:
    return column_names.is_title_name(name) and all(
        is_beside(name, body) for body in roles.body[:1]
    )


def _is_late_body(name: str) -> bool:
    return column_names.is_body_name(name) and not column_names.is_of_related(name)
