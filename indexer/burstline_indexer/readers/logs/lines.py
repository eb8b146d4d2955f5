"""One line of a log to its time and fields."""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.logs import syslog
from burstline_indexer.readers.logs.access import ACCESS_LINE, take_access, take_request
from burstline_indexer.readers.logs.levels import LEVEL_WORD, level_named, take_head
from burstline_indexer.readers.logs.pairs import pairs_in, take_pairs, take_time
from burstline_indexer.readers.logs.stamps import (
    NUMBER_STAMP,
    STAMP,
    WrittenTime,
    YearlessTime,
    time_in,
)
from burstline_indexer.readers.rows import FlatRow

# Colours, also as rsyslog escapes them, and the zero bytes that a truncated log starts with.
_NOT_TEXT = re.compile(r"(?:\x1b|#033)\[[\d;]{0,40}[A-Za-z]|\x00+")
# As `docker compose logs` and `kubectl logs --prefix` start each line.
CONTAINER = re.compile(
    rf"(?!{LEVEL_WORD} )([A-Za-z][\w.-]{{0,80}}+) {{1,80}}+\|(?: |$)|\[pod/([^\s\]]{{1,300}}+)\] "
)
_CRI = re.compile(r"(stdout|stderr) ([FP])(?: |$)")
_LEVEL_OR_TAG = (
    rf"(?:(?:\[[^\[\]]{{1,60}}+\]|(?i:{LEVEL_WORD})\b|\d{{1,10}}:[A-Z]\b)[ \t:|-]{{0,12}}+){{0,3}}?"
)
_LABEL = r"(?:-|[A-Z]{3,12}|(?:node=\S{1,255} )?type=\w{1,40}) "
# Or a file's name and a colon, as grep writes it.
_ANY_WORDS = r'[^\s,;"{:]{1,120}+:|(?:[^\s,;"{]{1,120}+[ \t]{1,12}+(?:[|-] )?){0,4}?'
_CLOSING = r"(?P<closed>[\])>]|:\d{1,12}\))?(?::(?!\d)| -(?= )| ?\||[,;])?[ \t]?"


def _start(before: str, stamp: str) -> str:
    # Ruby's logger and Kubernetes start with the level's first letter.
    letter = r"(?:(?P<letter>[DIWEF])(?:, |(?=\d{4})))?"
    opening = r"(?:msg=audit)?(?P<opened>[\[(<])?"
    return rf"{syslog.PRIORITY}{letter}(?P<before>{before}){opening}{stamp}{_CLOSING}"


# From the strictest. A later one would find times inside messages and stack traces too.
_STARTS = (
    _start(_LEVEL_OR_TAG, STAMP),
    _start(rf"{_LEVEL_OR_TAG}|{_LABEL}", f"(?:{STAMP}|{NUMBER_STAMP})"),
    _start(_ANY_WORDS, STAMP),
)
STRICTNESSES = range(len(_STARTS))


@functools.cache
def start_of_line(strictness: int) -> re.Pattern[str]:
    return re.compile(_STARTS[strictness])


@dataclass(frozen=True)
class LogLayout:
    """What one line cannot tell, and the first lines of its file can."""

    strictness: int = 0
    has_containers: bool = False
    is_syslog: bool = False
    year_first: bool = False  # In a date like 24/03/01.


class TimedLine(NamedTuple):
    time: WrittenTime | YearlessTime
    fields: FlatRow
    text: str  # All that the program itself wrote after the time, with any indentation.
    is_partial: bool = False  # A container's runtime has put the rest on the next line.


def plain_line(line: str, has_containers: bool = False) -> tuple[str | None, str]:
    """A line's container, and its text with no colours."""
    if "\x1b" in line or "#033" in line or "\x00" in line:
        line = _NOT_TEXT.sub("", line)
    line = line.rstrip("\r\n").replace("\xa0", " ")  # As when pasted from a web page.
    if has_containers and (found := CONTAINER.match(line)):
        return found[1] or found[2], line[found.end() :]
    return None, line


def parse_line(line: str, layout: LogLayout) -> TimedLine | None:
    """None for a line that has no time of its own."""
    if not line or line[0] in " \t":
        return None
    if found := start_of_line(0).match(line):
        return _stamped(found, layout)
    fields: FlatRow = {}
    if "] " in line and (found := ACCESS_LINE.match(line)) and (time := time_in(found)):
        fields[log_fields.FORMAT] = "access"
        fields[log_fields.MESSAGE] = take_access(found, fields)
        return TimedLine(time, fields, line)
    if (pairs := pairs_in(line)) and (written := take_time(pairs)):
        fields[log_fields.FORMAT] = "json" if line[0] == "{" else "logfmt"
        fields[log_fields.MESSAGE] = take_pairs(pairs, line, fields)
        found = start_of_line(0).fullmatch(written)
        return TimedLine((found and time_in(found)) or written, fields, line)
    if layout.strictness and (found := start_of_line(layout.strictness).match(line)):
        return _stamped(found, layout)
    return None


def _stamped(found: re.Match[str], layout: LogLayout) -> TimedLine | None:
    if (time := time_in(found, layout.year_first)) is None:
        return None
    fields: FlatRow = {}
    text, is_partial = found.string[found.end() :], False
    priority, letter, before = found.group("priority", "letter", "before")
    if found["opened"] == "[" and not found["closed"]:  # As in [2024-03-01 10:00:00 INFO].
        text = text.replace("]", "", 1)
    if letter:
        fields[log_fields.LEVEL] = level_named(letter)
    if priority:
        syslog.take_priority(int(priority), fields)
    if priority or layout.is_syslog:
        fields[log_fields.FORMAT] = "syslog"
        text = syslog.take_header(text, bool(found["version"]), fields)
    elif text.startswith("std") and (runtime := _CRI.match(text)):
        fields[log_fields.STREAM], is_partial = runtime[1], runtime[2] == "P"
        text = text[runtime.end() :]
    fields[log_fields.MESSAGE] = _message(before + text.lstrip(), fields)
    return TimedLine(time, fields, text, is_partial)


def _message(text: str, fields: FlatRow) -> str:
    """Syslog and containers wrap lines that have a time, a level or pairs of their own."""
    is_wrapped = log_fields.FORMAT in fields or log_fields.STREAM in fields
    if (is_wrapped or text[4:5] in ("-", "/")) and (inner := start_of_line(0).match(text)):
        if inner["letter"]:
            fields[log_fields.LEVEL] = level_named(inner["letter"])
        if len(inner["clock"]) >= len("10:00:00") and time_in(inner):
            text = inner["before"] + text[inner.end() :].lstrip()
    if "] " in text and (access := ACCESS_LINE.match(text)) and access["rest"].startswith('"'):
        return take_access(access, fields)
    text = take_head(text, fields)
    if ("=" in text or text[:1] == "{") and (pairs := pairs_in(text)):
        take_time(pairs)
        text = take_pairs(pairs, text, fields)
    if " HTTP/" in text:
        take_request(text, fields)
    return text
