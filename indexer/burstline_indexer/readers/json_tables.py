"""JSON Lines, JSON arrays, and objects that wrap a list of records."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import msgspec

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.grid import is_date_cell
from burstline_indexer.readers.json_stream import JsonStream, decode_leniently
from burstline_indexer.readers.limits import MAX_NESTING, TOO_DEEP
from burstline_indexer.readers.rows import Advance, FlatRow, InputTable, Rejected, Row, Rows, row_of
from burstline_indexer.readers.text import TextFile
from burstline_indexer.storage.schema import MAX_COLUMNS
from burstline_indexer.text import column_names

_Keys = tuple[str, ...]

_COMMENTS = ("//", "```", "#")
_LINES_COMPARED = 20
_ARTICLE_KEYS = column_names.BODY - {"message", "msg"}  # An API's envelope has a message.
_BULK_ACTION = re.compile(r'\{ ?"(?:index|create)" ?: ?\{(?: ?"(?:_\w+|routing)"[^{}]*)? ?\} ?\}')


def json_table(text: TextFile) -> InputTable | None:
    """None if the text is not JSON."""
    lines = [line for line in text.opening() if _has_content(line.strip())][:_LINES_COMPARED]
    if not lines:
        return None
    first, name = lines[0].strip(), text.file.name
    is_array = re.match(r"\[\s*(?:[\[\]{]|$)", first)
    whole_lines = sum(line.startswith("{") for line in lines[1:])
    if not is_array and not first.endswith(("[", "{")) and whole_lines >= len(lines) / 3:
        keys: _Keys = ()
        with suppress(UsageError):  # A broken first line is rejected like any other.
            keys = _keys_to_records(text, in_lines=True)
        if not keys:
            return json_lines_table(text)
    elif is_array or first.startswith("{"):
        keys = () if is_array else _keys_to_records(text, in_lines=False)
    else:
        return None
    form = f"JSON, {text.encoding}" + (f", records under {'.'.join(keys)!r}" if keys else "")
    return InputTable(name, form, partial(_document_rows, text, keys))


def json_lines_table(text: TextFile) -> InputTable:
    return InputTable(text.file.name, f"JSON Lines, {text.encoding}", partial(_line_rows, text))


def _has_content(line: str) -> bool:
    return bool(line) and not line.startswith(_COMMENTS)


def _line_rows(text: TextFile, advance: Advance) -> Rows:
    return json_rows(text.lines(advance))


def json_rows(lines: Iterable[tuple[int, str]]) -> Rows:
    """The rows of numbered lines of JSON."""
    decode = msgspec.json.Decoder().decode
    for number, whole in lines:
        line = whole.strip()
        if _has_content(line) and not _BULK_ACTION.fullmatch(line):
            try:
                record = decode(line)
            except (msgspec.DecodeError, RecursionError):
                yield from _lenient_line_rows(number, line)
            else:
                yield row_of(number, record)


def _lenient_line_rows(number: int, line: str) -> Rows:
    """Parse a line leniently. It may hold two records, where files were concatenated."""
    at = 0
    while at < len(line):
        try:
            record, at = decode_leniently(line, at)
        except RecursionError:
            yield Rejected(number, TOO_DEEP, line[at:])
            return
        except ValueError as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
            yield Rejected(number, f"it is not valid JSON ({cause})", line[at:])
            return
        if not isinstance(record, dict):
            yield row_of(number, line)
            return
        yield row_of(number, record)
        while line[at : at + 1] in (" ", ",", "\t", "\ufeff"):
            at += 1


def _keys_to_records(text: TextFile, *, in_lines: bool) -> _Keys:
    """The path to the first object's longest list of objects; () if it is a record itself."""
    lengths: Counter[_Keys] = Counter()
    first_records: dict[_Keys, Row | Rejected] = {}
    outer: FlatRow = {}

    def walk(stream: JsonStream, keys: _Keys) -> None:
        if len(keys) > MAX_NESTING:
            raise stream.error(TOO_DEEP)
        if stream.peek() == "{":
            for key in stream.keys():  # noqa: SIM118 - not a dict
                walk(stream, (*keys, key))
        elif stream.peek() == "[":
            for _ in stream.items():
                if isinstance(item := stream.value(), dict):
                    lengths[keys] += 1
                    first_records[keys] = first_records.get(keys) or row_of(0, item)
        else:
            value = stream.value()
            if keys and len(outer) < MAX_COLUMNS:
                outer[".".join(keys).removeprefix("_source.")] = value

    with text.open() as opened:
        walk(JsonStream(text.file.name, opened), ())
    if not lengths:
        return ()
    keys = lengths.most_common(1)[0][0]
    inner = first_records[keys]
    list_has_time = isinstance(inner, Row) and _has_time(inner.fields)
    if not _has_time(outer):
        return keys if list_has_time or not in_lines else ()
    # An article may hold a list too, of its authors or its comments.
    own_keys = {column_names.key_of(name) for name in outer if "." not in name}
    return () if in_lines or not list_has_time or own_keys & _ARTICLE_KEYS else keys


def _has_time(fields: FlatRow) -> bool:
    return any(
        is_date_cell(value) or (column_names.is_time_name(name) and not isinstance(value, bool))
        for name, value in fields.items()
    )


def _document_rows(text: TextFile, keys: _Keys, advance: Advance) -> Rows:
    """Reads every value in the file, as when the pages of an API were saved one after another."""
    with text.open(advance) as opened:
        stream = JsonStream(text.file.name, opened)
        while stream.peek():
            yield from _rows_under(stream, keys, 0)


def _rows_under(stream: JsonStream, keys: _Keys, depth: int) -> Rows:
    next_char = stream.peek()
    if depth > MAX_NESTING:
        raise stream.error(TOO_DEEP)
    if next_char == "[":
        for _ in stream.items():
            yield from _rows_under(stream, keys, depth + 1)
    elif next_char == "{" and keys:
        line, has_records = stream.line, False
        for key in stream.keys():  # noqa: SIM118 - not a dict
            if key == keys[0]:
                has_records = True
                yield from _rows_under(stream, keys[1:], depth + 1)
            else:
                stream.value()
        if not has_records:
            yield Rejected(line, f"it has no {keys[0]!r}, unlike the first object", None)
    else:
        yield row_of(stream.line, stream.value())
