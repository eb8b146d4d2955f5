"""A row to the document that is stored for it."""

import hashlib
from datetime import UTC, datetime
from typing import Any

import msgspec

from burstline_indexer.columns.full_text import fullest, is_full_form
from burstline_indexer.columns.joined import with_lists
from burstline_indexer.columns.kept import KeptColumns
from burstline_indexer.columns.roles import ColumnRoles
from burstline_indexer.columns.text import is_beside
from burstline_indexer.columns.time import time_value
from burstline_indexer.core.times import to_ms, utc_text
from burstline_indexer.dates.values import in_utc, moment_of
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, spelling_in, text_of
from burstline_indexer.storage.schema import BODY, STEMS, TIME, TITLE, Article
from burstline_indexer.text import column_names
from burstline_indexer.text.analyzer import Analyzer

_CANONICAL = msgspec.json.Encoder(order="sorted", enc_hook=str)


def article_of(
    row: Row | Rejected, roles: ColumnRoles, analyzer: Analyzer, kept: KeptColumns
) -> Article | Rejected:
    """The article carries the row's own id, or "" if it has none."""
    if isinstance(row, Rejected):
        return row
    fields = row.fields
    written = time_value(fields, roles.time)
    if written is None:
        return Rejected(row.line, f"it has no time in {roles.time[0]!r}", fields)
    try:
        moment = moment_of(written, roles.dates)
        time = in_utc(moment, roles.dates.zone, roles.dates.days_only)
    except ValueError as error:
        return Rejected(row.line, f"the time {str(written)[:80]!r} is unusable: {error}", fields)

    source: dict[str, Any] = {TIME: utc_text(time)}
    title, body, text_columns = _texts(fields, roles)
    if title:
        source[TITLE] = title
    if body:
        source[BODY] = body
    source[STEMS] = analyzer.joined_stems(f"{title} {body}" if roles.title_is_searched else body)
    id_column = roles.id and spelling_in(fields, roles.id)
    used = (roles.time[0], *text_columns, *(["_id"] if roles.id == "_id" else ()))
    others = fields.copy()
    for name in used:
        others.pop(name, None)
    kept.add_to(source, with_lists(others, roles.joined))
    cells = row.written or fields
    canonical = _CANONICAL.encode(cells)
    row_hash = numbered_hash = _hash(canonical)
    if roles.row_numbers:
        cells = {name: value for name, value in cells.items() if name not in roles.row_numbers}
        row_hash = _hash(_CANONICAL.encode(cells))
    time_ms = written_ms = to_ms(time)
    if isinstance(moment, datetime) and moment.tzinfo is None and roles.dates.zone is not UTC:
        written_ms = to_ms(moment)
    own_id = text_of(fields[id_column]) if id_column else ""
    text_hash = own_id and _hash(_CANONICAL.encode((own_id, title, body)))
    if row.misread:
        # A stored row is sought by the first hash if it has an id, and otherwise by both.
        cells = {name: each for name, each in row.misread.items() if name not in roles.row_numbers}
        numbered_hash = _hash(_CANONICAL.encode(cells))
        row_hash = numbered_hash if own_id else row_hash
    size = max(len(canonical), len(body))  # A log record's trace is not among its hashed cells.
    return Article(
        own_id, time_ms, source, row.line, size, row_hash, numbered_hash, text_hash, written_ms
    )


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
