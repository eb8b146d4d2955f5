"""Web servers' access logs: the common and combined formats, and the W3C's, which IIS writes."""

import re
from collections.abc import Iterable

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.logs.stamps import STAMP
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, Rows
from burstline_indexer.storage.schema import TIME

_QUOTED = r'(?:[^"\\]|\\.)*+'
# Before the time stand the client, its identity and its user; a host or proxies may precede them.
ACCESS_LINE = re.compile(
    r"(?P<first>(?:[^\s\[]\S{0,255}+ ){0,8}?)(?P<client>\S{1,255}+) (?:-|[^\s\[]{1,80}+(?= - \[))"
    rf" (?P<user>[^\[\n]{{1,120}}?) {{1,2}}\[{STAMP}\] (?P<rest>.*)"
)
_ANSWER = re.compile(
    rf'(?:[^\s"]{{1,255}}+ ){{0,3}}"(?P<request>{_QUOTED})"'
    r" (?P<status>\d{3})\b(?: (?P<bytes>\d++|-))?"
    rf'(?: "(?P<referrer>{_QUOTED})" "(?P<agent>{_QUOTED})")?'
)
_REQUEST = re.compile(r"([A-Z]{3,10}) ([^\s?]++)")
_REQUEST_IN_TEXT = re.compile(
    r'"([A-Z]{3,10}) ([^\s?"]++)[^\s"]*+ HTTP/[\d.]{1,3}"(?: ([1-5]\d\d)\b)?'
)
# HAProxy writes it after five timers, and Amazon's balancers before the target's and two sizes.
_STATUS_BEFORE_REQUEST = re.compile(
    r'\d/\+?\d{1,10} ([1-5]\d\d) | ([1-5]\d\d) (?:\d{3}|-) \d{1,20} \d{1,20} "'
)
_ADDRESS = re.compile(r"[\d.]+,?|[\da-fA-F]*+:[\da-fA-F]*+:[\da-fA-F:.]*+,?|-")

W3C_HEADER = "#Fields:"
_W3C_NAMES = {
    "s-computername": log_fields.HOST,
    "c-ip": log_fields.CLIENT,
    "cs-username": log_fields.USER,
    "cs-method": log_fields.METHOD,
    "cs-uri-stem": log_fields.PATH,
    "sc-status": log_fields.STATUS,
    "sc-bytes": log_fields.BYTES,
    "cs(referer)": log_fields.REFERRER,
    "cs(user-agent)": log_fields.AGENT,
}


def take_access(line: re.Match[str], fields: FlatRow) -> str:
    """Fill `fields` from a match of `ACCESS_LINE`. The message is all that follows the time."""
    values = {log_fields.CLIENT: line["client"], log_fields.USER: line["user"]}
    if first := line["first"].split():
        if not _ADDRESS.fullmatch(first[0]):
            values[log_fields.HOST] = re.sub(r":\d+$", "", first.pop(0))
        if first:
            fields["client.forwarded_for"] = [each.rstrip(",") for each in first]
    if answer := _ANSWER.match(line["rest"]):
        values[log_fields.STATUS], values[log_fields.BYTES] = answer.group("status", "bytes")
        values[log_fields.REFERRER], values[log_fields.AGENT] = answer.group("referrer", "agent")
        if request := _REQUEST.match(answer["request"]):
            values[log_fields.METHOD], values[log_fields.PATH] = request.groups()
    fields.update({name: value for name, value in values.items() if value and value != "-"})
    return line["rest"]


def take_request(message: str, fields: FlatRow) -> None:
    """From a request that any message quotes, as those of proxies and of Django do."""
    if found := _REQUEST_IN_TEXT.search(message):
        fields[log_fields.METHOD], fields[log_fields.PATH] = found.group(1, 2)
        if found[3]:
            fields[log_fields.STATUS] = found[3]
        elif status := _STATUS_BEFORE_REQUEST.search(message, 0, found.start() + 1):
            fields[log_fields.STATUS] = status[1] or status[2]


def w3c_rows(lines: Iterable[tuple[int, str]]) -> Rows:
    """A `#Fields:` line names the columns of the lines below it. Times are in UTC."""
    columns: list[str] = []
    for number, whole in lines:
        line = whole.strip()
        if line.startswith(W3C_HEADER):
            columns = [_W3C_NAMES.get(name.lower(), name) for name in line.split()[1:]]
        if not line or line[0] == "#":
            continue
        cells = line.split("\t") if "\t" in line else re.findall(r'"[^"]*"|\S+', line)
        if len(cells) != len(columns):
            yield Rejected(number, f"it has {len(cells)} values for {len(columns)} fields", line)
            continue
        fields = {name: cell for name, cell in zip(columns, cells, strict=True) if cell != "-"}
        time = f"{fields.pop('date', '')} {fields.pop('time', '')}Z"
        own = {
            TIME: time,
            log_fields.MESSAGE: " ".join(fields.values()),
            log_fields.FORMAT: "access",
        }
        yield Row(number, fields | own, {"line": line})
