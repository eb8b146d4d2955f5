"""A pandas or Polars frame as a table. Neither library is imported: its owner has done that."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import listed

AnyFrame: TypeAlias = Any  # Naming the libraries' types would need both installed.

FRAME_NAME = "The frame"
_ROWS_AT_ONCE = 2000


def is_frame(source: object) -> bool:
    return _is(source, "pandas", "DataFrame", "Series") or _is(
        source, "polars", "DataFrame", "LazyFrame"
    )


def column_name(label: object) -> str:
    """The name by which options and filters know a column. The levels of a label are dotted."""
    parts = label if isinstance(label, tuple) else (label,)
    return ".".join(filter(None, (str(part).strip() for part in parts)))


@dataclass(frozen=True)
class FrameColumns:
    """The columns of a frame, with those levels of a pandas index that say anything."""

    columns: dict[str, Any]  # Each is a series of its library.
    length: int
    time_index: str | None = None  # The column that was a DatetimeIndex or a PeriodIndex.

    def records(self) -> Iterator[dict[str, Any]]:
        for start in range(0, self.length, _ROWS_AT_ONCE):
            cells = (_cells(each[start : start + _ROWS_AT_ONCE]) for each in self.columns.values())
            for row in zip(*cells, strict=True):
                yield dict(zip(self.columns, row, strict=True))


def frame_of(source: Any) -> FrameColumns:
    if _is(source, "polars", "LazyFrame"):
        source = source.collect()
    if _is(source, "polars", "DataFrame"):
        return FrameColumns(
            _named([(each.name, each) for each in source.get_columns()]), len(source)
        )
    if _is(source, "pandas", "Series"):
        source = source.to_frame()
    # Unlike a series, an array is always sliced by position.
    columns = _named([(label, series.array) for label, series in source.items()])
    times = []
    for number, label in enumerate(source.index.names):
        level = source.index.get_level_values(number)
        name = column_name(label) if label is not None else f"level_{number}" if number else "index"
        is_row_number = label is None and level.dtype.kind in "iuf"
        # `set_index(drop=False)` leaves the same values in a column.
        if not is_row_number and not (name in columns and level.array.equals(columns[name])):
            while name in columns:
                name += "_"
            columns[name] = level.array
        if _is(level, "pandas", "DatetimeIndex", "PeriodIndex"):
            times.append(name)
    return FrameColumns(columns, len(source), times[0] if len(times) == 1 else None)


def _named(labelled: list[tuple[object, Any]]) -> dict[str, Any]:
    columns = {column_name(label): column for label, column in labelled}
    if len(columns) < len(labelled):
        counts = Counter(column_name(label) for label, _ in labelled)
        twice = listed(repr(name) for name, count in counts.items() if count > 1)
        raise UsageError(
            f"The frame has more than one column named {twice}.", hint="Rename or drop one."
        )
    return columns


def _cells(column: Any) -> list[Any]:
    cells: list[Any] = column.to_list() if _is(column, "polars", "Series") else column.tolist()
    return cells


def _is(value: object, library: str, *kinds: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, kind) for kind in kinds))
