"""A row to the document that is stored for it."""

import hashlib
from datetime import timedelta
from typing import Any

import msgspec

from burstline_indexer import vocabulary
from burstline_indexer.dates import EPOCH, instant_of
from burstline_indexer.kept_columns import KeptColumns
from burstline_indexer.layout import Layout
from burstline_indexer.rows import Fields, Rejected, Row, spelling_in, text_of
from burstline_indexer.schema import BODY, STEMS, TIME, TITLE, Article
from burstline_indexer.stems import Analyzer
from burstline_indexer.time_choice import time_value

_MS = timedelta(milliseconds=1)
_CANONICAL = msgspec.json.Encoder(order="sorted", enc_hook=str)


def article_of(
    row: Row | Rejected, layout: Layout, analyzer: Analyzer, kept: KeptColumns
) -> Article | Rejected:
    """The article carries the row's own id, or "" if it has none."""
    if isinstance(row, Rejected):
        return row
    fields = row.fields
    written = time_value(fields, layout.time)
    if written is None:
        return Rejected(row.line, f"it has no time in {layout.time[0]!r}", fields)
    try:
        time = instant_of(written, layout.dates)
    except ValueError as error:
        return Rejected(row.line, f"the time {str(written)[:80]!r} is unusable: {error}", fields)

    source: dict[str, Any] = {TIME: time.isoformat("T", "milliseconds")[:-6] + "Z"}
    title_column, body_columns = _text_columns(fields, layout)
    title = text_of(fields[title_column]) if title_column else ""
    body = "\n\n".join([text_of(fields[column]) for column in body_columns])
    if title:
        source[TITLE] = title
    if body:
        source[BODY] = body
    source[STEMS] = analyzer.joined_stems(f"{title} {body}" if layout.title_is_searched else body)
    id_column = layout.id and spelling_in(fields, layout.id)
    used = (layout.time[0], title_column, *body_columns, "_id" if layout.id == "_id" else None)
    kept.add_to(source, {name: value for name, value in fields.items() if name not in used})
    canonical = _CANONICAL.encode(fields)
    return Article(
        id=text_of(fields[id_column]) if id_column else "",
        time_ms=(time - EPOCH) // _MS,
        source=source,
        line=row.line,
        row_hash=hashlib.sha256(canonical).hexdigest()[:24],
        size=len(canonical),
    )


def _text_columns(fields: Fields, layout: Layout) -> tuple[str | None, list[str]]:
    """This row's title and text. Either may first turn up, by its name, long after the sample."""
    title = layout.title and spelling_in(fields, layout.title)
    body = [column for wanted in layout.body if (column := spelling_in(fields, wanted))]
    if layout.sampled is not None and not layout.sampled.issuperset(fields):
        late = {vocabulary.key_of(name): name for name in fields if name not in layout.sampled}
        title = title or next((late[key] for key in late if key in vocabulary.TITLE), None)
        body = body or [late[key] for key in late if key in vocabulary.BODY]
    return title, body
