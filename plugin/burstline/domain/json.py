"""Records as JSON's own types."""

import math
from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import Any

import msgspec

from burstline_indexer.core.times import iso_text


def plain(record: object, zone: tzinfo) -> Any:
    """Turn records into JSON's types, with times as ISO 8601 in `zone`."""
    return with_times(record, lambda time: iso_text(time, zone))


def with_times(record: object, convert_time: Callable[[datetime], object]) -> Any:
    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [convert(item) for item in value]
        if isinstance(value, datetime):
            return convert_time(value)
        if isinstance(value, str) and not value.isascii():  # A file's name may not be UTF-8.
            return value.encode(errors="backslashreplace").decode()
        return "inf" if value == math.inf else value  # JSON has no infinity.

    return convert(msgspec.to_builtins(record, builtin_types=(datetime,)))
