"""The first rows of a table, by column, and the errors met in choosing among columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import first_of
from burstline_indexer.readers.limits import MAX_TABLE_WIDTH, too_wide
from burstline_indexer.readers.rows import FlatRow, Rejected, Row, text_of

_SAMPLE_ROWS = 1000
_SAMPLE_CHARS = 5_000_000
_OVERHEAD_CHARS = 20  # Counted for each value, as even a short one takes memory.
_COLUMNS_LISTED = 30


class NoArticlesError(UsageError):
    """The table has no rows, no times or no text. A sheet of notes may be skipped for this."""


class NoRowsError(NoArticlesError):
    """The table is empty."""


class UnreadableRowsError(UsageError):
    """Every row that was tried is rejected."""


@dataclass(frozen=True)
class Sample:
    name: str
    rows: list[FlatRow]
    columns: dict[str, list[Any]]  # The values that each column has, in order.

    def named(self, wanted: str, option: str) -> str:
        """The column that an option names, in any letter case."""
        # A text in pieces is one column, though each piece has a `text`.
        for spelling in (
            wanted,
            bare := wanted.strip().removeprefix("_source."),
            bare.removesuffix(".text"),
        ):
            alike = [name for name in self.columns if name.casefold() == spelling.casefold()]
            if alike:
                return spelling if spelling in alike else alike[0]
        raise self.lacks(f"no values in a column {wanted!r}", option, is_given=True)

    def is_in_list(self, column: str) -> bool:
        """Whether a column is a field of the objects in a list, such as attachments."""
        return "." in column and isinstance(self.columns[column][0], list)

    def lacks(self, what: str, option: str, *, is_given: bool = False) -> NoArticlesError:
        advice = f"Change `{option}` to" if is_given else f"Give `{option}`"
        return NoArticlesError(
            f"{self.name} has {what}.",
            hint=f"{advice} one of its columns: {_listed(list(self.columns))}.",
        )

    def undecided(self, role: str, choices: Sequence[str], option: str) -> UsageError:
        return UsageError(
            f"{self.name} has more than one column that could be the {role}: {_listed(choices)}.",
            hint=f"Choose with `{option}`, as in `{option}={choices[0]!r}`.",
        )


def take_sample(name: str, rows: Iterable[Row | Rejected]) -> Sample:
    sample = Sample(name, [], {})
    first_rejected = None
    size = 0
    for count, row in enumerate(rows, 1):
        if isinstance(row, Rejected):
            first_rejected = first_rejected or row
        else:
            if len(row.fields) > MAX_TABLE_WIDTH:
                raise too_wide(name)
            sample.rows.append(row.fields)
            for column, value in row.fields.items():
                sample.columns.setdefault(column, []).append(value)
                size += len(text_of(value)) + _OVERHEAD_CHARS
        if count >= _SAMPLE_ROWS or size >= _SAMPLE_CHARS:
            break
    if sample.rows:
        return sample
    if first_rejected:
        raise UnreadableRowsError(
            f"{name}, line {first_rejected.line} cannot be read, nor can any row that follows: "
            f"{first_rejected.reason}.",
            hint="Check that the file is whole, and is CSV, JSON, a log, RIS or BibTeX.",
        )
    raise NoRowsError(f"{name} has no rows.", hint="Check the export that made it.")


def best_ranked(ranks: Mapping[str, tuple[int, ...]]) -> list[str]:
    """The columns that share the lowest rank."""
    best = min(ranks.values(), default=None)
    return [column for column, rank in ranks.items() if rank == best]


def _listed(columns: Sequence[str]) -> str:
    return first_of([repr(name[:60]) for name in columns], _COLUMNS_LISTED)
