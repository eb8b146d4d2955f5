"""Tells a plain log from a table by its first lines, and learns their layout."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.delimited import SEPARATORS, has_even_rows, is_delimited
from burstline_indexer.readers.grid import is_date_cell
from burstline_indexer.readers.logs import syslog
from burstline_indexer.readers.logs.access import W3C_HEADER, w3c_rows
from burstline_indexer.readers.logs.lines import (
    CONTAINER,
    STRICTNESSES,
    LogLayout,
    TimedLine,
    parse_line,
    plain_line,
    start_of_line,
)
from burstline_indexer.readers.logs.records import NO_RECORD, log_rows
from burstline_indexer.readers.logs.stamps import LEAP_YEAR, YearlessTime, time_in
from burstline_indexer.readers.logs.years import YearlessTable, year_span
from burstline_indexer.readers.rows import Advance, InputTable, KnownColumns, Row, Rows
from burstline_indexer.readers.text import TextFile
from burstline_indexer.storage.schema import TIME

_COLUMNS = KnownColumns(
    TIME,
    None,
    log_fields.MESSAGE,
    (
        "no date at the start of its first lines",
        "A log needs a date and a time on each record. If this is a table, give `separator`.",
    ),
)
_CLOCK_ALONE = re.compile(r"\[?\d\d:\d\d:\d\d[.,\d]{0,10}\]? ")
_LINES_JUDGED = 200
_ENOUGH_RECORDS = 10  # More than a README quotes, however long the traces between them.
_KINDS = {"access": "access log", "syslog": "syslog", "logfmt": "logfmt"}
_SPARK_LINE = re.compile(r"\d\d/[01]\d/[0-3]\d \d\d:\d\d:\d\d [A-Z]{4,5} [\w.$]+: ")
_SEPARATOR = re.compile(f"[{''.join(SEPARATORS)}]")


def log_table(text: TextFile, date_format: str | None) -> InputTable | None:
    """None if the text is not a plain log."""
    name, lines = text.file.name, text.opening()
    opening = [plain_line(line)[1] for line in lines[:_LINES_JUDGED]]
    if any(line.startswith(f"{W3C_HEADER} date time ") for line in opening[:10]):
        form = f"W3C access log, {text.encoding}"
        return InputTable(name, form, lambda advance: w3c_rows(text.lines(advance)), known=_COLUMNS)
    has_containers = 2 * sum(bool(CONTAINER.match(line)) for line in opening) > len(opening)
    texts = (plain_line(line, has_containers)[1] for line in lines)
    unindented = (line for line in texts if line[:1].strip() and not NO_RECORD.match(line))
    starts = list(islice(unindented, _LINES_JUDGED))
    if not has_containers and 2 * sum(line[0] == "{" for line in starts) > len(starts):
        return None
    layout = _layout_of(starts, has_containers, date_format)
    timed = {line: parsed for line in starts if (parsed := parse_line(line, layout))}
    if not has_containers and all(line[0] == "{" for line in timed):
        return None
    count = sum(line in timed for line in starts)
    is_likely = count >= _enough(starts) or text.file.is_log
    if not timed or not (is_likely or starts[0] in timed) or _is_table(text, timed, layout):
        return None
    notes = []
    if layout.year_first:
        notes.append("its dates are taken as year/month/day; `date_format` sets another order")
    if starts[0] not in timed:
        notes.append("the lines above its first time are one record at that time")
    if count < len(starts):
        notes.append("a line with no time continues the record above it")
    return _table(text, layout, list(timed.values()), notes)


def _enough(starts: Sequence[str]) -> float:
    return min(_ENOUGH_RECORDS, len(starts) / 2)


def undated_log_table(text: TextFile) -> InputTable | None:
    """A log with no dates is refused as a log, and not as a table with odd columns."""
    starts = text.opening()[:_LINES_JUDGED]
    has_clocks = 2 * sum(bool(_CLOCK_ALONE.match(line)) for line in starts) > len(starts)
    if not starts or not (has_clocks or text.file.is_log):
        return None
    name, opening = text.file.name, text.whole_opening()
    if is_delimited(name, opening, lambda line: False):
        return None

    def read(advance: Advance) -> Rows:
        return (Row(number, {log_fields.MESSAGE: line}) for number, line in text.lines(advance))

    return InputTable(name, f"log, {text.encoding}", read, known=_COLUMNS)


def _layout_of(lines: Sequence[str], has_containers: bool, date_format: str | None) -> LogLayout:
    strictness = most = 0
    for each in STRICTNESSES:
        count = sum(parse_line(line, LogLayout(each)) is not None for line in lines)
        if count > 2 * most and (not each or count >= _enough(lines)):
            strictness, most = each, count
        if 2 * most >= len(lines):
            break
    stamps = [found for line in lines if (found := start_of_line(0).match(line))]
    headers = [
        (it, header) for it in stamps if (header := syslog.HEADER.match(it.string, it.end()))
    ]
    # "job failed: no space" has the form of a host and a program too.
    is_syslog = 2 * len(headers) > len(stamps) and any(
        stamp["yearless"] or header["pid"] or re.search(r"T.*[+-]\d\d:?\d\d$", stamp["stamp"])
        for stamp, header in headers
    )
    is_spark = 2 * sum(bool(_SPARK_LINE.match(it.string)) for it in stamps) > len(stamps)
    return LogLayout(strictness, has_containers, is_syslog, is_spark and not date_format)


def _is_table(text: TextFile, timed: dict[str, TimedLine], layout: LogLayout) -> bool:
    """A table has a header, or a time that fills a cell. A log may have commas anywhere."""
    opening = text.whole_opening()

    def is_log_line(line: str) -> bool:
        return plain_line(line, layout.has_containers)[1] in timed

    if is_delimited(text.file.name, opening, is_log_line):
        return True
    if layout.has_containers:  # Their bar looks like a separator, and so may a table's first.
        bars = {line.count("|") for _, line in opening if line.strip()}
        if len(bars) == 1 and min(bars) > 1:
            return True
    marks = Counter(_separator_after_time(line, layout) for line in timed)
    separator, count = marks.most_common(1)[0]
    if separator is None and 2 * count >= len(timed):
        return False
    has_levels = 2 * sum(log_fields.LEVEL in line.fields for line in timed.values()) > len(timed)
    if separator is None or not has_levels:
        return True
    # Some loggers part their fields by tabs or bars, but pad the bars or vary the fields' number.
    if separator == "|" and all(" | " in line for line in timed):
        return False
    return has_even_rows(text.file.name, opening, separator)


def _separator_after_time(line: str, layout: LogLayout) -> str | None:
    """The separator that ends the line's time, if that time could be a whole cell."""
    found = start_of_line(layout.strictness).match(line)
    if found is None:
        return None
    start, end = found.span("stamp" if found["stamp"] else "digits")
    before = line[:start].rstrip(" ")
    if (before and before[-1] not in SEPARATORS) or not (mark := _SEPARATOR.search(line, end)):
        return before[-1] if before[-1:] == "\t" and end == len(line) else None
    is_cell = not line[end : mark.start()].strip() or is_date_cell(line[start : mark.start()])
    return mark[0] if is_cell else None


def _table(
    text: TextFile, layout: LogLayout, lines: list[TimedLine], notes: list[str]
) -> InputTable:
    name = text.file.name
    [(kind, _)] = Counter(line.fields.get(log_fields.FORMAT, "") for line in lines).most_common(1)

    def read(first_year: int, advance: Advance) -> Rows:
        return log_rows(name, text.lines(advance), layout, lines[0].time, first_year)

    form = "; ".join([f"{_KINDS.get(kind, 'log')}, {text.encoding}", *notes])
    days = [line.time.day for line in lines if isinstance(line.time, YearlessTime)]
    if not days:
        year = year_span(text.file, ["01-01"]).first_year  # For a stray line further down.
        return InputTable(name, form, partial(read, year), known=_COLUMNS)
    span = year_span(text.file, _yearless_days(text, layout, days[0]))
    return YearlessTable(name, form, partial(read, LEAP_YEAR), span, read, known=_COLUMNS)


def _yearless_days(text: TextFile, layout: LogLayout, first: str) -> Iterator[str]:
    """The day of each line that has no year, from a pass over the whole file."""
    yield first
    start, last = start_of_line(layout.strictness), None
    for _, line in text.lines():
        found = start.match(plain_line(line, layout.has_containers)[1])
        if found and found["yearless"] not in (None, last):
            last = found["yearless"]
            if isinstance(time := time_in(found), YearlessTime):
                yield time.day
