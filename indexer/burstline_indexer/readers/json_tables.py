"""JSON Lines, JSON arrays, and pages or envelopes that hold records."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TextIO

import msgspec

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers.compression import first_bytes
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.json_envelopes import EnvelopeReader
from burstline_indexer.readers.json_layout import RecordLayout, find_layout, has_flat_records
from burstline_indexer.readers.json_outline import Outline
from burstline_indexer.readers.json_stream import (
    BrokenJsonError,
    JsonStream,
    decode_leniently,
    line_streams,
    pass_over,
)
from burstline_indexer.readers.limits import TOO_DEEP
from burstline_indexer.readers.options import LoadOptions
from burstline_indexer.readers.rows import Advance, InputTable, Rejected, Rows, row_of
from burstline_indexer.readers.text import TextFile

_COMMENTS = ("//", "```", "#")
_LINES_COMPARED = 20
# If this many values at the top level are records, the file has no envelopes. It takes more to
# tell that of values with no time, which may be pages that came back empty.
_DATED_VALUES, _UNDATED_VALUES = 100, 10_000
_BULK_ACTION = re.compile(r'\{ ?"(?:index|create)" ?: ?\{(?: ?"(?:_\w+|routing)"[^{}]*)? ?\} ?\}')
# An archive that a browser can open gives its JSON to a variable.
_ASSIGNMENT = re.compile(r"\ufeff?window(?:\.[\w$]{1,80}){1,9} ?= ?(?=[\[{]\s*(?:[\]{\"]|$))")
# pandas' default, {"date": {"0": ..., "1": ...}, ...}, and its {"columns": [...], "data": [...]}.
_BY_COLUMNS = re.compile(
    r'\s*\{\s*(?:"[^"]*"\s*:\s*\{\s*"\d+"\s*:|"columns"\s*:\s*\[[^\]]*\]\s*,\s*"(?:index|data)")'
)


def json_table(text: TextFile, options: LoadOptions) -> InputTable | None:
    """None if the text is not JSON."""
    opening = text.opening()
    lines = [line for line in opening if _has_content(line.strip())][:_LINES_COMPARED]
    if not lines:
        return None
    first = lines[0].strip()
    is_array = re.match(r"\[\s*(?:[\[\]{]|$)", first) or _ASSIGNMENT.match(first)
    whole_lines = sum(line.startswith("{") for line in lines[1:])
    in_lines = (
        not is_array
        and not first.endswith(("[", "{"))
        and (whole_lines >= len(lines) / 3 or (len(opening) <= 2 and _has_second_object(text)))
    )
    if not (in_lines or is_array or first.startswith("{")):
        return None
    layout = _layout_of(text, options, in_lines)
    if layout.is_flat and not in_lines and _BY_COLUMNS.match("".join(lines)):
        raise UsageError(
            f"{text.file.name} holds a table by columns, as pandas writes one, and no records.",
            hint="Save it with to_json(orient='records', date_format='iso'), or as Parquet.",
        )
    form = f"{'JSON Lines' if in_lines else 'JSON'}, {text.encoding}{layout.describe()}"
    if in_lines and layout.is_flat and not layout.replies:
        return InputTable(text.file.name, form, partial(_line_rows, text))
    return InputTable(text.file.name, form, partial(_streamed_rows, text, layout, in_lines))


def is_script_of_data(file: InputFile) -> bool:
    """Whether a JavaScript file starts as those do that hold an archive's JSON."""
    return bool(_ASSIGNMENT.match(first_bytes(file, 1000).decode(errors="replace")))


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


def _has_second_object(text: TextFile) -> bool:
    """For a file whose first line is too long to see past in its opening."""
    with text.open() as opened:
        streams = islice(line_streams(text.file.name, opened), 2)
        return [stream.peek() for stream in streams] == ["{", "{"]


def _streams(text: TextFile, opened: TextIO, in_lines: bool) -> Iterable[JsonStream]:
    if in_lines:
        return line_streams(text.file.name, opened)
    stream = JsonStream(text.file.name, opened.read)
    stream.skip(_ASSIGNMENT)
    return [stream]


def _layout_of(text: TextFile, options: LoadOptions, in_lines: bool) -> RecordLayout:
    """A file with envelopes is read to its end, since its last list may be the one that matters."""
    outline = Outline()
    with text.open() as opened:
        count = 0
        for stream in _streams(text, opened, in_lines):
            try:
                for value in _top_values(stream, outline):
                    outline.add(value)
                    pass_over(value)
                    count += 1
                    if count in (_DATED_VALUES, _UNDATED_VALUES) and has_flat_records(
                        outline.root, options, if_dated=count == _DATED_VALUES
                    ):
                        return find_layout(text.file.name, outline.root, options)
            except BrokenJsonError:
                if not in_lines:  # A broken line is rejected when the rows are read.
                    raise
    return find_layout(text.file.name, outline.root, options)


def _top_values(stream: JsonStream, outline: Outline) -> Iterator[Any]:
    while opener := stream.peek():
        if opener == "[":
            outline.root.is_list = True
            yield from (stream.lazy_value(1) for _ in stream.items())
        else:
            yield stream.lazy_value()


def _streamed_rows(text: TextFile, layout: RecordLayout, in_lines: bool, advance: Advance) -> Rows:
    reader = EnvelopeReader(layout)
    with text.open(advance) as opened:
        for stream in _streams(text, opened, in_lines):
            try:
                yield from reader.rows(stream)
            except BrokenJsonError as error:
                if not in_lines:
                    raise
                reason = f"the rest of it is not valid JSON ({error.cause})"
                yield Rejected(stream.line, reason, None)
