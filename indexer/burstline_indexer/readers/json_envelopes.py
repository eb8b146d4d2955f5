"""Reads the records out of pages and envelopes, one at a time."""

from typing import Any

from msgspec import structs

from burstline_indexer.readers import json_values
from burstline_indexer.readers.json_layout import RecordLayout
from burstline_indexer.readers.json_outline import ANY_KEY, Branch
from burstline_indexer.readers.json_stream import JsonStream, pass_over
from burstline_indexer.readers.json_traits import SIDE_SECTIONS, KeyPath
from burstline_indexer.readers.limits import MAX_NESTING, TOO_DEEP
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, Rows, row_of
from burstline_indexer.text import column_names

# The fields of an envelope that say where its records are from, and so are given to each.
_ORIGINS = column_names.names(
    "name title roomname channel channelname host hostname service loggroup logstream"
)
_ORIGIN_OBJECTS = column_names.names("channel chat room guild conversation thread scope resource")


class EnvelopeReader:
    def __init__(self, layout: RecordLayout) -> None:
        self._layout = layout
        self._ways: dict[KeyPath, set[str]] = {}  # At each envelope, the keys that lead to records.
        for path in layout.paths:
            for length, key in enumerate(path):
                self._ways.setdefault(path[:length], set()).add(key)
        # The outline has seen all of a file that is one object, so its name may stand last.
        self._file_origin: FlatRow = {}
        if layout.root.objects == 1 and not layout.is_flat:
            for name, [value] in layout.root.examples.items():
                self._file_origin |= {} if "." in name else _origin(name, value)

    def rows(self, stream: JsonStream) -> Rows:
        """Reads every value, as when the pages of an API were saved one after another."""
        while stream.peek():
            yield from self._rows_under(stream, self._layout.root, (), self._file_origin, 0)

    def _rows_under(
        self, stream: JsonStream, branch: Branch, path: KeyPath, origin: FlatRow, depth: int
    ) -> Rows:
        opener, line = stream.peek(), stream.line
        if depth > MAX_NESTING:
            raise stream.error(TOO_DEEP)
        holds_records = path in self._layout.paths
        if opener == "[":
            for _ in stream.items():
                if holds_records and branch.has_pairs:
                    stream.peek()
                    line, value = stream.line, stream.value()
                    yield from self._record_rows(
                        line, json_values.from_pairs(value) or value, origin
                    )
                else:
                    yield from self._rows_under(stream, branch, path, origin, depth + 1)
        elif opener == "{" and not holds_records:
            yield from self._envelope_rows(stream, branch, path, origin, depth)
        # An envelope with no records may have null in place of its list.
        elif (value := stream.value()) is not None or not path:
            yield from self._record_rows(line, value, origin)

    def _envelope_rows(
        self, stream: JsonStream, branch: Branch, path: KeyPath, origin: FlatRow, depth: int
    ) -> Rows:
        line, ways = stream.line, self._ways[path]
        has_records, strange = False, None
        for key in stream.keys():  # noqa: SIM118 - not a dict
            step = branch.step_for(key)
            if step in ways and (step == key or stream.peek() in ("{", "[")):
                has_records = True
                named = origin | {"parent.key": key} if len(ways) > 1 or step == ANY_KEY else origin
                child = branch.children[step]
                yield from self._rows_under(stream, child, (*path, step), named, depth + 1)
                continue
            value = stream.lazy_value(depth + 1)
            if column_names.key_of(key) in _ORIGINS | _ORIGIN_OBJECTS:
                origin = origin | _origin(key, value)
            pass_over(value)
            if not _is_usual(key, branch):
                strange = key
        # An empty page is no loss, but an error in place of a page is.
        if strange is not None and not has_records and not path:
            reason = f"it has {strange[:60]!r} and no {min(ways)!r}, unlike the pages with records"
            yield Rejected(line, reason, None)

    def _record_rows(self, line: int, record: Any, origin: FlatRow) -> Rows:
        replies = self._layout.replies
        waiting = [record]
        while waiting:
            record = waiting.pop()
            row = row_of(line, record)
            if replies and isinstance(row, Row) and (found := _objects_at(record, replies.path)):
                prefix = replies.prefix.removesuffix(".")
                waiting += [{prefix: each} if prefix else each for each in reversed(found)]
                row = _without(row, ".".join(replies.path[: replies.path.index("replies") + 1]))
            yield row.adding(origin) if origin and isinstance(row, Row) else row


def _is_usual(key: str, page: Branch) -> bool:
    """Whether a page with no records may have this key, because most pages have it."""
    if key in page.children and page.children[key].objects:
        is_side = key.strip("_") in SIDE_SECTIONS - {"errors"}
        return is_side or 2 * page.children[key].objects > page.objects
    return key in page.children or 2 * page.counts[key] > page.sampled


def _origin(key: str, value: Any) -> FlatRow:
    if not isinstance(value, dict):
        is_origin = column_names.key_of(key) in _ORIGINS and isinstance(value, str)
        return {f"parent.{key}": value} if is_origin and value.strip() else {}
    row = row_of(0, {key: value})
    return {
        name: each
        for name, each in (row.fields.items() if isinstance(row, Row) else ())
        if key == "resource" or (name.count(".") == 1 and column_names.key_of(name) in _ORIGINS)
    }


def _objects_at(value: Any, path: KeyPath) -> list[Any]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _without(row: Row, name: str) -> Row:
    fields = {
        column: each for column, each in row.fields.items() if not column.startswith(f"{name}.")
    }
    return structs.replace(row, fields=fields, written=row.written or row.fields)
