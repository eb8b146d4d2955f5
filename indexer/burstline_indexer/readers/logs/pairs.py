"""Lines of keys and values: logfmt, or a JSON object among plain lines."""

import re

import msgspec

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.logs.levels import level_named
from burstline_indexer.readers.rows import FlatRow, Row, row_of, text_of

_KEY = r"[A-Za-z_@][\w.@/-]{0,80}+"
_PAIR = re.compile(rf'(?<!\S)({_KEY})=(?:"((?:[^"\\]|\\.)*+)"|(\S*+))')
_PAIR_FIRST = re.compile(rf"{_KEY}=")
_ESCAPE = re.compile(r'\\(["\\nt])')
_UNESCAPED = {'"': '"', "\\": "\\", "n": "\n", "t": "\t"}
_TIME_KEYS = ("time", "ts", "timestamp", "@timestamp", "t", "datetime", "date")
_TEXT_KEYS = ("msg", "message", "event")
_TROUBLE_KEYS = ("err", "error", "exception", "stack", "stacktrace")
_NAMES = {
    **dict.fromkeys(("level", "lvl", "severity", "loglevel", "levelname"), log_fields.LEVEL),
    **dict.fromkeys(("host", "hostname"), log_fields.HOST),
    **dict.fromkeys(("service", "app"), log_fields.SERVICE),
    **dict.fromkeys(("status", "status_code"), log_fields.STATUS),
    "logger": log_fields.LOGGER,
}


def pairs_in(text: str) -> FlatRow | None:
    """None unless the text is mostly pairs. Any other words are added to its message."""
    if text[:1] == "{":
        try:
            row = row_of(0, msgspec.json.decode(text))
        except (msgspec.DecodeError, RecursionError):
            return None
        return row.fields if isinstance(row, Row) else None
    if not _PAIR_FIRST.match(text):
        return None
    pairs: FlatRow = {}
    between = _PAIR.split(text)  # Other text, a key, a quoted value, a bare value, and so on.
    for key, quoted, bare in zip(between[1::4], between[2::4], between[3::4], strict=True):
        if quoted and "\\" in quoted:
            quoted = _ESCAPE.sub(lambda found: _UNESCAPED[found[1]], quoted)
        if value := quoted or bare:
            pairs[f"{key}_" if key in pairs else key] = value
    if words := "".join(between[::4]).split():
        key = next((key for key in _TEXT_KEYS if key in pairs), None)
        if key:
            pairs[key] = " ".join([pairs[key], *words])
    return pairs


def take_time(pairs: FlatRow) -> str | None:
    """Remove the time from the pairs. A duration may be called `time` too."""
    if "date" in pairs and "time" in pairs and len(str(pairs["date"])) == len("2024-03-01"):
        return f"{pairs.pop('date')} {pairs.pop('time')}"
    for key in _TIME_KEYS:
        text = str(pairs.get(key, ""))
        if re.search(r"^1\d{9}|\d:\d\d", text) and len(text) >= len("1709251200"):
            del pairs[key]
            return text
    return None


def take_pairs(pairs: FlatRow, whole: str, fields: FlatRow) -> str:
    """Move the pairs into `fields`, and return the message with any error, or else `whole`."""
    key = next((key for key in _TEXT_KEYS if key in pairs), None)
    message = whole
    if key:
        troubles = [pairs[each] for each in _TROUBLE_KEYS if each in pairs]
        message = ": ".join(map(text_of, [pairs.pop(key), *troubles]))
    for key, value in pairs.items():
        name = _NAMES.get(key, key)
        if name == log_fields.LEVEL:
            fields[name] = level_named(str(value))
        elif name == log_fields.STATUS and not re.fullmatch(r"[1-5]\d\d", str(value)):
            fields[key] = value
        else:
            fields[f"{key}_" if name in fields or name == log_fields.MESSAGE else name] = value
    return message
