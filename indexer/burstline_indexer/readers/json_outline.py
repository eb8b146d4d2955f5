"""The outline of a JSON file: where it has objects, how many, and examples of their fields."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from burstline_indexer.readers import json_values
from burstline_indexer.readers.json_stream import LongObject
from burstline_indexer.readers.limits import MAX_NESTING

ANY_KEY = "*"  # Stands for the keys that are ids, such as those of {"C024": [...], "C025": [...]}.

_ID_KEY = re.compile(r"^[\d!]|\d\d")
_OBJECTS, _LISTS = (dict, LongObject), (list, Iterator)
_SCALARS = frozenset((str, int, float, bool, type(None)))
# These keep the outline small, whatever the file holds.
_MOST_KEYS, _MOST_BRANCHES, _MOST_FIELDS = 200, 2000, 300
_EXAMPLES, _EXAMPLE_CHARS = 4, 200
_FIRST_SAMPLED = 16  # After these, objects are sampled at ever longer steps.


@dataclass
class Branch:
    """All the objects that one path of keys leads to. A list adds no step to a path."""

    children: dict[str, "Branch"] = field(default_factory=dict)
    objects: int = 0
    is_list: bool = False
    most_together: int = 0  # The most objects in one list, or under the ids of one object.
    has_pairs: bool = False  # Its records are written as `json_values.from_pairs` takes them.
    sampled: int = 0
    # By dotted name, for the fields that are in no list of objects.
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Any]] = field(default_factory=dict)
    last_sampled: int = 0

    def step_for(self, key: str) -> str:
        return key if key in self.children else ANY_KEY


class Outline:
    def __init__(self) -> None:
        self.root = Branch()
        self._branches = 0

    def add(self, value: Any) -> None:
        """Take in one top-level value, or one item of a top-level list. It may be lazy."""
        self._visit_items(self.root, [value], 0)

    def _visit_items(self, branch: Branch, items: Any, depth: int) -> Any:
        """Returns the first item that is no object or list."""
        first, before = None, branch.objects
        for item in items if depth <= MAX_NESTING else ():
            if type(item) in _SCALARS:
                first = item if first is None else first
            elif isinstance(item, _OBJECTS):
                self._visit_object(branch, item, depth + 1, is_wanted=False)
            elif record := json_values.from_pairs(item if isinstance(item, list) else None):
                branch.has_pairs = True
                self._visit_object(branch, record, depth + 1, is_wanted=False)
            else:
                inner = self._visit_items(branch, item, depth + 1)
                first = inner if first is None else first
        branch.most_together = max(branch.most_together, branch.objects - before)
        return first

    def _visit_object(
        self, branch: Branch, members: Any, depth: int, *, is_wanted: bool
    ) -> dict[str, Any]:
        """Returns its fields, if they are wanted for the sample of an object around it."""
        branch.objects += 1
        is_sampled = branch.objects <= _FIRST_SAMPLED or branch.objects > 1.1 * branch.last_sampled
        is_wanted = is_wanted or is_sampled
        fields: dict[str, Any] = {}
        under_ids = 0
        for key, value in members.items() if depth <= MAX_NESTING else ():
            has_room = is_wanted and len(fields) < _MOST_FIELDS
            if type(value) in _SCALARS:
                if has_room:
                    fields[key] = value
                continue
            step, child = self._child(branch, key, depth)
            has_room = has_room and step != ANY_KEY
            if isinstance(value, _LISTS):
                child.is_list = True
                first = self._visit_items(child, value, depth + 1)
                if has_room:
                    fields |= _decoded(key, value) or {key: first}
            elif (plain := _decoded(key, value)) is not None:
                fields |= plain if has_room else {}
            else:
                inner = self._visit_object(child, value, depth + 1, is_wanted=has_room)
                if has_room:
                    fields |= {f"{key}.{name}": each for name, each in inner.items()}
                under_ids += step == ANY_KEY
                child.most_together = max(child.most_together, under_ids * (step == ANY_KEY))
        if is_sampled:
            _note(branch, fields)
        return fields

    def _child(self, branch: Branch, key: str, depth: int) -> tuple[str, Branch]:
        if key not in branch.children:
            # However rich a side table is, the keys near the top are told apart.
            is_spent = self._branches >= _MOST_BRANCHES and depth > 2
            is_full = is_spent or len(branch.children) >= _MOST_KEYS
            key = ANY_KEY if is_full or _ID_KEY.search(key) else key
            if key not in branch.children:
                branch.children[key] = Branch()
                self._branches += 1
        return key, branch.children[key]


def _decoded(key: str, value: Any) -> dict[str, Any] | None:
    if isinstance(value, (list, dict)) and json_values.may_be_encoded(key, value):
        with suppress(RecursionError):  # Its row will be rejected for that.
            return json_values.decoded(key, value)
    return None


def _note(branch: Branch, fields: dict[str, Any]) -> None:
    branch.sampled += 1
    branch.last_sampled = branch.objects
    for name, value in fields.items():
        is_value = isinstance(value, (str, int, float)) and value != ""
        if is_value and (name in branch.counts or len(branch.counts) < _MOST_FIELDS):
            branch.counts[name] += 1
            examples = branch.examples.setdefault(name, [])
            if len(examples) < _EXAMPLES:
                examples.append(value[:_EXAMPLE_CHARS] if isinstance(value, str) else value)
