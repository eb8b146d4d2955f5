"""What an engine holds, by the names that `index` takes."""

from enum import StrEnum
from typing import NamedTuple


class IndexKind(StrEnum):
    INDEX = "index"
    ALIAS = "alias"
    DATA_STREAM = "data-stream"


class IndexName(NamedTuple):
    name: str
    kind: IndexKind = IndexKind.INDEX
    is_hidden: bool = False  # No pattern matches it.
    is_internal: bool = False  # It is or leads to a hidden, system or result index.
    members: tuple[str, ...] = ()  # The indices and data streams behind an alias.
