"""The names under which a row's other columns are stored."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, time
from typing import Any

from burstline_indexer.readers.rows import FlatRow
from burstline_indexer.storage.schema import MAX_COLUMNS, OWN_FIELDS, UNINDEXED

_MAX_DOTS = 15  # A server's mapping is at most 20 levels deep.
_MAX_NAME_CHARS = 200


class KeptColumns:
    """Keeps each column's own name, unless a server could not map it. All engines do the same.

    A server reads dots as nesting, so `user` and `user.name` cannot both hold values, and it
    reserves names that start with an underscore.
    """

    def __init__(self, existing: Iterable[str] = ()) -> None:
        self.names: set[str] = set()
        self.renamed: dict[str, str] = {}
        self.overflowed = False
        self._parents: set[str] = set()
        self._stored_as: dict[str, str] = {}
        self._owners: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        for name in existing:
            self._register(name)

    def add_to(self, source: dict[str, Any], fields: FlatRow) -> None:
        for column, held in fields.items():
            value = held
            if isinstance(held, list):
                value = [it if type(it) is str and it.isascii() else _plain(it) for it in held]
            elif not (type(held) is str and held.isascii()):  # Most cells are, and need no call.
                value = _plain(held)
            name = self._stored_as.get(column) or self._assign_name(column, fields)
            if name is None or name in source:
                self.overflowed = True
                source.setdefault(UNINDEXED, []).append({"name": column, "value": value})
            else:
                source[name] = value

    def _assign_name(self, column: str, fields: FlatRow) -> str | None:
        name = self._mappable(column)
        # One filter should reach "Source" in this file and "source" in the last.
        known = name if name in self.names else self._spellings.get(name.casefold(), name)
        if known == column or known not in fields:
            name = known
        # Two columns must not get the same name, as `user.name` and `user_name` would.
        while self._is_taken(name, column):
            name += "_"
        if name not in self.names and len(self.names) >= MAX_COLUMNS:
            return None
        self._register(name)
        self._stored_as[column] = name
        self._owners[name] = column.casefold()
        if name != column:
            self.renamed[column] = name
        return name

    def _is_taken(self, name: str, column: str) -> bool:
        owner = self._owners.get(name, column.casefold())
        return name in self._parents or name in OWN_FIELDS or owner != column.casefold()

    def _mappable(self, column: str) -> str:
        name = re.sub("[\x00-\x1f]+", " ", unicodedata.normalize("NFC", column))[:_MAX_NAME_CHARS]
        parts = [part for part in name.split(".") if part.strip()] or ["column"]
        name = parts[0].lstrip("_") + "_" if parts[0].startswith("_") else parts[0]
        if name == "_":
            name = "column_"
        for part in parts[1:]:
            is_value = name in self.names or name in OWN_FIELDS
            name += ("_" if is_value or name.count(".") >= _MAX_DOTS else ".") + part
        return name.strip()

    def _register(self, name: str) -> None:
        self.names.add(name)
        self._spellings.setdefault(name.casefold(), name)
        self._parents.update(name[: dot.start()] for dot in re.finditer(r"\.", name))


def _plain(value: object) -> object:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return value.isoformat() if isinstance(value, (date, time)) else value
