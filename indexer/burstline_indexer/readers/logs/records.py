"""Joins a log's lines into records, so that a stack trace stays with the line that it follows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from burstline_indexer.readers import limits, log_fields
from burstline_indexer.readers.logs.levels import take_head
from burstline_indexer.readers.logs.lines import LogLayout, TimedLine, parse_line, plain_line
from burstline_indexer.readers.logs.stamps import WrittenTime, YearlessTime
from burstline_indexer.readers.logs.years import YearCounter
from burstline_indexer.readers.rows import FlatRow, Row, Rows
from burstline_indexer.storage.schema import TIME

# What journalctl, `tail` and Markdown put around the lines.
NO_RECORD = re.compile(
    r"-- (?:Logs beg|Journal beg|Boot |Reboot|No entr).* --$|==> .* <==$|```\w*$"
)
# Syslog and containers put a time before every line of a trace.
_TRACE_LINE = re.compile(
    r'\s{1,16}(?:at \S|File "|\.\.\. \d+ (?:more|common))|Caused by: |Traceback \(most recent'
    r"|(?:[a-z]\w{0,40}\.){2,12}[\w$]{0,80}(?:Exception|Error)(?::|$)"
)
_FURTHER_TRACE_LINE = re.compile(r"\s|[\w.]{0,120}(?:Exception|Error)(?::|$)")
_SOURCE = (log_fields.HOST, log_fields.SERVICE, log_fields.PID, log_fields.STREAM)
_TRACE_GAP_S = 2
_MOST_OPEN = 200  # Containers whose last record may still be continued.


@dataclass(slots=True)
class _OpenRecord:
    number: int
    first_line: str
    fields: FlatRow
    parts: list[str]  # Of its message.
    has_time: bool  # Of its own.
    is_partial: bool = False
    is_in_trace: bool = False
    size: int = 0

    def add(self, name: str, text: str) -> None:
        self.parts.append(text if self.is_partial else f"\n{text}")
        self.size += len(text) + 1
        if self.size > limits.MAX_RECORD_CHARS:
            error = limits.record_too_large(name, self.number)
            error.hint = f"A line with no time continues the record above it. {error.hint}"
            raise error

    def is_continued_by(self, line: TimedLine, time: WrittenTime) -> bool:
        is_trace = _TRACE_LINE.match(line.text) or (
            self.is_in_trace and _FURTHER_TRACE_LINE.match(line.text)
        )
        return (
            bool(is_trace or self.is_partial)
            and all(self.fields.get(name) == line.fields.get(name) for name in _SOURCE)
            and _are_close(self.fields[TIME], time)
        )

    def row(self) -> Row:
        message = "".join(self.parts)
        # java.util.logging puts the level on the second line.
        if len(self.parts) > 1 and log_fields.LEVEL not in self.fields:
            second: FlatRow = {}
            take_head(self.parts[1].removeprefix("\n"), second)
            if log_fields.LEVEL in second:
                self.fields[log_fields.LEVEL] = second[log_fields.LEVEL]
        if message := message.strip():
            self.fields[log_fields.MESSAGE] = message
        # Known by its first line, a record stays the same when its trace or its year changes.
        return Row(self.number, self.fields, {"line": self.first_line})


def log_rows(
    name: str,
    lines: Iterable[tuple[int, str]],
    layout: LogLayout,
    first_time: WrittenTime | YearlessTime,
    first_year: int,
) -> Rows:
    """Lines that follow no record, as at the top of a cut file, make one at the nearest time."""
    years = YearCounter()

    def in_full(time: WrittenTime | YearlessTime) -> WrittenTime:
        if isinstance(time, YearlessTime):
            return time.in_year(first_year + years.years_on(time.day))
        return time

    time = in_full(first_time)
    records: dict[str | None, _OpenRecord] = {}
    for number, whole in lines:
        container, text = plain_line(whole, layout.has_containers)
        record = records.get(container)
        line = parse_line(text, layout)
        has_time = line is not None
        if line:
            time = in_full(line.time)
            if record and record.is_continued_by(line, time):
                record.add(name, line.text)
                record.is_partial, record.is_in_trace = line.is_partial, line.text[:1].isspace()
                continue
        elif NO_RECORD.match(text) or not (record or text.strip()):
            continue
        # A container that writes no times would otherwise make one record of all its lines.
        elif record and (record.has_time or not container or not text[:1].strip()):
            record.add(name, text)
            continue
        else:
            line = TimedLine(time, {log_fields.MESSAGE: text}, text)
            text = f"{first_time} {text}"  # The same frame may top many files.
        if record or len(records) >= _MOST_OPEN:
            yield records.pop(container if record else next(iter(records))).row()
        fields = line.fields
        fields[TIME] = time
        if container:
            fields[log_fields.CONTAINER], text = container, f"{container} {text}"
        message = fields.pop(log_fields.MESSAGE)
        records[container] = _OpenRecord(number, text, fields, [message], has_time, line.is_partial)
    yield from (record.row() for record in records.values())


def _are_close(one: WrittenTime, other: WrittenTime) -> bool:
    if isinstance(one, datetime) and isinstance(other, datetime) and one.tzinfo == other.tzinfo:
        return abs((one - other).total_seconds()) <= _TRACE_GAP_S
    return one == other
