"""Every key of the watch file, and how its value is checked.

No message repeats a value that could be a secret.
"""

import difflib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from burstline.domain.options import (
    Baseline,
    Copies,
    Fetch,
    Filters,
    Match,
    Method,
    ModelOptions,
    Relevance,
    Syntax,
    parse_filters,
)
from burstline.domain.times import parse_duration, parse_timeout, parse_when, zone_named
from burstline.store import check_prefix
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.paths import expanded

Reader = Callable[[Any], Any]

_LONGEST_DURATION = timedelta(days=500 * 365)
_FIELD_NAMES = {"from": "start", "filter": "filters", "text-field": "text_fields"}
_SECRET_HINTS = {
    "password": "Secrets stay out of this file: set password-file or BURSTLINE_PASSWORD.",
    "api-key": "Secrets stay out of this file: set api-key-file or BURSTLINE_API_KEY.",
}


@contextmanager
def naming(key: str) -> Iterator[None]:
    """Put the key before any complaint about its value."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{key}: {error}", hint=error.hint) from None


def quoted(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)


def read_table(
    table: Any, readers: Mapping[str, Reader], place: str, folder: Path
) -> dict[str, Any]:
    """The table's values under their records' field names. Paths start from `folder`."""
    if not isinstance(table, dict):
        name = place.rstrip(".")
        raise UsageError(f"{name}: It must be a table.", hint=f"Put its keys under [{name}].")
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.replace("_", "-")
        name = _FIELD_NAMES.get(key, key.replace("-", "_"))
        with naming(place + quoted(written)):
            if key not in readers:
                raise UsageError("There is no such key here.", hint=_hint_for(key, readers))
            if name in values:
                raise UsageError("It is given twice.", hint=f"Keep one {key}.")
            read = readers[key](value)
            values[name] = folder / read if isinstance(read, Path) else read
    return values


def _hint_for(key: str, readers: Mapping[str, Reader]) -> str:
    if key in _SECRET_HINTS:
        return _SECRET_HINTS[key]
    if key in TOP_KEYS:
        return "Move it to the top of the file, above every [table]."
    if key in TOPIC_KEYS:
        return "Move it under [defaults] or [topics.NAME]."
    known = [*readers, "defaults", "topics"] if readers is TOP_KEYS else list(readers)
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"The keys are {', '.join(known)}."


def _must(holds: object, wanted: str, example: str) -> None:
    if not holds:
        raise UsageError(f"It must be {wanted}.", hint=f"Write it like {example}.")


def _text(value: Any) -> str:
    _must(isinstance(value, str), "text", '"this", in quotes')
    return str(value)


def _name(value: Any) -> str:
    _must(_text(value).strip() and "\0" not in value, "a name", '"this"')
    return str(value).strip()


def _texts(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    _must(all(isinstance(item, str) for item in items), "text or a list of texts", '["a", "b"]')
    return tuple(items)


def _flag(value: Any) -> bool:
    _must(isinstance(value, bool), "true or false", "true, with no quotes")
    return bool(value)


def _path(value: Any) -> Path:
    _must("://" not in _name(value), "the path of a file or folder, and not a URL", '"secrets/a"')
    return expanded(_name(value))


def _choice(choices: type[StrEnum]) -> Reader:
    def read(value: Any) -> StrEnum:
        _must(value in list(choices), f"one of {', '.join(choices)}", f'"{next(iter(choices))}"')
        return choices(value)

    return read


def _number(value: Any) -> float:
    _must(type(value) in (int, float) or value == "inf", "a number", "0.05, with no quotes")
    return float(str(value))


def _parameter(name: str) -> Reader:
    def read(value: Any) -> float:
        alone: dict[str, Any] = {name: _number(value)}
        ModelOptions(**alone)
        return _number(value)

    return read


def _level(value: Any) -> float:
    _must(0 < _number(value) <= 1, "above 0 and at most 1", "0.005")
    return _number(value)


def _wait(value: Any) -> timedelta:
    _must(isinstance(value, str), "a length of time with its unit", '"30s", "5m", "12h" or "7d"')
    duration = parse_duration(value)
    _must(duration <= _LONGEST_DURATION, "at most 500 years", '"30d"')
    return duration


def _duration(value: Any) -> timedelta:
    _must(_wait(value), "longer than zero", '"5m"')
    return _wait(value)


def _when(value: Any) -> str:
    text = value.isoformat() if isinstance(value, date) else _text(value)
    parse_when(text, UTC, datetime.now(UTC))
    return text


def _zone(value: Any) -> str:
    return zone_named(_text(value)).key


def _filters(value: Any) -> Filters:
    return parse_filters(list(_texts(value)))


def _prefix(value: Any) -> str:
    check_prefix(_text(value))
    return str(value)


def _web_address(value: Any) -> str:
    is_address = re.fullmatch(r"https?://(\[[0-9a-fA-F:]+\]|[^\s/\[\]])[^\s\[\]]*", _name(value))
    _must(is_address, "an http or https address", '"https://example.com:5601"')
    return _name(value)


TOP_KEYS: dict[str, Reader] = {
    "url": _web_address,
    "cloud-id": _name,
    "data-dir": _path,
    "user": _name,
    "password-file": _path,
    "api-key-file": _path,
    "ca-certs": _path,
    "ca-fingerprint": _name,
    "aws-region": _name,
    "timeout": lambda value: parse_timeout(str(value)),
    "prefix": _prefix,
    "kibana-url": _web_address,
    "keep-runs": _duration,
}
TOPIC_KEYS: dict[str, Reader] = {
    "query": _text,
    "index": _name,
    "match": _choice(Match),
    "syntax": _choice(Syntax),
    "filter": _filters,
    "from": _when,
    "timezone": _zone,
    "time-field": _name,
    "text-field": _texts,
    "method": _choice(Method),
    "relevance": _choice(Relevance),
    "baseline": _choice(Baseline),
    **{name: _parameter(name) for name in ("beta", "gamma", "delta", "alpha")},
    "copies": _choice(Copies),
    "paper": _flag,
    "fetch": _choice(Fetch),
    "window": _duration,
    "interval": _duration,
    "delay": _wait,
    "alert": _texts,
    "alert-file": _path,
    "alert-alpha": _level,
    "alert-within": _duration,
}
