"""Hits grouped by time, and the observations that the decoder makes of them.

A time is known only to its resolution, so hits occupy cells. A bucket counted by the engine is a
cell too, which lets one decoder serve single hits, ties and aggregates.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstline.model.arrays import Floats, Ints, group_starts


@dataclass(frozen=True)
class Cells:
    """Disjoint, non-empty cells in time order."""

    start: Floats
    end: Floats  # Exclusive.
    hits: Floats
    weakness: Floats  # The sum of -ln(relevance): divided by delta, the hits' delay.
    mass: Floats  # What the decoder counts: the hits, unless the method weights them.

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: slice | Ints) -> "Cells":
        return Cells(*(column[chosen] for column in vars(self).values()))

    def within(self, start: float, end: float) -> "Cells":
        """The cells that start from `start` and before `end`."""
        return self[slice(*np.searchsorted(self.start, (start, end)))]


class Observations(NamedTuple):
    """Observation i runs from the cell first[i] to the cell last[i].

    A lone hit and its gap close on the next cell. A tied cell closes on itself, and the empty time
    after it holds no cell, so there first[i] is last[i] + 1.
    """

    widths: Floats
    counts: Floats
    first: Ints
    last: Ints


def cells_of(
    times: Floats,
    relevance: Floats,
    cell_end: Callable[[Floats], Floats],
    mass: Floats | None = None,
) -> Cells:
    """Group hits that are sorted by time."""
    starts = group_starts(times)

    def total(values: Floats) -> Floats:
        return values if len(starts) == len(times) else np.add.reduceat(values, starts)

    start = times if len(starts) == len(times) else times[starts]
    hits = total(np.ones(len(times)))
    weakness = total(-np.log(relevance))
    return Cells(start, cell_end(start), hits, weakness, hits if mass is None else total(mass))


def observe(
    cells: Cells,
    delta: float,
    position: Callable[[Floats], Floats] = np.asarray,
    span: tuple[float, float] | None = None,
) -> Observations:
    """Measure the gaps by `position` and lengthen each by its hits' delay, -ln(relevance) / delta.

    With a `span`, the silence before the first hit and after the last is observed too.
    """
    size = len(cells)
    edges = position(np.append(cells.start, max(span[1], cells.start[-1]) if span else 0.0))
    tied = np.flatnonzero(cells.hits > 1)
    tied_ends = position(cells.end[tied])
    widths = np.diff(edges)
    widths[tied] = tied_ends - edges[tied]
    widths += cells.weakness / delta
    counts = cells.mass.copy()
    first = np.arange(size)
    last = first + 1
    last[tied] -= 1
    if cells.hits[-1] == 1:  # The last hit opens no gap.
        widths[-1], counts[-1] = edges[-1] - edges[-2], 0
        first[-1], last[-1] = size, size - 1
    after = np.append(cells.start[1:], span[1] if span else -np.inf)[tied] > cells.end[tied]
    places = tied[after] + 1
    silences = edges[places] - tied_ends[after]
    if span:
        places = np.append(0, places)
        silences = np.append(edges[0] - position(np.array(span[:1])), silences)
    kept = slice(None if span or cells.hits[-1] > 1 else -1)
    added = (silences, 0, places, places - 1)
    columns = zip((widths, counts, first, last), added, strict=True)
    return Observations(
        *(np.insert(old, places, new)[kept] if len(places) else old[kept] for old, new in columns)
    )
