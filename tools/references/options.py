"""Tables of options. One that several commands share is described once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from enum import EnumType
from typing import NamedTuple

from burstline.backends.location import Location
from burstline.domain.charting import CurveOptions, FigureOptions
from burstline.domain.options import ExplainOptions, ModelOptions, Search, full_help
from burstline_indexer.cluster.access import ClusterAccess
from burstline_indexer.core.options import REQUIRED, Option, declared
from tools.references.markdown import link, listed, prose, table

_SHARED = {
    "Documents": (Search,),
    "Model": (ModelOptions,),
    "Causes": (ExplainOptions,),
    "Output": (CurveOptions, FigureOptions),
    "Where": (ClusterAccess, Location),
}
_UNITS_S = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


class Row(NamedTuple):
    name: str
    meaning: str
    group: str | None = None  # The heading under which it stands if it is shared.
    value: str = ""  # What stands for its value, such as FILE.


def choices_of(kind: object) -> Iterable[object]:
    return kind if isinstance(kind, EnumType) else ()


def meaning(text: str, choices: Iterable[object], default: object) -> str:
    choices = listed(choices)
    parts = [prose(text), f"One of {choices}." if choices and "Any of" not in text else ""]
    if isinstance(default, timedelta):
        seconds = int(default.total_seconds())
        unit = next((it for it, s in _UNITS_S.items() if seconds and seconds % s == 0), "s")
        default = f"{seconds // _UNITS_S[unit]}{unit}"
    if default is REQUIRED:
        parts.append("Required.")
    elif default and "Default:" not in text:
        parts.append(f"Default: `{default}`.")
    return " ".join(filter(None, parts))


def group_of(text: str) -> str | None:
    """The shared group of the option that has this help."""
    for group, records in _SHARED.items():
        if any(text == full_help(each) for record in records for each in declared(record)):
            return group
    return None


def row_of(name: str, option: Option, repeatable: str = "Repeatable") -> Row:
    text = full_help(option)
    words = meaning(text.replace("Repeatable", repeatable), choices_of(option.kind), option.default)
    return Row(name, words, group_of(text))


def rows_table(rows: Iterable[Row], header: str = "Option") -> str:
    cells = ((f"`{f'{row.name} {row.value}'.strip()}`", row.meaning) for row in rows)
    return table((header, "Meaning"), cells)


class OptionTables:
    """For several commands, functions or operations, each with its rows."""

    def __init__(self, rows: Mapping[str, Sequence[Row]], header: str = "Option") -> None:
        self._rows, self._header = rows, header
        groups: dict[str, list[Row]] = {group: [] for group in _SHARED}
        for row, uses in Counter(row for own in rows.values() for row in own).items():
            if row.group and uses > 1:
                groups.setdefault(row.group, []).append(row)
        self._groups = {group: shared for group, shared in groups.items() if shared}

    def of(self, owner: str) -> Iterator[str]:
        rows = self._rows[owner]
        own = [row for row in rows if row not in self._groups.get(row.group or "", ())]
        yield rows_table(own, self._header)
        lines = []
        for group, shared in self._groups.items():
            if taken := [row.name for row in shared if row in rows]:
                names = "all" if len(taken) == len(shared) else listed(taken)
                lines.append(f"- {link(group)}: {names}")
        if lines:
            yield "\n".join([f"Shared {self._header.lower()}s:", "", *lines])

    def shared(self) -> Iterator[str]:
        yield f"## Shared {self._header.lower()}s"
        for group, rows in self._groups.items():
            yield f"### {group}"
            yield rows_table(rows, self._header)
