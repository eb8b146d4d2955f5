"""What syslog writes around the time: RFC 3164, with the liberties taken with it, and RFC 5424."""

import re

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.logs.levels import LEVEL_WORD, level_named
from burstline_indexer.readers.rows import FlatRow

# A length may frame the message, and Cisco numbers its messages.
PRIORITY = r"(?:(?:\d{1,5} )?<(?P<priority>\d{1,3})>(?P<version>1 )? ?(?:\d{1,10}: [*.]?)?)?"
_FACILITIES = (
    *("kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron"),
    *("authpriv", "ftp", "ntp", "audit", "alert", "clock"),
    *(f"local{number}" for number in range(8)),
)
_SELECTOR = rf"<?(?P<facility>{'|'.join(_FACILITIES)})\.(?P<level>(?i:{LEVEL_WORD}))>? "
HEADER = re.compile(
    rf"(?!{LEVEL_WORD}\b)(?:(?P<host>\w[\w.:-]{{0,254}}+)(?<!:) )??(?:{_SELECTOR})?"
    rf"(?!(?i:{LEVEL_WORD}):)"
    r"(?P<tag>[^\s:\[]{1,100}+)(?:\[(?P<pid>[^\s\]]{1,40}+)\])?"
    r"(?::(?: |$)|(?(pid) (?=[<(])|(?!)))"
)
_HOST_ALONE = re.compile(r"(\w[\w.:-]{0,254}+)(?<!:) ")
_ELEMENT = r'\[(?:[^\]"]|"(?:[^"\\]|\\.)*+")*+\]'
_HEADER_5424 = re.compile(rf"(\S++) (\S++) (\S++) (\S++) (?:-(?!\S)|((?:{_ELEMENT})++))? ?\ufeff?")
_PARAMETER = re.compile(r'(?<= )([^\s="\]]{1,32})="((?:[^"\\]|\\.)*+)"')
_ESCAPE = re.compile(r'\\(["\\\]])')


def take_priority(priority: int, fields: FlatRow) -> None:
    facility, severity = divmod(priority, len(log_fields.SEVERITIES))
    fields[log_fields.LEVEL] = log_fields.SEVERITIES[severity]
    if facility < len(_FACILITIES):
        fields[log_fields.FACILITY] = _FACILITIES[facility]


def take_header(text: str, is_5424: bool, fields: FlatRow) -> str:
    """Move the host and the program into `fields`, and return the message."""
    if is_5424 and (found := _HEADER_5424.match(text)):
        own = log_fields.HOST, log_fields.SERVICE, log_fields.PID, log_fields.MESSAGE_ID
        fields.update(
            (name, it) for name, it in zip(own, found.groups(), strict=False) if it != "-"
        )
        for name, value in _PARAMETER.findall(found[5] or ""):
            if value:
                fields[f"{log_fields.STRUCTURED_DATA}.{name}"] = _ESCAPE.sub(r"\1", value)
        return text[found.end() :] or found[5] or ""
    if found := HEADER.match(text):
        fields[log_fields.SERVICE] = found["tag"]
        if found["host"]:
            fields[log_fields.HOST] = found["host"]
        if found["pid"]:
            fields[log_fields.PID] = found["pid"]
        if found["level"]:
            fields[log_fields.FACILITY] = found["facility"]
            fields[log_fields.LEVEL] = level_named(found["level"])
    elif found := _HOST_ALONE.match(text):
        fields[log_fields.HOST] = found[1]
    message = text[found.end() :] if found else text
    # rsyslog writes a line break and a tab as octal numbers.
    return message.replace("#012", "\n").replace("#011", "\t")
