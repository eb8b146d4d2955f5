"""Reads a table of the watch file as declared options. No message repeats a possible secret."""

import difflib
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from burstline.backends.location import Location
from burstline.domain.options import ExplainOptions, ModelOptions, Search
from burstline.watch.settings import AlertOptions, Config, Topic
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.addresses import split_url
from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.json import json_text
from burstline_indexer.core.options import Option, declared, must_be, naming, respelt

_SECRET_HINTS = {
    "password": "Secrets stay out of this file: set password-file or BURSTLINE_PASSWORD.",
    "api-key": "Secrets stay out of this file: set api-key-file or BURSTLINE_API_KEY.",
}


def _keys(*records: type) -> dict[str, Option]:
    return {each.key: each for record in records for each in declared(record)}


TOP_KEYS = _keys(ClusterAccess, Location, Config)
TOPIC_KEYS = _keys(Search, ModelOptions, ExplainOptions, Topic, AlertOptions)
del TOPIC_KEYS["to"]  # A watch runs up to the present.


def as_keys(message: str) -> str:
    """With options named as the watch file does."""
    names = {each.field: key for key, each in (TOP_KEYS | TOPIC_KEYS).items()}
    return respelt(message, names, '{} = "{}"')


def quoted(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json_text(key, ascii_only=False)


def read_table(table: Any, keys: Mapping[str, Option], place: str, folder: Path) -> dict[str, Any]:
    """The table's values by field. Paths start from `folder`."""
    if not isinstance(table, dict):
        name = place.rstrip(".")
        raise UsageError(f"{name}: It must be a table.", hint=f"Put its keys under [{name}].")
    values: dict[str, Any] = {}
    for written, given in table.items():
        key = written.replace("_", "-")
        with naming(place + quoted(written)):
            if key not in keys:
                raise UsageError("There is no such key here.", hint=_hint_for(key, keys))
            if keys[key].field in values:
                raise UsageError("It is given twice.", hint=f"Keep one {key}.")
            value = keys[key].read(_tidied(key, given))
            values[keys[key].field] = folder / value if isinstance(value, Path) else value
    return values


def _tidied(key: str, given: Any) -> Any:
    if isinstance(given, date):
        return given.isoformat()
    if isinstance(given, dict):
        raise must_be("text or a list, and not a table", '["a", "b"]')
    if not isinstance(given, str) or key in ("query", "alert"):
        return given
    if not given.strip() or "\0" in given:
        raise must_be("a name", '"this"')
    if key.endswith("url"):
        split_url(given, "The", 'Write it like "https://example.com:5601".')
    return given.strip()


def _hint_for(key: str, keys: Mapping[str, Option]) -> str:
    if key in _SECRET_HINTS:
        return _SECRET_HINTS[key]
    if key in TOP_KEYS:
        return "Move it to the top of the file, above every [table]."
    if key in TOPIC_KEYS:
        return "Move it under [defaults] or [topics.NAME]."
    known = [*keys, "defaults", "topics"] if keys is TOP_KEYS else list(keys)
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"The keys are {', '.join(known)}."
