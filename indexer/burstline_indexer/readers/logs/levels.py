"""The level, and the thread and logger beside it, that stand before a line's message."""

import re

from burstline_indexer.readers import log_fields
from burstline_indexer.readers.rows import FlatRow

_SHORT_FORMS = {
    "TRACE": "T TRC TRCE", "VERBOSE": "V VRB", "DEBUG": "D DBG DBUG DEBU", "INFO": "I INF",
    "WARN": "W WRN", "ERROR": "E ERR ERRO EROR", "FATAL": "F FTL FATA", "CRITICAL": "CRIT",
    "EMERGENCY": "EMERG",
}  # fmt: skip
_FULL_FORMS = {short: full for full, shorts in _SHORT_FORMS.items() for short in shorts.split()}
_OTHERS = "SEVERE PANIC LOG NOTE CONFIG FINE FINER FINEST SUCCESS INFORMATION"
_LEVELS = {*log_fields.SEVERITIES, *_SHORT_FORMS, *_FULL_FORMS, *_OTHERS.split()}
LEVEL_WORD = f"(?:{'|'.join(sorted(level for level in _LEVELS if len(level) > 1))})"

_GAP = r"[ \t|:,;-]"
_BRACKETED = r"\[(?:[^\[\]\n]|\[[^\[\]\n]{0,40}\]){0,120}+\]"
_DOTTED = r"[A-Za-z_][\w$-]{0,60}+(?:[.:/][\w$<>\[\]/-]{1,60}+){1,12}+"
_NAME_BEFORE_DASH = r"[\w.-]{1,60}(?= {1,30}[|-] )"
_BEFORE_LEVEL = rf"{_BRACKETED}|\#?\d{{1,10}}(?:\#\d{{1,10}})?\b|{_DOTTED}|{_NAME_BEFORE_DASH}"
_LEVEL = (
    rf"[\[<(] ?(?:\w{{0,20}}:)?(?P<marked>(?i:{LEVEL_WORD})|[VDIWEF])\d? {{0,8}}[\]>)]"
    rf"|(?:(?P<channel>[\w-]{{1,30}})\.)?(?P<capitals>{LEVEL_WORD})(?=[\s|:,;/\[]|$)"
    rf"|(?P<any_case>(?i:{LEVEL_WORD}))(?=[:\t|]| [ |\[-])"
    r"|(?<=\d )(?P<letter>[VDIWEF])(?= {1,4}[\w.-]{1,60} {0,20}:)"
)
_HEAD = re.compile(
    rf"(?P<before>(?:(?:{_BEFORE_LEVEL}){_GAP}{{0,40}}+){{0,4}}?)(?:{_LEVEL})"
    r"[:/]?(?:[ \t]{0,40}+(?:\||-- :|-{1,2}(?= )|[,;]):?| {1,9}:)?[ \t]*+"
)
_PIECE = re.compile(_BEFORE_LEVEL)
# What follows the level is taken out of the message only up to a name that is plainly a logger's.
_LOGGER = re.compile(
    rf"(?P<before>(?:\d{{1,10}} --- )?(?:{_BRACKETED} {{1,4}}){{0,3}})"
    rf"(?P<logger>{_DOTTED})(?P<end> {{1,40}}[:|-] |: |\t)"
)
_LEVEL_AMONG_WORDS = re.compile(
    rf"(?:PHP )?((?i:error|warn|warning|notice|info|debug|fatal)):? "
    rf"|(?:\S{{1,80}}+ {{1,30}}+){{1,3}}?\[?({LEVEL_WORD})[\]:\s]"
)
_NGINX_WORKER = re.compile(r"(\d{1,10})#\d{1,10}: (?:\*\d{1,20} )?")
_KLOG_SOURCE = re.compile(r"(\d{1,10}) ([\w.-]{1,80}):\d{1,10}\] ")


def level_named(word: str) -> str:
    """In capitals and in full, so that one filter serves all logs."""
    word = word.upper()
    return _FULL_FORMS.get(word, word)


def take_head(text: str, fields: FlatRow) -> str:
    """Move the level and its neighbours into `fields`, and return the message that is left."""
    head = _HEAD.match(text)
    if head is None:
        if source := _KLOG_SOURCE.match(text):
            fields[log_fields.PID], fields[log_fields.LOGGER] = source.groups()
            return text[source.end() :]
        if word := _LEVEL_AMONG_WORDS.match(text):
            fields.setdefault(log_fields.LEVEL, level_named(word[1] or word[2]))
        return text
    level = head["capitals"] or head["marked"] or head["any_case"] or head["letter"]
    fields[log_fields.LEVEL] = level_named(level)
    if head["before"]:
        _take_pieces(head["before"], fields)
    if head["channel"]:
        _add(fields, log_fields.LOGGER, head["channel"])
    at = head.end()
    if (logger := _LOGGER.match(text, at)) and _is_logger(logger["logger"], logger["end"]):
        _take_pieces(logger["before"], fields)
        _add(fields, log_fields.LOGGER, re.sub(r":\d+$", "", logger["logger"]))
        at = logger.end()
    elif worker := _NGINX_WORKER.match(text, at):
        fields[log_fields.PID], at = worker[1], worker.end()
    return text[at:]


def _is_logger(name: str, end: str) -> bool:
    """Before a bare colon, `db.example.com` and `java.io.IOException` belong to the message."""
    last = name.rpartition(".")[2]
    return end != ": " or (last[:1].isupper() and not last.endswith(("Error", "Exception")))


def _take_pieces(text: str, fields: FlatRow) -> None:
    for piece in _PIECE.findall(text):
        value = (piece[1:-1] if piece[0] == "[" else piece).strip(" #")
        if value.partition("#")[0].isdecimal():
            _add(fields, log_fields.PID, value)
        elif value:
            _add(fields, log_fields.THREAD if piece[0] == "[" else log_fields.LOGGER, value)


def _add(fields: FlatRow, name: str, value: str) -> None:
    held = fields.setdefault(name, value)
    if held != value:
        fields[name] = [*held, value] if isinstance(held, list) else [held, value]
