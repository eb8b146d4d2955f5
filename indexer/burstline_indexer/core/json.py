"""JSON, with msgspec. Only the readers of input files use a more lenient parser."""

import re
from typing import Any

import msgspec

from burstline_indexer.core.text import printable
from burstline_indexer.core.values import plain_value

Json = dict[str, Any]

to_json = msgspec.json.Encoder(enc_hook=plain_value).encode
from_json = msgspec.json.decode  # Raises ValueError, or RecursionError on deep nesting.


def json_text(value: object, *, indent: int = 0, ascii_only: bool = True) -> str:
    """One line, unless indented. Characters that a terminal would obey are always escaped."""

    def escaped(run: re.Match[str]) -> str:
        if not ascii_only and printable(run[0]) == run[0]:
            return run[0]
        return re.sub("(....)", r"\\u\1", run[0].encode("utf-16-be").hex())

    text = msgspec.json.format(to_json(value), indent=indent).decode()
    return re.sub("[^\x00-\x7e]+", escaped, text)
